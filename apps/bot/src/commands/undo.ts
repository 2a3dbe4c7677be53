import { decideUndo } from '../decisions/undo';
import { findSpec } from './find-spec';
import { busyText } from './kept-work';
import { refusal, type Handler } from './request';

export const undo: Handler<'undo', 'jobs' | 'pulls'> = async (intent, request, { jobs, pulls }) => {
  const { project, spec } = await findSpec(request, intent.id);
  const { id } = spec;
  const facts = await jobs.facts(project, spec);
  const decision = decideUndo(facts, intent.seen);
  switch (decision.outcome) {
    case 'undo':
      jobs.undo(project, spec, request.place);
      return undefined;
    case 'revert':
      pulls.revert(project, facts, decision.remote, request.place);
      return undefined;
    case 'not-done':
      return refusal(`${id} is ${spec.status}, so there is no merge to undo.`);
    case 'not-merged':
      return refusal(`Citadel did not merge ${id}, so it has no commit to revert.`);
    case 'merged-again':
      return refusal(`${id} was merged again since that card. Send /undo ${id}`);
    case 'busy':
      return refusal(busyText(id, decision));
  }
};
