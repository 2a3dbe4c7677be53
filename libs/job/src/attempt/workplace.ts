import { type CheckPlan, type Proof, proofKindOf, type Spec } from '@citadel/spec-store';
import { forKeeping } from '../checks/commands';
import { compareRuns, hindrances } from '../checks/compare';
import { inferChecks } from '../checks/infer';
import type { JobChecks } from '../checks/job-checks';
import type { Repository } from '../git/repository';
import type { CheckHost } from '../order/host';
import { allChecks, planOf } from '../order/order';
import type { JobSoFar, Update } from '../record/stored-job';

/** What the developer may do while the rest is still being readied: read, or also write and run. */
export type Milestone = 'readable' | 'writable';

/**
 * Whether the developer can begin before its folder is ready. Otherwise its prompt depends on how
 * that goes, or setup has failed before and would probably waste another start.
 */
export function isFirstStart({ order, progress, evidence }: JobSoFar): boolean {
  const hasNews = Boolean(order.followUp ?? progress.lastResult) || progress.broughtIn.length > 0;
  return !hasNews && !evidence.checks.some(({ source }) => source === 'setup');
}

/**
 * Where a job works: a work copy in git, and the project folder outside it. It reads the job's
 * state as that changes, and leaves every change to its caller.
 */
export interface Workplace {
  cwd: string;
  repository?: Repository;
  /** Readies the folder and checks the base, unless that is done. Save each update as it comes. */
  prepare(): AsyncIterable<Update | Milestone>;
  /** Makes the work so far the job's result, and finds the conflict markers that remain in it. */
  capture(): Promise<Update>;
  /** Runs the checks on the result and, if they pass, the proof. */
  check(signal: AbortSignal): Promise<Update>;
  /** Makes folder and evidence agree, once a developer whose work was accepted has ended. */
  settle(mayHaveChanged: boolean): Promise<Update | undefined>;
}

/** What stands for the proof where none can be run. */
export function noProof(spec: Spec, obstacle: string): Proof {
  const kind = proofKindOf(spec);
  return kind === 'review'
    ? { kind, verdict: 'untested', durationMs: 0 }
    : { kind, verdict: 'could-not-tell', obstacle, durationMs: 0 };
}

/** The workplace of a project that is not in git. */
export function inProjectFolder(
  state: JobSoFar,
  checks: JobChecks,
  { emit }: Pick<CheckHost, 'emit'>,
): Workplace {
  const { order } = state;
  const cwd = order.projectDir;

  async function runAll(plan: CheckPlan, label: string, signal?: AbortSignal) {
    const shell = checks.shellIn({ cwd }, label, signal);
    const runs = [];
    for (const command of allChecks(order, plan)) runs.push(await shell.run(command));
    return runs;
  }

  async function check(signal?: AbortSignal): Promise<Update> {
    const { inferred, before } = state.progress;
    // What the work has added is checked too, and what it has removed still is.
    const known = new Set([...(inferred?.checks ?? []), ...(await inferChecks(cwd)).checks]);
    const plan = planOf(order, { checks: [...known], setup: [] });
    const after = await runAll(plan, 'Checking', signal);
    const unmetPins = await checks
      .shellIn({ cwd }, undefined, signal)
      .unmetPins(allChecks(order, plan));
    return {
      evidence: {
        plan: { ...plan, unmetPins },
        proof: noProof(order.spec, 'Outside git there is no old code to try the tests on.'),
        checks: compareRuns(order, plan, { before, after }),
      },
    };
  }

  return {
    cwd,
    check,
    async *prepare() {
      const inferred = state.progress.inferred ?? (await inferChecks(cwd));
      const plan = planOf(order, inferred);
      emit?.({ type: 'plan', ...plan });
      yield { progress: { inferred }, evidence: { plan } };
      if (state.progress.phase !== 'new') return;
      if (allChecks(order, plan).length > 0 && isFirstStart(state)) yield 'readable';
      const before = (await runAll(plan, 'Checking the base')).map(forKeeping);
      for (const found of hindrances(plan, before)) emit?.({ type: 'hindrance', ...found });
      yield { progress: { before, phase: 'prepared' } };
    },
    capture: () => Promise.resolve({}),
    // There is no earlier tree to go back to, so what is there now has to pass.
    settle: async (mayHaveChanged) => (mayHaveChanged ? check() : undefined),
  };
}
