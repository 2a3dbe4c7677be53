import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { CITADEL_BIN, DEFAULT_ANSWER, registryFile, setStage, type Stage } from '../test-kit';
import { medians, spread, timed, type Figure } from './figure';

/** Long enough that one of V8's collections does not decide the figure. */
const IDLE_MS = 60_000;
const proc = (pid: number | undefined, file: string) =>
  readFileSync(`/proc/${String(pid)}/${file}`, 'utf8');

function withDescendants(pid: number | undefined): (number | undefined)[] {
  const { stdout } = spawnSync('pgrep', ['-P', String(pid)], { encoding: 'utf8' });
  const children = stdout.split('\n').filter(Boolean).map(Number);
  return [pid, ...children.flatMap(withDescendants)];
}

/** The memory of the bot, the dashboard and the workers, with shared pages counted once. */
export function totalMegabytes(bot: number | undefined): number {
  const kilobytes = (pid?: number) => Number(/^Pss:\s+(\d+)/m.exec(proc(pid, 'smaps_rollup'))?.[1]);
  return withDescendants(bot).reduce<number>((sum, pid) => sum + kilobytes(pid), 0) / 1024;
}

/** User and system time, which Linux counts in hundredths of a second. */
function cpuMs(pid: number | undefined): number {
  const [user, system] = proc(pid, 'stat').split(' ').slice(13, 15);
  return (Number(user) + Number(system)) * 10;
}

/** Start-up, memory and idle cost of Citadel. It reads Linux's /proc. */
export async function benchFootprint(): Promise<Figure[]> {
  const stage = await setStage({
    record: false,
    telegram: { record: false },
    env: { CITADEL_DASHBOARD_PORT: '0' },
  });
  const node = (...args: string[]) => spawnSync(process.execPath, args, { env: stage.env });
  const [help, empty] = await medians(30, [
    () => node(CITADEL_BIN, '--help'),
    () => node('-e', ''),
  ]);
  return [
    {
      name: 'citadel --help, against an empty Node',
      value: help,
      unit: 'ms',
      baseline: empty,
      target: 2 * empty,
    },
    spread('From start to polling', await starts(stage), { target: 500 }),
    ...(await longRun(stage)),
  ];
}

async function starts(stage: Stage): Promise<number[]> {
  const times = [];
  for (let round = 0; round < 10; round++) {
    const began = performance.now();
    const bot = await stage.start();
    times.push(performance.now() - began);
    await sleep(1000);
    await bot.kill();
  }
  return times;
}

async function longRun(stage: Stage): Promise<Figure[]> {
  const bot = await stage.start();
  const { pid } = bot.child;
  await sleep(IDLE_MS / 2);
  const fresh = totalMegabytes(pid);
  const times = [];
  for (let count = 1; count <= 1000; count++) {
    times.push(await timed(() => stage.telegram.ask(`/c Question ${count}`, DEFAULT_ANSWER)));
  }
  const busy = totalMegabytes(pid);

  const reloads = [];
  for (let round = 0; round < 20; round++) {
    await sleep(300);
    stage.write(registryFile({ id: `worker-${round}`, type: 'chat' }));
    const isLive = async () =>
      (await stage.telegram.ask('/workers')).text.includes(`worker-${round} `);
    reloads.push(
      await timed(async () => {
        while (!(await isLive())) await sleep(5);
      }),
    );
  }

  await sleep(10_000);
  const before = cpuMs(pid);
  await sleep(IDLE_MS);
  const idle = ((cpuMs(pid) - before) / IDLE_MS) * 100;
  return [
    { name: 'All processes (PSS), idle after the start', value: fresh, unit: 'MB', target: 350 },
    { name: 'All processes, straight after 1,000 messages', value: busy, unit: 'MB' },
    { name: 'All processes, idle after them', value: totalMegabytes(pid), unit: 'MB', target: 350 },
    spread('Follow-ups 1 to 100 of one thread, back to back', times.slice(0, 100)),
    spread('Follow-ups 901 to 1,000 of that thread', times.slice(900)),
    spread('From a saved registry to its new worker', reloads, { target: 200 }),
    { name: "The bot's own process, idle", value: idle, unit: '% CPU', target: 1 },
  ];
}
