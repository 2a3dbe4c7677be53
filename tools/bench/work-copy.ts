import { createOrder, type JobEvent, runJob } from '@citadel/job';
import type { Spec } from '@citadel/spec-store';
import { createRunner } from '@citadel/worker-runner';
import { join } from 'node:path';
import { scratchDir, scratchRepository } from '../test-kit';
import { inTurns, median, type Figure } from './figure';
import { sourceFiles } from './jobs';

const ROUNDS = 7;

const specNumber = (round: number): Spec => ({
  id: `spec${round}`,
  title: 'Add a cache',
  problem: 'It is slow.',
  approach: 'Keep answers.',
  acceptance: ['It is fast'],
  files: [],
  complexity: 'low',
  status: 'executing',
  revision: 1,
  createdAt: '2026-04-05T10:05:00Z',
  updatedAt: '2026-04-05T10:05:00Z',
});

export async function benchWorkCopy(): Promise<Figure[]> {
  const { dir, git } = scratchRepository(sourceFiles(10_000));
  git('gc', '--quiet');
  const homeDir = scratchDir();
  const runner = createRunner({ env: {} });
  const orders = await Promise.all(
    Array.from({ length: ROUNDS }, (_, round) => createOrder(dir, specNumber(round), { homeDir })),
  );
  let lastJob: Promise<unknown> = Promise.resolve();

  /** A job announces its plan as soon as its work copy is there, and is stopped at that. */
  const untilCopied = (round: number) =>
    new Promise<void>((resolve, reject) => {
      const order = orders[round];
      if (!order) return;
      const stop = new AbortController();
      stop.signal.addEventListener('abort', () => resolve());
      const emit = ({ type }: JobEvent) => type === 'plan' && stop.abort();
      lastJob = runJob(order, { runner, emit, signal: stop.signal }).then(({ reason }) =>
        reject(new Error(reason)),
      );
    });

  const [copies, worktrees] = await inTurns(
    ROUNDS,
    [untilCopied, (round) => git('worktree', 'add', join(homeDir, `worktree-${round}`))],
    () => lastJob,
  );
  await runner.close();
  const name = 'A work copy of 10,000 files, against git worktree add';
  const baseline = median(worktrees);
  return [{ name, value: median(copies), unit: 'ms', baseline, target: 1.5 * baseline }];
}
