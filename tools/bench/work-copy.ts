import { createOrder, type JobEvent, runJob } from '@citadel/job';
import type { Spec } from '@citadel/spec-store';
import { createRunner } from '@citadel/worker-runner';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  citadelTool,
  finishSpec,
  rolesFile,
  scratchDir,
  scratchRepository,
  specQueue,
  startCitadel,
  tool,
  type Files,
} from '../test-kit';
import { inTurns, median, timed, type Figure } from './figure';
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
  const [small, large] = [await timeSteps(5000), await timeSteps(50_000)];
  const growth = STEPS.map(([step, name, factor]): Figure => {
    const [value, baseline] = [median(large[step]), median(small[step])];
    const label = `${name}, 50,000 files against 5,000`;
    return { name: label, value, unit: 'ms', baseline, target: factor * baseline };
  });
  return [await againstWorktree(), ...growth];
}

/** Each with how much more ten times the files may cost. */
const STEPS = [
  ['copy', '/run to the first prompt', 10],
  ['card', 'finish_spec to the card', 2],
  ['merge', '/merge', 2],
  ['moved', '/merge onto a branch that has moved', 2],
] as const;

/** A tree as projects grow one, and another in each run: a few crowded folders, and many small ones. */
function grownTree(count: number): Files {
  const folders = ['src', 'docs', 'packages'];
  const anyFolder = () => folders[Math.floor(Math.random() ** 2 * folders.length)] ?? '';
  const files: Files = {};
  for (let n = 0; n < count; n++) {
    if (Math.random() < 0.1) folders.push(`${anyFolder()}/part${n}`);
    const lines = Math.ceil(10 * 30 ** Math.random());
    files[`${anyFolder()}/file${n}.js`] = `// line of ${n}\n`.repeat(lines);
  }
  return files;
}

/** Six jobs through the bot, each with one changed file, a check that leaves one behind, and a review. */
async function timeSteps(size: number) {
  const settings = rolesFile({ checks: ['mkdir -p out && date > out/report'] });
  const { dir, git, commit } = scratchRepository({
    ...grownTree(size),
    ...settings,
    '.gitignore': 'out\n',
  });
  git('gc', '--quiet');
  const ids = ['a', 'b', 'c', 'd', 'e', 'f'];
  const files = specQueue(...ids.map((id) => ({ id })));
  const { telegram, model } = await startCitadel({ dir, files, record: false });
  const verdicts = [{ criterion: 1, verdict: 'met' }];
  model.on('Review the result', citadelTool('submit_review', { verdicts }));
  const times: Record<(typeof STEPS)[number][0], number[]> = {
    copy: [],
    card: [],
    merge: [],
    moved: [],
  };

  for (const [at, id] of ids.entries()) {
    await sleep(3000);
    let since = performance.now();
    model.on(
      `Implement spec ${id}`,
      () => {
        times.copy.push(performance.now() - since);
        return tool('Write', { file_path: `src/${id}.js`, content: '1\n' });
      },
      async () => {
        // A developer takes longer than it takes to check this base.
        await sleep(2 * (performance.now() - since));
        since = performance.now();
        return finishSpec();
      },
    );
    await telegram.ask(`/run ${id}`, `Ready to merge · ${id}`);
    times.card.push(performance.now() - since);
    const hasMoved = at % 2 === 1;
    if (hasMoved) commit({ [`docs/${id}.md`]: 'By the owner.\n' });
    times[hasMoved ? 'moved' : 'merge'].push(
      await timed(() => telegram.ask(`/merge ${id}`, 'Merged')),
    );
  }
  return times;
}

async function againstWorktree(): Promise<Figure> {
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
  return { name, value: median(copies), unit: 'ms', baseline, target: 1.5 * baseline };
}
