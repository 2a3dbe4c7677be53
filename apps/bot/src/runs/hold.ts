import { oneLine } from '@citadel/plain-text';
import { faultText } from '../cards/faults';
import { heading, nameOfWorker } from '../cards/heading';
import type { Database } from '../home/database';
import type { Secrets } from '../home/secrets';
import { LIMITS } from '../limits';
import { button, type Message } from '../outbox/message';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import { lines, quote } from '../text/rich';
import { duration } from '../text/units';
import type { Pause } from '../workers/accounts/pause';
import { removeNotice } from './queued-notice';
import type { Hold, QueuedRun, RunStore } from './store';

export interface HoldParts {
  db: Database;
  outbox: Outbox;
  secrets: Secrets;
  store: RunStore;
}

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

const STATES: Record<Hold['why'], string> = {
  old: 'has a message to confirm',
  'now-writes': 'has a message to confirm',
  interrupted: 'was interrupted',
  'max-turns': 'reached its limit of turns',
  failed: 'failed',
  error: 'failed',
};

/** What follows the worker's name in a list. */
export const whyHeld = ({ hold }: QueuedRun): string =>
  hold ? STATES[hold.why] : 'did not finish';

function cardFor(run: QueuedRun): Card {
  const { hold } = run;
  switch (hold?.why) {
    case undefined:
      return { text: '⏸ This did not finish.', release: 'Try again' };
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
  { db, outbox, secrets, store }: HoldParts,
  project: Project,
  run: QueuedRun,
  hold: Hold,
): void {
  const { goOn = run.goOn, fresh = !run.input && run.fresh } = cardFor({ ...run, hold });
  db.transaction(() => {
    store.save(run, {
      state: 'held',
      hold: secrets.redactJson(hold),
      round: run.round + 1,
      goOn,
      fresh,
    });
    removeNotice(outbox, run);
    outbox.post(run.place, { ...heldCard(project, run, cardFor(run)), replyTo: run.messageId });
  });
}

/** Far from the owner's message, the card quotes it. It can also be got rid of, since lists show it. */
export function heldCardAgain(project: Project, run: QueuedRun): Message {
  return { ...heldCard(project, run, { cancel: 'Discard', ...cardFor(run) }), movesSlot: true };
}

function heldCard(project: Project, run: QueuedRun, { text, release, cancel }: Card): Message {
  const { id, round, routine } = run;
  return {
    slot: holdSlot(run),
    text: lines(
      heading(project, nameOfWorker(project, run.worker), routine && `⏰ ${routine.id}`),
      text,
      cancel && quote(oneLine(run.input?.text ?? '', 300)),
    ),
    buttons: [
      [
        button(project, release, { kind: 'release', run: id, round }, 'primary'),
        ...(cancel ? [button(project, cancel, { kind: 'cancel', run: id, round })] : []),
      ],
    ],
    about: { project: project.dir, worker: run.worker },
  };
}
