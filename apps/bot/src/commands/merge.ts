import { join } from 'node:path';
import { some } from '@citadel/plain-text';
import { notMergedCard } from '../cards/delivery-cards';
import { keptButtons } from '../cards/step-buttons';
import { decideMerge } from '../decisions/merge';
import { BUILTIN_CONFIG_DIR } from '../home/home';
import { changesConfig } from '../projects/config-gate';
import { findSpec } from './find-spec';
import { noKeptWorkReply } from './kept-work';
import { refusal, type Handler } from './request';

export const merge: Handler<'merge', 'jobs'> = async (intent, request, { jobs }) => {
  const { seen, anyway } = intent;
  const { project, spec } = await findSpec(request, intent.id);
  const { id } = spec;
  const facts = await jobs.facts(project, spec);
  // The built-in config lies beneath every project's, where no gate holds a change back.
  const isOffLimits = (path: string) => changesConfig(BUILTIN_CONFIG_DIR, join(project.dir, path));
  const decision = decideMerge(facts, { seen, anyway, isOffLimits });

  const notMerged = (why: string) => refusal(`Not merged: ${why}.`, ...keptButtons(project, facts));
  switch (decision.outcome) {
    case 'merge':
      jobs.merge(project, id, request.place, { commit: decision.commit, anyway });
      return undefined;
    case 'not-passed':
      return notMergedCard(project, facts, decision, { outcome: 'not-passed' });
    case 'evidence-lost':
      return refusal(
        `The evidence of ${id} is lost, so Citadel cannot tell what was reviewed. Merge ` +
          `${decision.branch} by hand, or: /discard ${id}`,
      );
    case 'no-change':
      return refusal(`The job of ${id} has no change to merge.`);
    case 'revised':
      return notMerged(`${id} was revised after its job ran`);
    case 'withdrawn':
      return notMerged(`${id} is ${spec.status} now`);
    case 'base-undone':
      return notMerged(`${some(decision.ids, 5)} must be done again before ${id}`);
    case 'off-limits':
      return notMerged(`it changes Citadel's built-in config. Merge ${decision.branch} by hand`);
    default:
      return noKeptWorkReply({ project, spec }, decision);
  }
};
