export type { Conclusion } from './attempt/conclusion';
export { isDecided } from './attempt/last-result';
export { reportJob } from './attempt/report';
export {
  captureJob,
  type CutShort,
  type JobResult,
  runJob,
  withdrawFollowUp,
} from './attempt/run-job';
export { checkCommit, type CheckMachine } from './checks/check-commit';
export { missingTool } from './checks/cause';
export type { CommandRun } from './checks/commands';
export { excerpt } from './checks/excerpt';
export type { Report, TestResult } from './checks/reports';
export { type TrialOptions, type TrialRun, tryChecks } from './checks/try-checks';
export { inferChecks, type Commands } from './checks/infer';
export type { Obstacle } from './delivery/add-commit';
export type { MergeRequest } from './delivery/deliverable';
export { discardJob } from './delivery/discard';
export { type JobToMerge, mergeJob, mergeJobs, type MergeResult } from './delivery/merge';
export { pushJob, type PushRequest, type PushResult } from './delivery/push';
export { pushRevert, recordRevert, type RevertRequest } from './delivery/revert';
export {
  type Arrival,
  conflictsBetween,
  findArrival,
  type OthersCommit,
  othersCommits,
  recordArrival,
} from './delivery/upstream';
export { undoMerge, type UndoOrder, type UndoResult } from './delivery/undo';
export { type Failure, JobError, type JobErrorCode } from './error';
export type { Byproducts } from './git/byproducts';
export { type Diff, uncommittedDiff } from './git/diff';
export { recentHistory } from './git/history';
export {
  currentBranch,
  holdsCommit,
  type Inspection,
  inspectRepository,
  isInRepository,
} from './git/inspect';
export { jobBranch } from './git/job-branch';
export { commitsBehind, fetchBranches, type Upstream, upstreamOf } from './git/remote';
export { gitTooOld, isOlder } from './git/version';
export type { CheckReport, CheckRequest, ProofReport, ProofRequest } from './order/check-request';
export { createOrder, newJobName, type OrderOptions } from './order/create-order';
export type { CheckCall, CheckHost, Host, JobEvent, JobHost } from './order/host';
export type { Decision, JobOrder, JobWorker, PreviewSetting } from './order/order';
export { type Clash, type Stacking, stackResults } from './order/stack';
export { findBrowser, NO_BROWSER } from './preview/find-browser';
export { prove, type ProveOptions, type ProveResult } from './proof/prove';
export { proveCommit, type ProofMachine } from './proof/prove-commit';
export { commitMessage } from './record/describe';
export { Depot, type DepotMachine } from './remote/depot';
export { type Holdings, packCheck, type Packed, type Parcel } from './remote/parcel';
export type { Restored } from './snapshot/restore';
export { Snapshots } from './snapshot/snapshots';
export type { Loss } from './snapshot/store';
export { trimCaches } from './installs/trim-caches';
