import type { JobResult } from '@citadel/job';
import { button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { markdown } from '../text/markdown';
import { italic, lines, type Rich } from '../text/rich';
import { faultText } from './faults';
import { workerHeading } from './heading';

/** What the developer said to a question about a card. */
export function answerCard(project: Project, specId: string, answer: string): Message {
  const text = answer ? markdown(answer) : italic('It finished without an answer.');
  return { text: withCardStanding(project, specId, text) };
}

/** Why the owner's words to a card came to nothing. */
export function noAnswerCard(
  project: Project,
  { evidence, failure }: Pick<JobResult, 'evidence' | 'failure'>,
): Message {
  const { specId, outcome, reason = outcome } = evidence;
  if (outcome === 'stopped') return { text: withCardStanding(project, specId, '⏹ Stopped.') };
  return {
    text: withCardStanding(project, specId, `⚠️ ${failure ? faultText(failure) : reason}`),
    buttons: [[button(project, 'Send again', { kind: 'send-again', id: specId })]],
  };
}

function withCardStanding(project: Project, specId: string, text: Rich | string): Rich {
  const heading = workerHeading(project, project.worker('developer'), specId);
  return lines(heading, text, italic('Nothing has changed, so the last card stands.'));
}
