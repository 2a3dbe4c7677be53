import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { rolesFile, setStage, specQueue, until } from '../../test-kit';
import { type Order, STORMY_SHARE } from './plan';
import { Witness } from './witness';

/** How many messages the owner sends ahead of their answers. */
const AHEAD = 6;
/** With nothing served for this long, what is open no longer holds the others up. */
const PATIENCE_MS = 60_000;
const MOMENT_MS = 5000;

interface Conditions {
  faults: number;
  seed: number;
  deadline: number;
  onProgress: (sent: number, kills: number) => void;
}

/** Sends the orders to the built bot, killing it and failing Telegram's calls as planned. */
export async function drive(orders: Order[], { faults, seed, deadline, onProgress }: Conditions) {
  const toApprove = orders.filter(({ kind }) => kind === 'approve');
  const stage = await setStage({
    record: false,
    telegram: { record: false },
    files: {
      ...rolesFile({ defaults: { maxDraftSpecs: orders.length } }),
      ...specQueue(...toApprove.map(({ tag }) => ({ id: tag, status: 'draft' }))),
    },
  });
  const { telegram } = stage;
  const witness = new Witness(stage, orders);
  telegram.failRandomly({ rate: faults, seed });
  let bot = await stage.start();
  let kills = 0;
  let open: Order[] = [];

  async function kill({ moment, delayMs }: NonNullable<Order['kill']>): Promise<void> {
    const signal = AbortSignal.timeout(MOMENT_MS);
    if (moment !== 'any') await once(witness.moments, moment, { signal }).catch(() => undefined);
    await sleep(delayMs);
    const code = await bot.kill('SIGKILL');
    if (code !== null) throw new Error(`Citadel ended by itself:\n${bot.output()}`);
    witness.killed();
    kills++;
    bot = await stage.start();
  }

  async function letOpenFallTo(most: number): Promise<void> {
    while (open.length > most && Date.now() < deadline) {
      const isAnyServed = () => open.some((order) => witness.isServed(order));
      const served = await until(isAnyServed, 'an answer', PATIENCE_MS).catch(() => false);
      open = served ? open.filter((order) => !witness.isServed(order)) : [];
    }
  }

  const residentMb = () =>
    Number(execFileSync('ps', ['-o', 'rss=', '-p', String(bot.child.pid)])) / 1024;
  // The first sixth of the calm stretch lets the last start warm up.
  const measuredFrom = Math.floor(orders.length * (STORMY_SHARE + (1 - STORMY_SHARE) / 6));
  let fromMb = NaN;
  let killing = Promise.resolve();
  for (const [index, order] of orders.entries()) {
    await letOpenFallTo(AHEAD - 1);
    if (Date.now() >= deadline) break;
    if (order.kill || index === measuredFrom) await killing;
    if (index === measuredFrom) fromMb = residentMb();
    if (order.kill) killing = kill(order.kill);
    telegram.say(order.text);
    open.push(order);
    onProgress(index + 1, kills);
  }
  await killing;
  await letOpenFallTo(0);
  const memory = { fromMb, toMb: residentMb(), messages: orders.length - measuredFrom };

  // One more start, so that whatever the bot would run or send again shows itself.
  await bot.kill();
  witness.killed();
  bot = await stage.start();
  await telegram.ask('/status', 'Status');
  await sleep(MOMENT_MS);
  await bot.kill();
  return { traces: witness.traces(), kills, memory, ...telegram.tally };
}
