import { projectRedact } from '@citadel/secrets';
import { findByproducts } from '../git/byproducts';
import { inCleanCopy } from '../git/clean-copy';
import { openRepository, type Repository } from '../git/repository';
import type { WorkCopy } from '../git/work-copy';
import type { CheckReport, CheckRequest } from '../order/check-request';
import { type CommandHost, Shell } from './commands';

/** The parts of the machine that does the checking. */
export interface CheckMachine extends CommandHost {
  /** The project's folder in a repository that has the commit. Commands cannot write there. */
  projectDir: string;
  /** A folder for the checkout. Calls that are given the same one share their commands' caches. */
  dir: string;
}

/**
 * Runs setup and checks in a checkout that holds the commit and nothing else: no ignored file, no
 * edited package. It is safe to repeat. Throws a `JobError` if git fails, and when `signal` aborts.
 */
export function checkCommit(request: CheckRequest, machine: CheckMachine): Promise<CheckReport> {
  return withCheckout(request, machine, (checkout) => runChecks(request, checkout));
}

/** A clean checkout of one commit, and what runs commands in it. */
export interface Checkout {
  repository: Repository;
  copy: WorkCopy;
  shell: Shell;
  redact: (text: string) => string;
}

export async function withCheckout<T>(
  { commit, timeoutMs }: Pick<CheckRequest, 'commit' | 'timeoutMs'>,
  machine: CheckMachine & { repository?: Repository },
  use: (checkout: Checkout) => Promise<T>,
): Promise<T> {
  const { projectDir, dir, cacheDir, redact = projectRedact(projectDir) } = machine;
  const repository = machine.repository ?? (await openRepository(projectDir));
  return inCleanCopy(repository, { commit, dir, cacheDir }, (copy) => {
    const folders = { projectDir, cwd: copy.cwd, repository, isCleanCheckout: true };
    const shell = new Shell(folders, timeoutMs, { ...machine, redact });
    return use({ repository, copy, shell, redact });
  });
}

export async function runChecks(
  request: CheckRequest,
  { copy, shell }: Checkout,
): Promise<CheckReport> {
  const failed = await shell.setUp(request);
  const unmetPins = await shell.unmetPins(request.checks);
  if (failed) return { outcome: 'setup-failed', failed: { ...failed, unmetPins } };
  const runs = [];
  for (const command of request.checks) {
    const run = { ...(await shell.run(command)), unmetPins };
    const isListed = request.listByproductsAfter?.includes(command);
    runs.push(isListed ? { ...run, byproducts: await findByproducts(copy, request.commit) } : run);
  }
  return { outcome: 'ran', runs };
}
