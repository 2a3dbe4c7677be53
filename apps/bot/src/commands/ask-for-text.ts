import { canTransition, specDigest } from '@citadel/spec-store';
import { specName } from '../cards/spec-card';
import { whyNoKeptWork } from '../decisions/kept-work';
import { button, type About } from '../outbox/message';
import { rich, type Rich } from '../text/rich';
import { findAsSeen, findSpec } from './find-spec';
import { noKeptWorkReply } from './kept-work';
import { authorOf } from './message';
import { refusal, type Handler, type Reply } from './request';

export const revise: Handler<'revise', 'focus'> = async ({ id, seen }, request, { focus }) => {
  const { project, spec } = await findAsSeen(request, id, seen);
  if (!canTransition(spec.status, 'draft')) {
    return refusal(`${spec.id} is already ${spec.status}, so it cannot be revised.`);
  }
  // If the text comes late, it should still reach the author and not the developer.
  focus.setWorker(request.place, project, authorOf(project, spec));
  const about = { project: project.dir, spec: { id: spec.id, digest: specDigest(spec) } };
  return expectText(about, rich`✏️ What should change in ${specName(spec)}?`);
};

export const changes: Handler<'changes', 'jobs'> = async ({ id }, request, { jobs }) => {
  const { project, spec } = await findSpec(request, id);
  const noWork = whyNoKeptWork(await jobs.facts(project, spec));
  if (noWork) return noKeptWorkReply({ project, spec }, noWork);
  const about = { project: project.dir, worker: 'developer', job: spec.id };
  return expectText(about, rich`✏️ What should the developer change in ${specName(spec)}?`);
};

function expectText(about: About, question: Rich): Reply {
  return {
    text: rich`${question}\nWrite it as your next message.`,
    buttons: [[button({ dir: about.project }, 'Never mind', { kind: 'never-mind' })]],
    about,
    wantsText: true,
  };
}

/** Like any other command, it ends the wait for text. */
export const neverMind: Handler<'never-mind'> = () => ({
  text: 'Left as it is.',
  silent: true,
});
