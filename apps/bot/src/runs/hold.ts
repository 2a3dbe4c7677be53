import { oneLine } from '@citadel/plain-text';
import type { RunFailure } from '@citadel/worker-runner';
import { faultText } from '../cards/faults';
import { heading, workerName } from '../cards/heading';
import type { Database } from '../home/database';
import { LIMITS } from '../limits';
import { button } from '../outbox/message';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import { lines, quote } from '../text/rich';
import { duration } from '../text/units';
import type { Pause } from '../workers/accounts/pause';
import { removeNotice } from './queued-notice';
import type { QueuedRun, RunStore } from './store';

export interface HoldParts {
  db: Database;
  outbox: Outbox;
  store: RunStore;
}

/** Why a run waits for the owner. */
export type Hold =
  | { why: 'old' | 'now-writes' | 'interrupted' }
  | { why: 'max-turns'; turns: number }
  | { why: 'failed'; failure: RunFailure; worked: boolean }
  | { why: 'error'; message: string };

interface Card {
  text: string;
  release: string;
  cancel?: string;
  goOn?: QueuedRun['goOn'];
  fresh?: boolean;
}

/** Why an order to a writing worker may not be what the owner wants any more, if it may not. */
export function doubtAbout(run: QueuedRun, now: number, lastPause?: Pause): Hold | undefined {
  if (run.forReader) return { why: 'now-writes' };
  // The owner was told that it would wait for the pause, so that time does not count.
  const wasPromised = lastPause && run.sentAt + LIMITS.orderAgeMs > lastPause.since;
  const dueAt = Math.max(run.sentAt, wasPromised ? lastPause.until : 0);
  return now - dueAt > LIMITS.orderAgeMs ? { why: 'old' } : undefined;
}

/** The slot of the card that a run is held with. */
export const holdSlot = ({ id, round }: QueuedRun): string => `${id}:held:${round}`;

function cardFor(hold: Hold, run: QueuedRun): Card {
  switch (hold.why) {
    case 'old':
      return {
        text: `🕰 You sent this ${duration(Date.now() - run.sentAt)} ago. Should it still run?`,
        release: 'Run it',
        cancel: 'Cancel',
      };
    case 'now-writes':
      return {
        text: '✋ It could only read when you sent this, and now it can write. Should it still run?',
        release: 'Run it',
        cancel: 'Cancel',
      };
    case 'interrupted':
      return {
        text: `⚡ Citadel stopped in the middle of this.${run.writes ? ' The work so far is kept: see /diff' : ''}`,
        release: 'Resume',
        cancel: 'Discard',
        goOn: 'interrupted',
      };
    case 'max-turns':
      return {
        text: `⏸ Paused at its limit of ${hold.turns} turns.`,
        release: 'Continue',
        goOn: 'paused',
      };
    case 'failed': {
      const text = `⚠️ ${faultText(hold.failure)}`;
      if (hold.failure.code !== 'context-too-long') {
        return { text, release: 'Try again', goOn: hold.worked ? 'interrupted' : undefined };
      }
      return { text, release: 'Send it in a new thread', fresh: true };
    }
    case 'error':
      return { text: `⚠️ ${hold.message}`, release: 'Try again' };
  }
}

/** Sets a run aside, with a card whose button takes it up again. */
export function holdRun(
  { db, outbox, store }: HoldParts,
  project: Project,
  run: QueuedRun,
  hold: Hold,
): void {
  const {
    text,
    release,
    cancel,
    goOn = run.goOn,
    fresh = !run.input && run.fresh,
  } = cardFor(hold, run);
  const worker = project.registry.worker(run.worker);
  const round = run.round + 1;
  db.transaction(() => {
    store.save(run, { state: 'held', round, goOn, fresh });
    removeNotice(outbox, run);
    outbox.post(run.place, {
      slot: holdSlot(run),
      text: lines(
        heading(
          project,
          worker ? workerName(worker) : run.worker,
          run.routine && `⏰ ${run.routine.id}`,
        ),
        text,
        cancel && quote(oneLine(run.input?.text ?? '', 300)),
      ),
      buttons: [
        [
          button(project, release, { kind: 'release', run: run.id, round }, 'primary'),
          ...(cancel ? [button(project, cancel, { kind: 'cancel', run: run.id, round })] : []),
        ],
      ],
      about: { project: project.dir, worker: run.worker },
      replyTo: run.messageId,
    });
  });
}
