import { fingerprint } from '@citadel/paths';
import { droppedCard, keptCard, proposalCard } from '../cards/proposal-cards';
import { editConfig } from '../projects/edit-config';
import { isKept, keeping, removing, replacedBy } from '../projects/proposal';
import { routineThread } from '../runs/store';
import { noteList } from './notes';
import { refusal, type Handler } from './request';
import { routineList } from './routines';

export const keep: Handler<'keep', 'routines'> = ({ proposal, slot, seen }, { project }, parts) => {
  project.registry.reload();
  const replaced = replacedBy(project, proposal);
  if (replaced && fingerprint(replaced) !== seen) {
    return [
      proposalCard(project, proposal, slot),
      refusal(
        `That would replace a routine ${replaced.id} that its card did not show. It does now, so look again.`,
      ),
    ];
  }
  editConfig(project, keeping(proposal));
  if ('routine' in proposal) parts.routines.setPaused(project, proposal.routine.id, false);
  return keptCard(project, proposal, slot);
};

export const decline: Handler<'decline'> = ({ proposal, slot }, { project }) =>
  isKept(project, proposal)
    ? keptCard(project, proposal, slot)
    : droppedCard(project, 'Not kept', proposal, slot);

export const remove: Handler<'remove', 'routines' | 'runner'> = async (
  { kept, slot },
  { project, id },
  { routines, runner },
) => {
  const list = () =>
    'note' in kept ? noteList(project, slot) : routineList(routines, project, slot);
  project.registry.reload();
  if (!isKept(project, kept))
    return [list(), refusal('That has changed or gone since that list, so nothing was removed.')];
  editConfig(project, removing(kept));
  if ('routine' in kept) {
    routines.forget(project, kept.routine.id);
    await runner.thread(project.threadFile(routineThread(kept.routine.id))).reset();
  }
  return [list(), droppedCard(project, 'Removed', kept, `${id}:removed`)];
};
