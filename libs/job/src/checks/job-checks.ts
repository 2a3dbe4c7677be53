import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { CheckEvidence, CheckPlan } from '@citadel/spec-store';
import { rememberAnswers } from '@citadel/worker-runner';
import { type Byproducts, joinByproducts } from '../git/byproducts';
import type { Repository } from '../git/repository';
import { checkOut } from '../git/work-copy';
import type { CheckRequest, ProofReport, ProofRequest } from '../order/check-request';
import { confinementOf, type Folders } from '../order/confinement';
import type { CheckCall, CheckHost, WithDefaults } from '../order/host';
import { allChecks, type JobOrder } from '../order/order';
import { cached, forget } from './cache';
import { checkCommit, type CheckMachine } from './check-commit';
import { type CommandHost, type CommandRun, forKeeping, Shell } from './commands';
import { compareRuns, type Runs } from './compare';
import { confirmed, needsConfirming } from './confirm';
import type { Plans } from './infer/plans';
import { programsStamp } from './infer/programs';

/** The checks' runs on a base, and what they left there. */
export interface Baseline {
  runs: CommandRun[];
  byproducts: Byproducts;
}

/** What makes a request to check one to prove as well, and what runs that on this machine. */
export interface Prover {
  demands: Omit<ProofRequest, keyof CheckRequest>;
  prove: (
    request: ProofRequest,
    machine: CheckMachine & Pick<CheckCall, 'onStep'>,
  ) => Promise<ProofReport>;
}

interface ResultOptions {
  signal?: AbortSignal;
  withByproducts?: boolean;
  prover?: Prover;
}

/** Changes with the shape of what is cached. */
const CACHE_FORMAT = 4;

const newName = () => randomUUID().slice(0, 8);

/** Runs one job's commands, confined like its developer. */
export class JobChecks {
  /** Each command runs many times in a job, so "for this run" lasts until the job's result. */
  private readonly onPermission;
  /** The name of the next clean checkout. The base fills its caches for the first round. */
  private round = newName();

  constructor(
    private readonly order: JobOrder,
    private readonly host: WithDefaults<CheckHost>,
  ) {
    this.onPermission = rememberAnswers(host.options?.onPermission);
  }

  /** For a folder that is there already. `label` stands before each check in the steps. */
  shellIn(
    folder: Omit<Folders, 'projectDir'>,
    label = 'Checking',
    signal = this.host.signal,
  ): Shell {
    const { projectDir, checkTimeoutMs } = this.order;
    return new Shell({ ...folder, projectDir }, checkTimeoutMs, this.commandHost(label, signal));
  }

  /** Runs the checks on a base: the project's once for each commit, and the spec's each time. */
  async onBase(commit: string, plan: CheckPlan): Promise<Baseline> {
    const { order } = this;
    const specChecks = allChecks(order, plan).filter((command) => !plan.checks.includes(command));
    const run = async (...groups: string[][]) => {
      const lasts = groups.flatMap((group) => group.slice(-1));
      const report = await this.run(
        { commit, setup: plan.setup, checks: groups.flat(), listByproductsAfter: lasts },
        'Checking the base',
      );
      return report.outcome === 'ran' ? report.runs.map(forKeeping) : [];
    };
    // When the project's have to run, the spec's share their checkout.
    let specRuns: Awaited<ReturnType<typeof run>> | undefined;
    const runBoth = async () => {
      const runs = await run(plan.checks, specChecks);
      specRuns = runs.filter(({ command }) => specChecks.includes(command));
      return runs.filter(({ command }) => !specChecks.includes(command));
    };
    const projectRuns = await cached(
      order.cacheDir,
      this.keyOf(commit, plan),
      runBoth,
      isConclusive,
    );
    const trust = specRuns ? undefined : ('cached' as const);
    const all = [
      ...projectRuns.map((ran) => ({ ...ran, trust })),
      ...(specRuns ?? (await run(specChecks))),
    ];
    return {
      runs: all.map(({ byproducts, ...rest }) => rest),
      byproducts: joinByproducts(...all.flatMap(({ byproducts }) => byproducts ?? [])),
    };
  }

  /**
   * Judges runs on a result. A failure on `base` may be chance, so before it counts in the result's
   * favour the base runs once more. `before` comes back with what that has shown.
   */
  async compare(
    base: string,
    { onBase: plan, onResult, asOnResult }: Plans,
    runs: Runs,
    signal?: AbortSignal,
  ): Promise<{ checks: CheckEvidence[]; before: CommandRun[] }> {
    const { order } = this;
    const against = (before: CommandRun[]) => ({
      checks: compareRuns(order, onResult, { ...runs, before: asOnResult(before) }),
      before,
    });
    const atFirst = against(runs.before);
    const doubted = runs.before
      .filter((ran) => asOnResult([ran]).some((it) => needsConfirming(it, atFirst.checks)))
      .map(({ command }) => command);
    if (doubted.length === 0) return atFirst;

    // An earlier check may build what a later one needs.
    const last = plan.checks.findLastIndex((command) => doubted.includes(command));
    const request = { commit: base, setup: plan.setup, checks: plan.checks.slice(0, last + 1) };
    const report = await this.run(request, 'Checking the base again', signal).finally(() =>
      this.endRound(),
    );
    const again = report.outcome === 'ran' ? report.runs.map(forKeeping) : [];
    const before = runs.before.map((first) => {
      const second = again.find(({ command }) => command === first.command);
      return doubted.includes(first.command) ? confirmed(first, second) : first;
    });
    if (before.some(({ trust }) => trust === 'flaky'))
      await forget(order.cacheDir, this.keyOf(base, plan));
    return against(before);
  }

  /** Runs all checks on a commit that holds the developer's code. */
  onResult(
    commit: string,
    plan: CheckPlan,
    { signal, withByproducts, prover }: ResultOptions = {},
  ): Promise<ProofReport> {
    const checks = allChecks(this.order, plan);
    const listByproductsAfter = withByproducts ? checks.slice(-1) : [];
    return this.run(
      { commit, setup: plan.setup, checks, listByproductsAfter },
      'Checking',
      signal,
      prover,
    ).finally(() => this.endRound());
  }

  /** Lends a checkout that holds `commit` and nothing else. */
  async inCleanCheckout<T>(
    repository: Repository,
    commit: string,
    use: (cwd: string) => T | Promise<T>,
  ): Promise<T> {
    try {
      return await use((await checkOut(repository, this.roundDir(), { commit })).cwd);
    } finally {
      await this.endRound();
    }
  }

  private async run(
    request: Omit<CheckRequest, 'timeoutMs'>,
    label: string,
    signal = this.host.signal,
    prover?: Prover,
  ): Promise<ProofReport> {
    if (request.checks.length === 0) return { outcome: 'ran', runs: [] };
    const { projectDir, checkTimeoutMs } = this.order;
    const { emit, dispatch = ({ here }) => here() } = this.host;
    const onStep = (text: string) => emit?.({ type: 'step', text });
    const call = { ...this.commandHost(label, signal), projectDir, onStep };
    const machine = { ...call, dir: this.roundDir() };
    const toCheck = { ...request, timeoutMs: checkTimeoutMs };
    if (!prover) {
      return dispatch({ ...call, request: toCheck, here: () => checkCommit(toCheck, machine) });
    }
    const toProve = { ...toCheck, ...prover.demands };
    return dispatch({ ...call, request: toProve, here: () => prover.prove(toProve, machine) });
  }

  private commandHost(label: string, signal: AbortSignal): CommandHost {
    const { order, host } = this;
    return {
      runner: host.runner,
      confinement: confinementOf(order, order.developer),
      cacheDir: order.cacheDir,
      signal,
      onPermission: this.onPermission,
      onCommand: (command, purpose) =>
        host.emit?.({
          type: 'step',
          text: `${purpose === 'setup' ? 'Setting up' : label}: ${command}`,
        }),
      redact: host.redact,
    };
  }

  private keyOf(commit: string, { setup, checks }: CheckPlan): unknown {
    const { projectDir } = this.order;
    return [CACHE_FORMAT, projectDir, commit, setup, checks, programsStamp(projectDir, checks)];
  }

  private roundDir(): string {
    return join(this.order.dir, 'clean', this.round);
  }

  /** What the developer's code has left in the caches must not help a later round to pass. */
  private async endRound(): Promise<void> {
    this.round = newName();
    await rm(join(this.order.dir, 'clean'), { recursive: true, force: true, maxRetries: 3 });
  }
}

/** What the surroundings have caused, the owner may mend at any moment. */
function isConclusive(runs: CommandRun[]): boolean {
  const isAnswer = ({ run }: CommandRun) =>
    run.result === 'passed' || (run.result === 'failed' && !run.cause);
  return runs.length > 0 && runs.every(isAnswer);
}
