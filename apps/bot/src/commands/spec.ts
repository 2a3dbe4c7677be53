import { hasResult, standingOf } from '@citadel/spec-store';
import { pictureMessages } from '../cards/pictures';
import { resultCard } from '../cards/result-card';
import { specCard } from '../cards/spec-card';
import { jobButtons, specButtons } from '../cards/step-buttons';
import { findSpec } from './find-spec';
import type { Handler } from './request';

export const spec: Handler<'spec', 'jobs'> = async ({ id }, request, { jobs }) => {
  const { project, spec } = await findSpec(request, id);
  const facts = await jobs.facts(project, spec);
  const { job, evidence } = facts;
  const { stage, title, outdatedWork } = standingOf(facts);
  if (outdatedWork) {
    const buttons = [...specButtons(project, spec), ...jobButtons(project, facts)];
    return specCard(project, spec, { note: 'Earlier work on it is kept.', buttons });
  }
  if (hasResult(job) && evidence) {
    const about = { project: project.dir, worker: 'developer', job: spec.id };
    const pictures = await pictureMessages(project, evidence);
    return [
      specCard(project, spec),
      ...pictures,
      { ...resultCard(project, { ...facts, evidence }), about },
    ];
  }
  return specCard(project, spec, {
    note: stage !== spec.status && `${title}.`,
    buttons: job || spec.status === 'done' ? jobButtons(project, facts) : undefined,
  });
};
