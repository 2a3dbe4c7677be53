import type { LimitWindow } from '@citadel/worker-runner';
import { button, type Message } from '../../outbox/message';
import type { Project } from '../../projects/project';
import { timeIn } from '../../text/time';
import type { Pause } from './pause';

/** Why work is paused, and when it goes on. */
export function pauseText({ settings }: Project, { reason, until, failedTries }: Pause): string {
  return failedTries
    ? `${reason} Citadel keeps trying, and the work goes on by itself.`
    : `${reason} The work goes on by itself on ${timeIn(until, settings.timezone)}.`;
}

/** Tells the owner that a pause has begun. */
export function pauseNotice(project: Project, pause: Pause): Message {
  return {
    text: `⏸ Paused: ${pauseText(project, pause)}`,
    buttons: [[button(project, 'Try now', { kind: 'try-now', account: pause.account })]],
    about: { project: project.dir },
  };
}

export function windowText({ settings }: Project, { name, used, resetsAt }: LimitWindow): string {
  const left = Math.max(0, Math.round((1 - used) * 100));
  return `${left}% of the ${name} is left, until ${timeIn(resetsAt, settings.timezone)}`;
}
