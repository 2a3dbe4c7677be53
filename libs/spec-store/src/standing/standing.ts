import { some } from '@citadel/plain-text';
import type { Evidence } from '../evidence/evidence';
import { canBeBuiltOn, isReadyToMerge, wasMerged, whyNotReady } from '../evidence/readiness';
import { lookupIn, shortestCycle, waitsFor } from '../rules/after';
import { specDigest } from '../rules/digest';
import type { Spec } from '../spec';
import { isUndoing, type JobRecord } from './jobs';
import { OPEN_PULL_STAGES, pullWords, stageOfPull, withDelivery } from './pull';
import { STAGES, type Need, type Stage, type Step } from './stages';

/** All that is stored about one spec. */
export interface SpecFacts {
  spec: Spec;
  /** The whole queue, for its `after`. */
  specs: readonly Spec[];
  job?: JobRecord;
  evidence?: Evidence;
  /**
   * By id, the jobs and evidence of the specs beneath it: see `readEvidenceBeneath`. Without it,
   * none of them has a result. What follows from a map is remembered, so never change one.
   */
  others?: ReadonlyMap<string, Pick<SpecFacts, 'job' | 'evidence'>>;
}

/** What a spec has to build on, in the specs that it comes after and that are not done. */
export type Foundation =
  /** `on` has those whose results it needs, lowest first. `isCurrent`: its own is built on them. */
  | { state: 'firm'; on: string[]; isCurrent: boolean }
  /** Work beneath it is under way, and needs nobody. */
  | { state: 'pending' }
  /** It waits for these, directly or through others, and they wait for the owner. */
  | { state: 'held'; by: string[] };

/** Where a spec stands, and what can be done next. */
export interface Standing {
  stage: Stage;
  title: string;
  /** One line on why the result that waits is not ready to merge, or on what a job waits for. */
  reason?: string;
  /** The likeliest first. */
  next: Step[];
  needs?: Need;
  /** The specs in its `after` that are not done. */
  waitsFor: string[];
  /** Work is kept that cannot be merged: the spec's text has changed, or it is no longer approved. */
  outdatedWork?: 'revised' | 'withdrawn';
}

/** The one rule behind a card, `/status` and the dashboard. */
export function standingOf(facts: SpecFacts): Standing {
  const { spec, specs, job, evidence } = facts;
  const open = waitsFor(spec, specs);
  const outdatedWork = job && whyOutdated(spec, job);
  const foundation = foundationOf(facts);
  const stage = stageOf(facts, foundation);
  const { title, needs, next } = STAGES[stage];
  const steps = next.filter((step) => step !== 'merge-anyway' || evidence?.commit);
  const possible = withDelivery(steps, job, evidence);
  if (outdatedWork) possible.push('discard');
  if (stage === 'doubtful' && evidence?.review?.outcome !== 'reviewed') possible.unshift('review');
  const reason = outdatedWork ? undefined : reasonFor(stage, facts, foundation);
  return { stage, title, reason, next: possible, needs, waitsFor: open, outdatedWork };
}

/** Whether a job has ended, with work that waits for the owner. */
export function hasResult<Job extends Pick<JobRecord, 'state'>>(
  job: Job | undefined,
): job is Job & { state: 'passed' | 'kept' } {
  return job?.state === 'passed' || job?.state === 'kept';
}

/** What an attempt's evidence says by itself, whatever has become of its spec and its branch. */
export function stageOfResult(evidence: Evidence): Stage {
  if (evidence.outcome !== 'passed') return evidence.outcome;
  return isReadyToMerge(evidence) ? 'ready' : 'doubtful';
}

/** Tells one result of a spec from the next, also where there is no commit. */
export const resultDigest = ({ startedAt, commit }: Evidence): string => commit ?? startedAt;

function reasonFor(stage: Stage, { job, evidence }: SpecFacts, foundation: Foundation) {
  if (foundation.state === 'held' && (stage === 'held' || stage === 'base-undone')) {
    return `It needs ${some(foundation.by, 5)} first.`;
  }
  if (!hasResult(job) || job.wait) return job?.wait?.reason;
  if (stage === 'base-changed') return 'The work beneath it is no longer what it was built on.';
  if (stage === 'conflict') return 'The branch has changed in the same places.';
  if (stage === 'fails-combined') return 'The checks fail with the branch as it has moved.';
  const doubt = evidence && whyNotReady(evidence);
  if (job.pull?.state !== 'open') return doubt;
  return [doubt, pullWords(job.pull, stage)].filter(Boolean).join(' ') || undefined;
}

function whyOutdated(spec: Spec, job: JobRecord): Standing['outdatedWork'] {
  if (!hasResult(job)) return undefined;
  const isHeldForMerge = spec.status === 'executing' && job.state === 'passed';
  if (spec.status !== 'approved' && !isHeldForMerge) return 'withdrawn';
  return job.work?.digest === specDigest(spec) ? undefined : 'revised';
}

function stageOf(facts: SpecFacts, foundation: Foundation): Stage {
  const { spec, job, evidence } = facts;
  if (!job || whyOutdated(spec, job)) return stageOfSpec(facts);
  if (job.state === 'queued' && foundation.state === 'held') return 'held';
  if (job.state !== 'passed' && job.state !== 'kept') return job.wait?.stage ?? job.state;
  if (job.wait) return job.wait.stage;
  // The attempt ended with no record of how.
  if (!evidence || evidence.outcome === 'running') return 'interrupted';
  if (evidence.outcome !== 'passed') return evidence.outcome;
  if (foundation.state === 'held') return 'base-undone';
  if (foundation.state === 'pending' || !foundation.isCurrent) return 'base-changed';
  const ofPull = stageOfPull(job, evidence);
  if (ofPull) return ofPull;
  if (job.obstacle) return job.obstacle === 'conflict' ? 'conflict' : 'fails-combined';
  return stageOfResult(evidence);
}

function stageOfSpec({ spec, evidence }: SpecFacts): Stage {
  const how = evidence?.revision === spec.revision ? evidence.ending?.how : undefined;
  const isMerge = how === 'merged' || how === 'merged-anyway';
  return how && spec.status === (isMerge ? 'done' : 'approved') ? how : spec.status;
}

/** What a spec's job can start on, or why it cannot yet. */
export function foundationOf(facts: SpecFacts): Foundation {
  const { spec, specs, job } = facts;
  const beneath = (id: string) => asFoundation(id, facts);
  // A result that it was only moved onto holds it up no longer than it is on its way to the branch.
  const also = (job?.alsoAfter ?? [])
    .filter((id) => !comesAfter(id, facts))
    .map(beneath)
    .filter(({ state }) => state !== 'held');
  const undoing = spec.after?.filter((id) => isUndoing(factsBeneath(facts, id)?.job)) ?? [];
  const all = [...[...waitsFor(spec, specs), ...undoing].map(beneath), ...also];

  const by = all.flatMap((one) => (one.state === 'held' ? one.by : []));
  if (by.length > 0) return { state: 'held', by: [...new Set(by)] };
  if (all.some(({ state }) => state === 'pending')) return { state: 'pending' };
  const on = [...new Set(all.flatMap((one) => (one.state === 'firm' ? one.on : [])))];
  return { state: 'firm', on, isCurrent: isBuiltOn(on, facts) };
}

/** Whether a spec's job comes to a result, or to its end, with no word from the owner. */
export function goesOnByItself(facts: SpecFacts, foundation = foundationOf(facts)): boolean {
  const { job } = facts;
  const stage = stageOf(facts, foundation);
  if (stage === 'base-changed') return job?.state === 'passed' && job.move !== 'stopped';
  return job !== undefined && !hasResult(job) && !['held', 'parked', 'reverting'].includes(stage);
}

/** The facts of a spec beneath the one that `facts` are about, if there is such a spec. */
export function factsBeneath({ specs, others }: SpecFacts, id: string): SpecFacts | undefined {
  const spec = lookupIn(specs)(id);
  return spec && { ...others?.get(spec.id), spec, specs, others };
}

/** The chosen specs and those whose unmerged results they need, each once and lowest first. */
export function withAllBeneath(chosen: readonly SpecFacts[]): SpecFacts[] {
  const all = chosen.flatMap((facts) => {
    const foundation = foundationOf(facts);
    const ids = foundation.state === 'firm' ? foundation.on : [];
    return [...ids.flatMap((id) => factsBeneath(facts, id) ?? []), facts];
  });
  return [...new Map(all.map((facts) => [facts.spec.id, facts])).values()];
}

/** Those of the chosen that are ready to merge, as is all that they stand on, and that too. */
export function readyToLand(chosen: readonly SpecFacts[]): SpecFacts[] {
  const all = withAllBeneath(chosen);
  const ready = new Set(
    all.filter((facts) => standingOf(facts).stage === 'ready').map(({ spec }) => spec.id),
  );
  return all.filter((facts) => withAllBeneath([facts]).every(({ spec }) => ready.has(spec.id)));
}

/** Whether the spec `id` needs the one that `facts` are about, as a revision can bring about. */
function comesAfter(id: string, facts: SpecFacts): boolean {
  const needs = (at: string) => {
    const other = factsBeneath(facts, at);
    return other ? [...waitsFor(other.spec, other.specs), ...(other.job?.alsoAfter ?? [])] : [];
  };
  return !!shortestCycle(facts.spec.id, (at) => (at === facts.spec.id ? [id] : needs(at)));
}

/** Without this, specs that share their foundations would be judged once for each path to them. */
const judged = new WeakMap<NonNullable<SpecFacts['others']>, Map<string, Foundation>>();

/** What the spec `id` offers to the one above it. */
function asFoundation(id: string, above: SpecFacts): Foundation {
  const held: Foundation = { state: 'held', by: [id] };
  const { others } = above;
  const facts = factsBeneath(above, id);
  if (isUndoing(facts?.job)) return { state: 'pending' };
  if (facts?.spec.status === 'done') return { state: 'firm', on: [], isCurrent: true };
  if (!facts || !others) return held;
  const [branch, wanted] = [facts.job?.branch, above.job?.branch];
  if (branch && wanted && branch !== wanted) return held;

  const known = judged.get(others) ?? new Map<string, Foundation>();
  judged.set(others, known);
  // `held` is the answer while it is being judged, which ends a cycle.
  if (!known.has(id)) known.set(id, held).set(id, offerOf(facts) ?? held);
  return known.get(id) ?? held;
}

/** `undefined` for a spec that itself waits for the owner. */
function offerOf(facts: SpecFacts): Foundation | undefined {
  const { spec, evidence } = facts;
  const own = foundationOf(facts);
  const stage = stageOf(facts, own);
  if (stage === 'held' || stage === 'base-undone') return own;
  const isAtRest = ['ready', 'doubtful', 'merging', ...OPEN_PULL_STAGES].includes(stage);
  if (own.state === 'firm' && isAtRest && evidence && canBeBuiltOn(evidence)) {
    return { ...own, on: [...own.on, spec.id] };
  }
  return goesOnByItself(facts, own) ? { state: 'pending' } : undefined;
}

/** Whether a result stands on all of `on` as they are now, and on nothing else that is unmerged. */
function isBuiltOn(on: string[], { evidence, others }: SpecFacts): boolean {
  if (!others) return true;
  const stacked = evidence?.base?.stack?.results ?? [];
  const [needed, had] = [new Set(on), new Set(stacked.map(({ specId }) => specId))];
  const stillHolds = stacked.every(({ specId, commit }) => {
    const now = others.get(specId)?.evidence;
    return now?.commit === commit && (needed.has(specId) || wasMerged(now));
  });
  return stillHolds && on.every((id) => had.has(id));
}
