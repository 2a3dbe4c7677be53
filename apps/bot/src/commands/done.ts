import { specName } from '../cards/spec-card';
import { showButton } from '../cards/step-buttons';
import { lines, rich } from '../text/rich';
import { findSpec } from './find-spec';
import { keptNote } from './kept-work';
import { refusal, type Handler } from './request';

export const done: Handler<'done', 'jobs'> = async ({ id }, request, { jobs }) => {
  const { project, spec } = await findSpec(request, id);
  if (spec.status !== 'approved') {
    const text = `${spec.id} is ${spec.status}. Only an approved spec can be closed by hand.`;
    return refusal(text, showButton(project, spec.id));
  }
  const reason = 'Done by hand, unchecked.';
  await project.specs.transition(spec.id, 'done', { by: 'ceo', from: 'approved', reason });
  return {
    text: lines(rich`✅ Closed ${specName(spec)}`, reason, keptNote(jobs, { project, spec })),
  };
};
