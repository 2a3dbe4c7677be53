import { setTimeout as sleep } from 'node:timers/promises';
import {
  citadelTool,
  finishSpec,
  rolesFile,
  scratchRepository,
  specQueue,
  startCitadel,
  tool,
  type Files,
} from '../test-kit';
import { timed, type Figure } from './figure';
import { totalMegabytes } from './footprint';

const MODEL_MS = 10_000;

export const sourceFiles = (count: number): Files =>
  Object.fromEntries(
    Array.from({ length: count }, (_, n) => [`${n % 100}/${n}.js`, `// ${n}\n`.repeat(100)]),
  );

/** A bot on a repository of `size` files, whose jobs each write one file, pass a check and a review. */
async function jobStage(size: number, modelMs: number) {
  const settings = rolesFile({ parallelSpecs: 4, checks: ['true'] });
  const { dir, git } = scratchRepository({ ...sourceFiles(size), ...settings });
  git('gc', '--quiet');
  const files = specQueue(...['a', 'b', 'c', 'd', 'e'].map((id) => ({ id })));
  const stage = await startCitadel({ dir, files, record: false });
  const write = tool('Write', { file_path: 'cache.js', content: '1\n' });
  stage.model.on('Implement spec', () => sleep(modelMs, write), finishSpec());
  const verdicts = [{ criterion: 1, verdict: 'met' }];
  stage.model.on('Review the result', citadelTool('submit_review', { verdicts }));
  await sleep(3000);
  return stage;
}

export async function benchJobs(): Promise<Figure[]> {
  const { telegram, bot } = await jobStage(100, MODEL_MS);
  const run = (...ids: string[]) => {
    telegram.say(`/run ${ids.join(' ')}`);
    return timed(() => Promise.all(ids.map((id) => telegram.next(`Ready to merge · ${id}`))));
  };
  const one = await run('a');
  const value = await run('b', 'c', 'd', 'e');
  return [
    {
      name: 'Four jobs against one, each with 10 s of model',
      value,
      unit: 'ms',
      baseline: one,
      target: 1.3 * one,
    },
    {
      name: 'All processes (PSS), after those jobs',
      value: totalMegabytes(bot.child.pid),
      unit: 'MB',
      target: 350,
    },
    ...(await steps(1000)),
    ...(await steps(10_000)),
  ];
}

async function steps(size: number): Promise<Figure[]> {
  const { telegram } = await jobStage(size, 0);
  const figures: Figure[] = [];
  for (const [text, answer] of [
    ['/run a', 'Ready to merge'],
    ['/diff a', 'cache.js'],
    ['/diff', 'no uncommitted'],
    ['/merge a', 'Merged'],
    ['/undo a', 'Undone'],
  ] as const) {
    const value = await timed(() => telegram.ask(text, answer));
    figures.push({ name: `${text}, ${size.toLocaleString('en')} files`, value, unit: 'ms' });
  }
  return figures;
}
