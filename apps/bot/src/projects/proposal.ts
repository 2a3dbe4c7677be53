import { isDeepStrictEqual } from 'node:util';
import type { Routine } from '@citadel/registry';
import { listEdit, type ConfigEdit } from './edit-config';
import type { Project } from './project';

/** What a worker can propose for the settings. It gets there only by the owner's tap. */
export type Proposal = { note: string } | { routine: Routine };

/** The edit that keeps a proposal. A routine takes the place of the one with its id. */
export function keeping(proposal: Proposal): ConfigEdit {
  if ('note' in proposal) return listEdit('notes', (note) => note === proposal.note, proposal.note);
  return listEdit('routines', ({ id }) => id === proposal.routine.id, proposal.routine);
}

export function removing(kept: Proposal): ConfigEdit {
  if ('note' in kept) return listEdit('notes', (note) => note === kept.note);
  return listEdit('routines', (routine) => isDeepStrictEqual(routine, kept.routine));
}

export function isKept({ settings }: Project, proposal: Proposal): boolean {
  if ('note' in proposal) return settings.notes.includes(proposal.note);
  return settings.routines.some((routine) => isDeepStrictEqual(routine, proposal.routine));
}

/** The routine that would be lost by keeping a proposal. */
export function replacedBy(project: Project, proposal: Proposal): Routine | undefined {
  if ('note' in proposal || isKept(project, proposal)) return undefined;
  return project.settings.routines.find(({ id }) => id === proposal.routine.id);
}
