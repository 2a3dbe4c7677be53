import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type CheckEvidence, describeProof, type Proof, type ProofKind } from '@citadel/spec-store';
import type { Confinement, Runner } from '@citadel/worker-runner';
import { checkCommit } from '../checks/check-commit';
import type { CommandHost, CommandRun } from '../checks/commands';
import { failedSetup, verdictOf } from '../checks/compare';
import { plansFor } from '../checks/infer/plans';
import { JobError } from '../error';
import { Git } from '../git/git';
import { isInRepository } from '../git/inspect';
import { openRepository, type Repository } from '../git/repository';
import { gitTooOld } from '../git/version';
import type { ProofReport } from '../order/check-request';
import { CHECK_TIMEOUT_MS } from '../order/create-order';
import { proveCommit, type ProofMachine } from './prove-commit';
import { type Range, resolveRange } from './range';

export interface ProveOptions extends Pick<
  CommandHost,
  'cacheDir' | 'signal' | 'onPermission' | 'redact'
> {
  runner: Pick<Runner, 'exec'>;
  /** `base..head`. Default: the checked-out branch since it left its upstream or the main branch. */
  range?: string;
  /** Default: `new-tests`. */
  kind?: ProofKind;
  /** Left out, they are inferred. */
  checks?: string[];
  setup?: string[];
  /** For each command. Default: 15 minutes. */
  checkTimeoutMs?: number;
  confinement?: Confinement;
  /** Hears of each step as it starts. */
  onStep?: (text: string) => void;
}

export interface ProveResult extends Range {
  /** All checks pass, and the proof gives what its kind asks for. */
  proven: boolean;
  /** One line on why not. */
  reason?: string;
  checks: CheckEvidence[];
  /** Absent if the change breaks a check. */
  proof?: Proof;
}

/**
 * Checks and proves a range of commits, in checkouts of its own. Throws a `JobError` with the mend
 * where there is nothing to prove, or nothing to prove it with.
 */
export async function prove(folder: string, options: ProveOptions): Promise<ProveResult> {
  const projectDir = await projectAt(folder);
  const repository = await openRepository(projectDir);
  const range = await resolveRange(repository, options.range);
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'citadel-prove-')));
  try {
    const { before, report } = await runBothSides(repository, range, options, {
      ...options,
      cacheDir: options.cacheDir ?? join(dir, 'cache'),
      projectDir,
      dir,
    });
    const checks =
      report.outcome === 'ran'
        ? report.runs.map((run) => compared(run, before))
        : [failedSetup(report.failed)];
    const failing = checks.find(({ blocks }) => blocks);
    const { proof } = report;
    const reason = failing
      ? `\`${failing.command}\` does not pass.`
      : proof && describeProof(proof).reason;
    return { proven: reason === undefined, reason, ...range, checks, proof };
  } finally {
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function projectAt(folder: string): Promise<string> {
  const dir = await realpath(folder).catch(() => undefined);
  if (!dir || !(await isInRepository(dir))) {
    throw new JobError('no-project', `${resolve(folder)} is not in a git repository.`);
  }
  const tooOld = gitTooOld(await new Git(dir).line(['version']));
  if (tooOld) throw new JobError('git-too-old', tooOld);
  return dir;
}

async function runBothSides(
  repository: Repository,
  { base, head }: Range,
  options: ProveOptions,
  machine: ProofMachine,
): Promise<{ before: CommandRun[]; report: ProofReport }> {
  const { kind = 'new-tests', checkTimeoutMs: timeoutMs = CHECK_TIMEOUT_MS, onStep } = options;
  const { onBase, onResult, asOnResult } = await plansFor(
    { ...options, base: { branch: base.name, commit: base.commit }, spec: { files: [] } },
    repository,
    { base: base.commit, result: head.commit },
  );
  if (onResult.checks.length === 0) {
    const why = 'none is given, and the project shows no way to run its tests';
    throw new JobError('no-checks', `There is no check to run: ${why}.`);
  }
  const on = (side: string): ProofMachine => ({
    ...machine,
    onCommand: (command, purpose) =>
      onStep?.(`${purpose === 'setup' ? 'Setting up' : 'Checking'} ${side}: ${command}`),
  });

  const old = await checkCommit({ ...onBase, commit: base.commit, timeoutMs }, on('the base'));
  const before = old.outcome === 'ran' ? asOnResult(old.runs) : [];
  const request = { ...onResult, commit: head.commit, timeoutMs, base: base.commit, kind, before };
  return { before, report: await proveCommit(request, on('the change')) };
}

function compared({ command, run }: CommandRun, onBase: CommandRun[]): CheckEvidence {
  const before = onBase.find((other) => other.command === command)?.run;
  return {
    command,
    source: 'project',
    before,
    after: run,
    verdict: verdictOf(before, run),
    blocks: run.result !== 'passed',
  };
}
