import type { Worker } from '@citadel/registry';
import { workerHeading } from '../cards/heading';
import { button, type Button, type Message } from '../outbox/message';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import { lines, type Part } from '../text/rich';
import { count } from '../text/units';
import type { Pause } from '../workers/accounts/pause';
import { pauseText } from '../workers/accounts/wording';
import type { QueuedRun } from './store';

/** A notice for each message of a long backlog would use up the rate that its answers need. */
const MOST_NOTICES = 10;

const slotOf = (run: QueuedRun) => `${run.id}:queued`;

function notice(
  project: Project,
  worker: Worker,
  run: QueuedRun,
  text: Part,
  buttons: Button[] = [],
): Message {
  return {
    slot: slotOf(run),
    text: lines(workerHeading(project, worker), text),
    buttons: [buttons],
    about: { project: project.dir, worker: worker.id },
    replyTo: run.messageId,
    silent: true,
  };
}

/** Tells the owner that a message has to wait, and offers to send it now or to cancel it. */
export function postNotice(
  outbox: Outbox,
  project: Project,
  worker: Worker,
  run: QueuedRun,
  { ahead, pause }: { ahead: number; pause?: Pause },
): void {
  if (ahead > MOST_NOTICES) return;
  const text = lines(
    `🕓 Queued behind ${count(ahead, 'message')}.`,
    pause && `⏸ ${pauseText(project, pause)}`,
    ahead === MOST_NOTICES && 'Further ones are queued without a notice.',
  );
  const cancel = button(project, 'Cancel', { kind: 'cancel', run: run.id, round: 0 });
  const sendNow = button(project, 'Send now', { kind: 'send-now', run: run.id });
  outbox.post(
    run.place,
    notice(project, worker, run, text, run.input ? [sendNow, cancel] : [cancel]),
  );
}

export function noteSending(
  outbox: Outbox,
  project: Project,
  worker: Worker,
  run: QueuedRun,
): void {
  const text = '📨 It goes in at the next step, or in its turn if no step is left.';
  outbox.post(run.place, notice(project, worker, run, text));
}

export function noteReached(
  outbox: Outbox,
  project: Project,
  worker: Worker,
  run: QueuedRun,
): void {
  outbox.post(run.place, notice(project, worker, run, `✅ It has reached ${worker.label}.`));
}

export function removeNotice(outbox: Outbox, run: QueuedRun): void {
  outbox.remove(run.place, slotOf(run));
}
