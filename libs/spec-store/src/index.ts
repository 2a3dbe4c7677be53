export { SPEC_FORMAT } from './blocks/format';
export { parseSpecBlocks, type Segment } from './blocks/parse';
export type { SpecChange } from './changes/diff';
export { SpecStoreError, type SpecStoreErrorCode } from './error';
export * from './evidence';
export { LIMITS } from './limits';
export { byApproval, findCycle, inBuildOrder, lookupIn, waitsFor } from './rules/after';
export { specDigest } from './rules/digest';
export type { Move } from './rules/decide';
export type { DraftOptions, TransitionOptions } from './rules/options';
export { faultInPlan, type Proposal } from './rules/plan';
export { canTransition, TRANSITIONS } from './rules/transitions';
export { proofKindOf, SPEC_STATUSES, type Spec, type SpecContent, type SpecStatus } from './spec';
export { readEvidenceBeneath } from './standing/beneath';
export {
  readJobs,
  writeJobs,
  writePauses,
  type PauseRecord,
  type JobRecord,
  type JobState,
  type JobWait,
  type PullRecord,
  type RunnersRecord,
} from './standing/jobs';
export { whyEvidenceIsPast } from './standing/past';
export { STAGES, type Need, type Stage, type Step } from './standing/stages';
export * from './standing/standing';
export { waitsForOwner } from './standing/waiting';
export { openSpecStore, type SpecStore, type SpecStoreOptions } from './store';
export { SPEC_CONTENT_SCHEMA, SPEC_QUEUE_SCHEMA } from './validation/schema';
