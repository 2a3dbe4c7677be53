import { fingerprint } from '@citadel/paths';
import { visible } from '@citadel/plain-text';
import { scheduleOf, type Routine } from '@citadel/registry';
import { button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { replacedBy, type Proposal } from '../projects/proposal';
import { bold, code, lines, paragraphs, quote, rich, type Rich } from '../text/rich';
import { timeIn } from '../text/time';
import { heading, workerName } from './heading';

const TIMES_SHOWN = 3;

/** Asks whether to keep a note or a routine. Its button carries the very text that it shows. */
export function proposalCard(project: Project, proposal: Proposal, slot: string): Message {
  const replaced = replacedBy(project, proposal);
  const title = 'note' in proposal ? '📌 Keep this note for all workers?' : '⏰ Keep this routine?';
  const seen = replaced && fingerprint(replaced);
  return {
    slot,
    text: paragraphs(
      lines(bold(title), whole(project, proposal)),
      replaced && lines(bold('It replaces'), routineText(project, replaced)),
    ),
    buttons: [
      [
        button(project, 'Keep', { kind: 'keep', proposal, slot, seen }, 'success'),
        button(project, 'No', { kind: 'decline', proposal, slot }),
      ],
    ],
  };
}

export function keptCard(project: Project, proposal: Proposal, slot: string): Message {
  const [title, list] =
    'note' in proposal ? ['📌 Note kept', '/notes'] : ['⏰ Routine kept', '/routines'];
  return { slot, text: lines(heading(project, title), whole(project, proposal), `See ${list}`) };
}

/** For what was declined or removed. A slip of the finger loses nothing. */
export function droppedCard(
  project: Project,
  title: 'Not kept' | 'Removed',
  proposal: Proposal,
  slot: string,
): Message {
  const text =
    'note' in proposal ? quote(visible(proposal.note)) : routineText(project, proposal.routine);
  return {
    slot,
    text: lines(heading(project, title), text),
    buttons: [[button(project, 'Keep it after all', { kind: 'keep', proposal, slot })]],
    silent: true,
  };
}

/** A routine's name, its schedule in words, and what it does. */
export function routineText(project: Project, routine: Routine): Rich {
  const zone = routine.timezone ? ` (${routine.timezone})` : '';
  const when = rich`${code(routine.id)}: ${scheduleOf(routine.cron).words}${zone}`;
  if ('run' in routine) return lines(when, 'Starts every approved spec that has no job yet.');
  const worker = project.registry.worker(routine.worker);
  const asks = `Asks ${worker ? workerName(worker) : routine.worker}:`;
  return lines(when, asks, quote(visible(routine.prompt)));
}

function whole(project: Project, proposal: Proposal): Rich {
  if ('note' in proposal) return quote(visible(proposal.note));
  const { cron, timezone = project.settings.timezone } = proposal.routine;
  const times = scheduleOf(cron, timezone).next(Date.now(), TIMES_SHOWN);
  return lines(
    routineText(project, proposal.routine),
    'Next:',
    ...times.map((at) => `• ${timeIn(at, timezone)}`),
  );
}
