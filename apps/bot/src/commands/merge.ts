import { join } from 'node:path';
import { some } from '@citadel/plain-text';
import { withAllBeneath } from '@citadel/spec-store';
import { notMergedCard } from '../cards/delivery-cards';
import { leftOutAs, leftOutSection, mergeOfferCard } from '../cards/merge-cards';
import { standingText } from '../cards/rows';
import { keptButtons } from '../cards/step-buttons';
import { chooseForMerge, decideMerge, type MergeChoice } from '../decisions/merge';
import { goesUpstream } from '../decisions/pull';
import { BUILTIN_CONFIG_DIR } from '../home/home';
import type { Seen } from '../outbox/intent';
import { changesConfig } from '../projects/config-gate';
import type { Project } from '../projects/project';
import { paragraphs } from '../text/rich';
import { findSpec } from './find-spec';
import { factsOfResults, noKeptWorkReply } from './kept-work';
import { mergeAllOnForge, mergeOnForge } from './pull-request';
import { refusal, type Handler, type Reply, type Request, type Uses } from './request';

export const merge: Handler<'merge', 'jobs' | 'pulls'> = async (intent, request, parts) => {
  const { jobs } = parts;
  const { seen, anyway } = intent;
  if (intent.id.toLowerCase() === 'all') return mergeSeveral(parts, request);
  const { project, spec } = await findSpec(request, intent.id);
  const { id } = spec;
  const facts = await jobs.facts(project, spec);
  if (goesUpstream(facts)) return mergeOnForge(parts, { ...request, project }, facts, intent);
  const decision = decideMerge(facts, { seen, anyway, isOffLimits: offLimitsIn(project) });
  const all = withAllBeneath([facts]);
  const beneath = all.slice(0, -1).map((one) => one.spec.id);

  const notMerged = (why: string) => refusal(`Not merged: ${why}.`, ...keptButtons(project, facts));
  switch (decision.outcome) {
    case 'merge':
      if (all.some(({ job }) => job?.state === 'merging')) {
        return refusal(`What ${id} stands on is being merged. After that: /merge ${id}`);
      }
      if (beneath.length > 0 && anyway) {
        return refusal(`${id} stands on ${some(beneath, 5)}. First: /merge ${beneath.at(-1)}`);
      }
      if (beneath.length > 0) return mergeOfferCard(project, spec, all);
      jobs.merge(project, [{ specId: id, commit: decision.commit, anyway }], request.place);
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
    case 'base-changed':
      return notMerged(`the work beneath ${id} has changed, and it has yet to be moved over`);
    case 'off-limits':
      return notMerged(`it changes Citadel's built-in config. Merge ${decision.branch} by hand`);
    default:
      return noKeptWorkReply({ project, spec }, decision);
  }
};

export const mergeAll: Handler<'merge-all', 'jobs' | 'pulls'> = ({ results }, request, parts) =>
  mergeSeveral(parts, request, results);

/** Lands the results that a card has shown or, with no card, all that are ready. */
async function mergeSeveral(
  parts: Uses<'jobs' | 'pulls'>,
  request: Request,
  shown?: Seen[],
): Promise<Reply | undefined> {
  const { project, place } = request;
  const { all, seen } = await factsOfResults(parts.jobs, project, shown);
  const onForge = mergeAllOnForge(parts, request, all.filter(goesUpstream), seen);
  const local = all.filter((facts) => !goesUpstream(facts));
  const choice = chooseForMerge(local, { seen, isOffLimits: offLimitsIn(project) });
  const leftOut = [
    ...choice.leftOut.map((one) => leftOutAs(one.facts.spec, whyLeftOut(one))),
    ...onForge.leftOut,
  ];
  if (choice.merge.length === 0) {
    const text = paragraphs(
      onForge.text || 'No result is ready to merge.',
      leftOutSection(leftOut),
    );
    return { text, refused: !onForge.text };
  }
  parts.jobs.merge(project, choice.merge, place, leftOut);
  return onForge.text ? { text: onForge.text } : undefined;
}

function whyLeftOut({ facts, why }: MergeChoice['leftOut'][number]): string {
  switch (why.outcome) {
    case 'stands-on':
      return `It stands on ${some(why.ids, 5)}.`;
    case 'work-changed':
      return 'Its work has changed since that card.';
    case 'off-limits':
      return "It changes Citadel's built-in config.";
    default:
      return standingText(facts);
  }
}

/** The built-in config lies beneath every project's, where no gate holds a change back. */
const offLimitsIn = (project: Project) => (path: string) =>
  changesConfig(BUILTIN_CONFIG_DIR, join(project.dir, path));
