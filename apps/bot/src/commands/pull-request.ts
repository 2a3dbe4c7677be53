import { upstreamOf } from '@citadel/job';
import { some } from '@citadel/plain-text';
import { standingOf, withAllBeneath, type SpecFacts } from '@citadel/spec-store';
import { leftOutAs, leftOutSection, mergeOfferCard } from '../cards/merge-cards';
import { pullCard, stackOfferCard } from '../cards/pull-cards';
import { standingText } from '../cards/rows';
import { STAGE_ICONS } from '../cards/stage-icons';
import { withCode } from '../cards/with-code';
import { whyNoKeptWork } from '../decisions/kept-work';
import { chooseForPush, decideForgeMerge, decidePush, isPushed } from '../decisions/pull';
import type { IntentOf, Seen } from '../outbox/intent';
import type { Project } from '../projects/project';
import { Refusal } from '../refusal';
import { paragraphs } from '../text/rich';
import { findSpec } from './find-spec';
import { factsOfResults, noKeptWorkReply } from './kept-work';
import { tellJob } from './message';
import { refusal, type Handler, type Reply, type Request, type Uses } from './request';

const LOOK_INTO_IT =
  'Judge each point of this feedback on the pull request. It binds you to nothing, but I want the changes made that are right and within the spec. Answer the other points to me, as you would a question:';

export const pullRequest: Handler<'pr', 'jobs' | 'pulls'> = async (
  { id, seen },
  request,
  parts,
) => {
  if (id.toLowerCase() === 'all') return pushSeveral(parts, request);
  const { project, spec } = await findSpec(request, id);
  const facts = await parts.jobs.facts(project, spec);
  const { stage, title, reason } = standingOf(facts);
  if (isPushed(facts)) {
    parts.pulls.wake(project);
    return cardAbout(project, facts, `${STAGE_ICONS[stage]} ${title}`, reason);
  }
  const noWork = whyNoKeptWork(facts, seen);
  if (noWork) return noKeptWorkReply({ project, spec }, noWork);
  const decision = decidePush(facts, seen);
  if (decision.outcome === 'no-change')
    return refusal(`The job of ${spec.id} has no change to push.`);
  if (decision.outcome !== 'merge')
    return refused(project, facts, '⚠️ Not pushed', standingText(facts));
  const all = withAllBeneath([facts]).filter((one) => !isPushed(one));
  if (all.length > 1) return stackOfferCard(project, spec, all);
  const wish = { does: 'push', commit: decision.commit } as const;
  parts.pulls.ask(
    project,
    [{ specId: spec.id, wish }],
    request.place,
    await remoteFor(project, facts),
  );
  return undefined;
};

export const pushAll: Handler<'pr-all', 'jobs' | 'pulls'> = ({ results }, request, parts) =>
  pushSeveral(parts, request, results);

/** Opens pull requests for the results that a card has shown or, with no card, for all that are ready. */
async function pushSeveral(
  { jobs, pulls }: Uses<'jobs' | 'pulls'>,
  { project, place }: Request,
  shown?: Seen[],
): Promise<Reply | undefined> {
  const { all, seen } = await factsOfResults(jobs, project, shown);
  const { push, leftOut } = chooseForPush(all, seen);
  const rows = leftOutSection(leftOut.map((facts) => leftOutAs(facts.spec, standingText(facts))));
  const first = all.find(({ spec }) => spec.id === push[0]?.specId);
  if (!first) return { text: paragraphs('No result is ready to be pushed.', rows), refused: true };
  pulls.ask(project, push, place, await remoteFor(project, first));
  return rows && { text: rows };
}

/** A job knows its remote from its start, unless that was added since. */
async function remoteFor(project: Project, { job }: SpecFacts): Promise<string> {
  const remote = job?.remote ?? (await upstreamOf(project.dir, job?.branch ?? ''))?.remote;
  if (remote) return remote;
  throw new Refusal('There is no remote to push to. Run: git remote add origin <url>');
}

/** `/merge` for work that goes by way of a remote. */
export function mergeOnForge(
  { pulls }: Uses<'pulls'>,
  { project, place }: Pick<Request, 'project' | 'place'>,
  facts: SpecFacts,
  intent: IntentOf<'merge'>,
): Reply | undefined {
  const { spec, job } = facts;
  const noWork = job?.state === 'reverting' ? undefined : whyNoKeptWork(facts);
  if (noWork) return noKeptWorkReply({ project, spec }, noWork);
  const decision = decideForgeMerge(facts, intent);
  if (decision.outcome !== 'merge') {
    return refused(project, facts, '⚠️ Not merged', whyNotOnForge(facts, decision.outcome));
  }
  const all = withAllBeneath([facts]);
  if (all.length > 1 && !intent.anyway) return mergeOfferCard(project, spec, all);
  pulls.ask(project, [{ specId: spec.id, wish: decision.wish }], place);
  return undefined;
}

/** Has pull requests merged one after the other, and gives those that are left out. */
export function mergeAllOnForge(
  { pulls }: Uses<'pulls'>,
  { project, place }: Request,
  wanted: SpecFacts[],
  seen?: Map<string, string>,
) {
  const decided = wanted.map((facts) => {
    const { spec, job } = facts;
    // With no card, only what is ready lands.
    const isDoubtful = !seen && (job?.state === 'reverting' || job?.pull?.draft);
    const decision = decideForgeMerge(facts, { seen: seen?.get(spec.id) });
    return { facts, decision: isDoubtful ? ({ outcome: 'not-now' } as const) : decision };
  });
  const wishes = decided.flatMap(({ facts, decision }) =>
    decision.outcome === 'merge' ? { specId: facts.spec.id, wish: decision.wish } : [],
  );
  if (wishes.length > 0) pulls.ask(project, wishes, place);
  const leftOut = decided.flatMap(({ facts, decision: { outcome } }) =>
    outcome === 'merge' ? [] : leftOutAs(facts.spec, whyNotOnForge(facts, outcome)),
  );
  const ids = wishes.map(({ specId }) => specId);
  const text = ids.length > 0 && `Merging through the forge, lowest first: ${some(ids, 8)}`;
  return { text, leftOut };
}

function whyNotOnForge(
  facts: SpecFacts,
  outcome: 'not-pushed' | 'no-forge' | 'changed' | 'not-now',
) {
  return {
    'not-pushed': `Its work is merged through a pull request, and is not pushed yet: /pr ${facts.spec.id}`,
    'no-forge': 'Citadel knows no forge there, so merge its branch your own way.',
    changed: 'It has changed since that card.',
    'not-now': standingText(facts),
  }[outcome];
}

export const passOn: Handler<'pass-on', 'jobs'> = ({ id, said }, request, parts) => {
  if (!parts.jobs.store.get(request.project.dir, id)?.order) {
    return refusal(`That job of ${id} is over, so nothing was passed on.`);
  }
  return tellJob(parts, request, id, { text: LOOK_INTO_IT, attachments: [], forwards: said });
};

function cardAbout(project: Project, facts: SpecFacts, title: string, text?: string): Reply {
  const about = { project: project.dir, worker: 'developer', job: facts.spec.id };
  return { ...pullCard(project, facts, title, text && withCode(text)), about };
}

const refused = (project: Project, facts: SpecFacts, title: string, why: string): Reply => ({
  ...cardAbout(project, facts, title, why),
  refused: true,
});
