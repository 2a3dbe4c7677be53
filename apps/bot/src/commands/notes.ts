import { visible } from '@citadel/plain-text';
import { heading } from '../cards/heading';
import { button, inRows, MOST_BUTTONS } from '../outbox/message';
import type { Project } from '../projects/project';
import { lines, paragraphs } from '../text/rich';
import type { Handler, Reply } from './request';

export const notes: Handler<'notes'> = (_, { project, id }) => noteList(project, `${id}:list`);

export function noteList(project: Project, slot: string): Reply {
  const all = project.settings.notes;
  const removals = all
    .slice(0, MOST_BUTTONS)
    .map((note, at) =>
      button(project, `Remove ${at + 1}`, { kind: 'remove', kept: { note }, slot }),
    );
  return {
    slot,
    text: paragraphs(
      lines(heading(project, '📌 Notes'), ...all.map((note, at) => `${at + 1}. ${visible(note)}`)),
      `${all.length > 0 ? 'Every worker gets these.' : 'There are none yet.'} To add one, tell a worker: "Remember: we use tabs".`,
    ),
    buttons: inRows(removals, 3),
  };
}
