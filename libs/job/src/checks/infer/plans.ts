import { posix } from 'node:path';
import type { CheckPlan, Spec } from '@citadel/spec-store';
import { type Repository, wordsOf } from '../../git/repository';
import { type JobOrder, planOf } from '../../order/order';
import { holds } from './folder';
import { type Commands, inferForChange } from '.';
import { folderEnteredBy } from '../../in-folder';

/** The project's commands on each side of a change: the order's own, or else inferred ones. */
export interface Plans {
  onBase: CheckPlan;
  onResult: CheckPlan;
  /** Gives runs on the base the commands under which the result has the same checks. */
  asOnResult: <Run extends { command: string }>(runs: Run[]) => Run[];
}

export async function plansFor(
  order: Pick<JobOrder, 'checks' | 'setup' | 'base'> & { spec: Pick<Spec, 'files' | 'checks'> },
  repository: Repository,
  commits: { base: string; result: string },
): Promise<Plans> {
  const { checks: own, spec } = order;
  if (own && order.setup) {
    return { onBase: planOf(order), onResult: planOf(order), asOnResult: (runs) => runs };
  }
  const change = { ...commits, listed: spec.files, checksAll: own !== undefined };
  const { onBase, onResult, renamed, unchecked } = await inferForChange(repository, change);
  const isNamed = (dir: string) =>
    [...(own ?? []), ...(spec.checks ?? [])].some((check) => namesFolder(check, dir));
  if (own) {
    // The owner's checks need no package that they never enter.
    const isNeeded = (command: string) =>
      /^(\.\.|$)/.test(folderEnteredBy(command)) || isNamed(folderEnteredBy(command));
    const needed = ({ checks, setup }: Commands) =>
      planOf(order, { checks, setup: setup.filter(isNeeded) });
    return { onBase: needed(onBase), onResult: needed(onResult), asOnResult: (runs) => runs };
  }
  const open = unchecked.filter((dir) => !isNamed(dir));
  return {
    onBase: planOf(order, onBase),
    onResult: { ...planOf(order, onResult), unchecked: open.length > 0 ? open : undefined },
    asOnResult: (runs) =>
      runs.map((run) => ({ ...run, command: renamed.get(run.command) ?? run.command })),
  };
}

const namesFolder = (command: string, dir: string) =>
  wordsOf(command).some((word) => holds(dir, posix.normalize(word).replace(/\/$/, '')));
