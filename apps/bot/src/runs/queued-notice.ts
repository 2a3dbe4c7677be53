import type { Worker } from '@citadel/registry';
import { workerHeading } from '../cards/heading';
import { button } from '../outbox/message';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import { lines } from '../text/rich';
import { count } from '../text/units';
import type { QueuedRun } from './store';

/** A notice for each message of a long backlog would use up the rate that its answers need. */
const MOST_NOTICES = 10;

const slotOf = (run: QueuedRun) => `${run.id}:queued`;

/** Tells the owner that a message has to wait, and offers to cancel it. */
export function postNotice(
  outbox: Outbox,
  project: Project,
  worker: Worker,
  run: QueuedRun,
  ahead: number,
): void {
  if (ahead > MOST_NOTICES) return;
  outbox.post(run.place, {
    slot: slotOf(run),
    text: lines(
      workerHeading(project, worker),
      `🕓 Queued behind ${count(ahead, 'message')}.`,
      ahead === MOST_NOTICES && 'Further ones are queued without a notice.',
    ),
    buttons: [[button(project, 'Cancel', { kind: 'cancel', run: run.id, round: 0 })]],
    about: { project: project.dir, worker: worker.id },
    replyTo: run.messageId,
    silent: true,
  });
}

export function removeNotice(outbox: Outbox, run: QueuedRun): void {
  outbox.remove(run.place, slotOf(run));
}
