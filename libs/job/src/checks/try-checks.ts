import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { CheckRun } from '@citadel/spec-store';
import { JobError } from '../error';
import { inspectRepository } from '../git/inspect';
import { openRepository } from '../git/repository';
import { checkOut } from '../git/work-copy';
import { withDefaults } from '../order/host';
import { CHECK_TIMEOUT_MS } from '../order/create-order';
import { type CommandHost, Shell } from './commands';
import { inferChecks } from './infer';

export interface TrialOptions extends CommandHost {
  /** Left out, these are inferred, as for a job. */
  checks?: readonly string[];
  setup?: readonly string[];
  /** For each command. */
  timeoutMs?: number;
}

/** One command of a trial. A `setup` command is listed only when it failed, and then no check ran. */
export interface TrialRun extends CheckRun {
  command: string;
  purpose: 'setup' | 'check';
}

/**
 * Runs a project's setup and checks as its next job would on the base: confined, in a clean checkout
 * of the current branch. Outside git they run in the folder itself. No model is needed.
 */
export async function tryChecks(projectDir: string, options: TrialOptions): Promise<TrialRun[]> {
  const inspection = await inspectRepository(projectDir);
  if (inspection.kind === 'refused') throw new JobError(inspection.code, inspection.reason);
  const host = withDefaults(options, { projectDir });
  const { timeoutMs = CHECK_TIMEOUT_MS } = options;
  if (inspection.kind !== 'ready') {
    const checks = options.checks ?? (await inferChecks(projectDir)).checks;
    return runAll(new Shell({ projectDir, cwd: projectDir }, timeoutMs, host), checks);
  }

  const repository = await openRepository(projectDir);
  const dir = await mkdtemp(join(tmpdir(), 'citadel-trial-'));
  try {
    const { commit } = inspection.base;
    const { cwd } = await checkOut(repository, join(dir, 'checkout'), { commit });
    const inferred = await inferChecks(cwd);
    const { setup = inferred.setup, checks = inferred.checks } = options;
    const shell = new Shell({ projectDir, cwd, repository }, timeoutMs, host);
    const request = { commit, setup: setup.filter(Boolean), checks: [...checks] };
    const failed = checks.length > 0 && (await shell.setUp(request));
    if (failed) return [{ ...failed.run, command: failed.command, purpose: 'setup' }];
    return await runAll(shell, checks);
  } finally {
    await rm(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function runAll(shell: Shell, checks: readonly string[]) {
  const runs: TrialRun[] = [];
  for (const command of checks) {
    runs.push({ ...(await shell.run(command)).run, command, purpose: 'check' });
  }
  return runs;
}
