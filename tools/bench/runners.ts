import { packCheck } from '@citadel/job';
import { Runners } from '../../apps/bot/src/runners/redis/runners';
import { version } from '../../package.json';
import { onCleanUp, scratchRepository, startRedis, startRunner } from '../test-kit';
import { type Figure, timed } from './figure';
import { sourceFiles } from './jobs';

const CHECKS = 16;
const WAIT_S = 5;
const LEAST_GAIN = 3.5;

/** The bot's own sender, a real Redis, and runners of one place each that cannot see the project. */
export async function benchRunners(): Promise<Figure[]> {
  const { dir, commit } = scratchRepository(sourceFiles(100));
  const { url } = await startRedis();
  const runners = new Runners(new URL(url), version);
  onCleanUp(() => runners.close());
  await runners.looked;

  async function check(commit: string, command: string): Promise<void> {
    const request = { commit, setup: [], checks: [command], timeoutMs: 60_000 };
    const packed = await packCheck({ request, projectDir: dir }, { sender: '', redact: String });
    if (packed.outcome === 'stays') throw new Error(packed.reason);
    const ignore = () => undefined;
    const answer = await runners.send(
      { parcel: packed.parcel, unfit: [], granted: [] },
      { objects: packed.objects, onStep: ignore, onTaken: ignore, isHopeless: () => false },
    );
    const report = answer.outcome === 'checked' ? answer.report : undefined;
    if (report?.outcome !== 'ran' || report.runs[0]?.run.result !== 'passed')
      throw new Error(JSON.stringify(answer));
  }

  let commits = 0;
  const newCommit = () => commit({ count: String(commits++) });
  function checkAll(): Promise<number> {
    const all = Array.from({ length: CHECKS }, newCommit);
    return timed(() => Promise.all(all.map((one) => check(one, `sleep ${WAIT_S}`))));
  }
  const add = (name: string) => startRunner({ name, url });

  await add('one');
  const alone = await checkAll();
  const next = newCommit();
  const overhead = await timed(() => check(next, 'true'));
  await Promise.all(['two', 'three', 'four'].map(add));
  return [
    {
      name: `${CHECKS} checks that wait ${WAIT_S} s: four runners against one`,
      value: await checkAll(),
      unit: 'ms',
      baseline: alone,
      target: alone / LEAST_GAIN,
    },
    { name: 'A check that takes no time, of a new commit', value: overhead, unit: 'ms' },
  ];
}
