import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Update as TelegramUpdate } from 'node-telegram-bot-api';
import type { Update } from '../chat';
import { tokenRefused } from './bot-info';
import type { Client } from './client';
import { isRefusal } from './failure';
import { PollHealth, type TelegramLog } from './poll-health';
import { toIncoming, UPDATE_KINDS } from './incoming';

const WAIT_SECONDS = 25;

interface Listener {
  log: TelegramLog;
  /** Called once, before the first batch. */
  onUsername: (username: string | undefined) => void;
  store: (updates: Update[]) => void;
  signal: AbortSignal;
}

/** Polls until the signal aborts. Only a refused token ends it sooner. */
export async function poll({ call, clockAheadMs }: Client, listener: Listener): Promise<void> {
  const { log, onUsername, store, signal } = listener;
  const health = new PollHealth(log);
  let knowsUsername = false;
  let offset: number | undefined;

  async function takeBatch(): Promise<void> {
    if (!knowsUsername) onUsername(await call(async (api) => (await api.getMe(signal)).username));
    knowsUsername = true;
    const timeout = health.wantsQuickPoll ? 0 : WAIT_SECONDS;
    const params = { offset, timeout, allowed_updates: UPDATE_KINDS };
    const batch = await call((api) => api.getUpdates(params, signal));
    const updates = batch.flatMap((update) => read(update, clockAheadMs(), log));
    if (updates.length > 0) store(updates);
    // Ids can start anew at a lower number, so the offset comes from the latest batch alone.
    const last = batch.at(-1);
    offset = last && last.update_id + 1;
    health.succeeded(batch.length);
    // Lets these updates be handled first, so that the next poll does not delay a worker.
    await nextTurn();
  }

  async function recover(error: unknown): Promise<void> {
    if (signal.aborted) return;
    if (isRefusal(error, 401)) throw tokenRefused();
    await sleep(health.failed(error), undefined, { signal }).catch(() => undefined);
  }

  while (!signal.aborted) await takeBatch().catch(recover);
}

/** An update that cannot be read must not hold up those behind it for ever. */
function read(update: TelegramUpdate, clockAheadMs: number, log: TelegramLog): Update[] {
  try {
    const incoming = toIncoming(update);
    // A message's age is judged by this machine's clock, which may differ from Telegram's.
    if (incoming?.kind === 'message') incoming.sentAt += clockAheadMs;
    return incoming ? [{ id: update.update_id, incoming }] : [];
  } catch (error) {
    log.warn(`Skipped Telegram update ${update.update_id}, which is malformed: ${String(error)}`);
    return [];
  }
}
