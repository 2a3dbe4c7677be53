import { agentName } from '@citadel/spec-store';
import type { LimitWindow } from '@citadel/worker-runner';
import { button, type Message } from '../../outbox/message';
import type { Project } from '../../projects/project';
import { timeIn } from '../../text/time';
import type { Pause } from './pause';

/** Names the account, unless it is the one that most teams have alone. */
const whose = (agent: string) => (agent === 'claude' ? '' : `${agentName({ agent })}: `);

export const reasonOf = ({ account, reason }: Pause): string =>
  reason.includes(agentName({ agent: account })) ? reason : whose(account) + reason;

/** Why work is paused, and when it goes on. */
export function pauseText({ settings }: Project, pause: Pause): string {
  const { until, failedTries } = pause;
  const reason = reasonOf(pause);
  return failedTries
    ? `${reason} Citadel keeps trying, and the work goes on by itself.`
    : `${reason} The work goes on by itself on ${timeIn(until, settings.timezone)}.`;
}

/** Tells the owner that a pause has begun. */
export function pauseNotice(project: Project, pause: Pause, hasFallback: boolean): Message {
  return {
    text: `⏸ Paused${hasFallback ? ', for workers with no fallback' : ''}: ${pauseText(project, pause)}`,
    buttons: [[button(project, 'Try now', { kind: 'try-now', account: pause.account })]],
    about: { project: project.dir },
  };
}

export function windowText({ settings }: Project, account: string, window: LimitWindow): string {
  const { name, used, resetsAt } = window;
  const left = Math.max(0, Math.round((1 - used) * 100));
  return `${whose(account)}${left}% of the ${name} is left, until ${timeIn(resetsAt, settings.timezone)}`;
}
