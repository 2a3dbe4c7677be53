import {
  lookupIn,
  specDigest,
  stageOfResult,
  standingOf,
  waitsForOwner,
  type Evidence,
  type JobRecord,
  type Spec,
  type SpecFacts,
} from '@citadel/spec-store';
import type { SpecView } from '../../api';

/** What the files say of a project. `jobs` is absent where no bot has published its queue. */
export interface ProjectFacts {
  specs: readonly Spec[];
  jobs?: readonly JobRecord[];
  botStopped: boolean;
}

/** By id, the job and the evidence of each spec. */
export type Work = NonNullable<SpecFacts['others']>;

/** The job and evidence of each spec as they are to be shown, given its stored evidence by id. */
export function workOn(
  stored: ReadonlyMap<string, Evidence | undefined>,
  project: ProjectFacts,
): Work {
  const { specs, jobs, botStopped } = project;
  const byId = new Map(jobs?.map((job) => [job.specId, job]));
  return new Map(
    specs.map((spec) => {
      const evidence = stored.get(spec.id);
      const job = jobs ? byId.get(spec.id) : impliedJob(spec, evidence);
      if (!botStopped || job?.state !== 'running') return [spec.id, { job, evidence }];
      // A job that ran when the bot ended is at rest, and still holds its spec as one that passed does.
      const cut =
        evidence && !evidence.ending
          ? ({
              ...evidence,
              outcome: 'interrupted',
              reason: 'The bot ended while it ran.',
            } as const)
          : evidence;
      return [spec.id, { job: { ...job, state: 'passed' }, evidence: cut }];
    }),
  );
}

export function specView(spec: Spec, specs: readonly Spec[], others: Work): SpecView {
  const { job, evidence } = others.get(spec.id) ?? {};
  const isOpen = job && evidence && !evidence.ending;
  const standing = standingOf({ spec, specs, job, evidence, others });
  const after = [...(spec.after ?? []), ...(job?.alsoAfter ?? [])];
  return {
    ...spec,
    standing,
    isWaiting: waitsForOwner(standing),
    waitsFor: standing.needs,
    job: isOpen && !standing.outdatedWork ? evidence.outcome : undefined,
    ready: standing.needs === 'merge' ? standing.stage === 'ready' : undefined,
    buildsOn: [...new Set(after.map((id) => lookupIn(specs)(id)?.id ?? id))],
    plan: job?.plan,
    pull: job?.pull,
  };
}

/** The stage that a spec's latest job came to. */
export const stageOfJob = (evidence: Evidence) => evidence.ending?.how ?? stageOfResult(evidence);

/** A program that runs jobs with no queue leaves only their evidence. */
function impliedJob(spec: Spec, evidence: Evidence | undefined): JobRecord | undefined {
  const isOpen = spec.status === 'approved' || spec.status === 'executing';
  if (!isOpen || !evidence || evidence.ending) return undefined;
  const { outcome, revision } = evidence;
  const state = outcome === 'running' || outcome === 'passed' ? outcome : 'kept';
  return { specId: spec.id, state, work: { digest: specDigest({ ...spec, revision }) } };
}
