import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Snapshots } from '@citadel/job';
import { scratchDir, scratchRepository, writeFiles } from '../test-kit';
import { inTurns, median, timed, type Figure } from './figure';
import { sourceFiles } from './jobs';

/** A repository with 20 uncommitted files, a `.env` and 5,000 files in `node_modules`. */
function livedIn(size: number): string {
  const { dir, git } = scratchRepository({
    ...sourceFiles(size),
    '.gitignore': '.env\nnode_modules',
  });
  git('gc', '--quiet');
  writeFiles(join(dir, 'node_modules'), sourceFiles(5000));
  writeFiles(join(dir, 'new'), sourceFiles(20));
  writeFiles(dir, { '.env': 'KEY=1' });
  return dir;
}

async function measure(label: string, dir: string): Promise<Figure[]> {
  // A file that has only just been written is read again each time.
  await sleep(2000);
  const snapshots = new Snapshots(scratchDir());
  const first = await timed(() => snapshots.take('first', dir));
  await snapshots.compare('first');
  const [later, comparison] = await inTurns(5, [
    (round) => snapshots.take(String(round), dir),
    (round) => {
      appendFileSync(join(dir, '.env'), `\nKEY_${round}=1`);
      return snapshots.compare(String(round));
    },
  ]);
  return [
    { name: `${label}: the wait before the first run's first write`, value: first, unit: 'ms' },
    { name: `${label}: the same in later runs`, value: median(later), unit: 'ms' },
    { name: `${label}: the comparison, after the answer`, value: median(comparison), unit: 'ms' },
  ];
}

export async function benchSnapshot(): Promise<Figure[]> {
  return [
    ...(await measure('100 files', livedIn(100))),
    ...(await measure('50,000 files', livedIn(50_000))),
    ...(await measure('5,000, no git', scratchDir({ ...sourceFiles(5000), '.env': 'KEY=1' }))),
  ];
}
