import { hasResult } from '@citadel/spec-store';
import { whyNoKeptWork } from '../decisions/kept-work';
import { findSpec } from './find-spec';
import { noKeptWorkReply } from './kept-work';
import type { Handler } from './request';

export const discard: Handler<'discard', 'jobs'> = async ({ id, seen }, request, { jobs }) => {
  const { project, place } = request;
  const hasLostItsSpec =
    !(await project.specs.get(id)) && hasResult(jobs.store.get(project.dir, id));
  if (hasLostItsSpec) {
    jobs.discard(project, id, place);
    return undefined;
  }

  const found = await findSpec(request, id);
  const noWork = whyNoKeptWork(await jobs.facts(found.project, found.spec), seen);
  if (noWork) return noKeptWorkReply(found, noWork);
  jobs.discard(found.project, found.spec.id, place);
  return undefined;
};
