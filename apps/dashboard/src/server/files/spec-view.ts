import {
  specDigest,
  stageOfResult,
  standingOf,
  type Evidence,
  type JobRecord,
  type Spec,
} from '@citadel/spec-store';
import type { SpecView } from '../../api';

/** What the files say of a project. `jobs` is absent where no bot has published its queue. */
export interface ProjectFacts {
  specs: readonly Spec[];
  jobs?: readonly JobRecord[];
  botStopped: boolean;
}

export function specView(
  spec: Spec,
  stored: Evidence | undefined,
  project: ProjectFacts,
): SpecView {
  const { specs, jobs, botStopped } = project;
  const listed = jobs ? jobs.find(({ specId }) => specId === spec.id) : impliedJob(spec, stored);
  // A job that ran when the bot ended is at rest, and still holds its spec as one that passed does.
  const isCut = botStopped && listed?.state === 'running';
  const job = isCut ? ({ ...listed, state: 'passed' } as const) : listed;
  const isOpen = job && stored && !stored.ending;
  const evidence = isCut && isOpen ? ({ ...stored, outcome: 'interrupted' } as const) : stored;

  const standing = standingOf({ spec, specs, job, evidence });
  return {
    ...spec,
    standing,
    waitsFor: standing.needs,
    job: isOpen && !standing.outdatedWork ? evidence?.outcome : undefined,
    ready: standing.needs === 'merge' ? standing.stage === 'ready' : undefined,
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
