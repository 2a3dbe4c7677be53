import type { JobState, Spec, SpecStatus } from '@citadel/spec-store';

/** The name under which the bot moves a spec for a job. */
export const BY_BOT = 'citadel';

/** Whether a spec is executing because the bot made it so, and no other program. */
export const isClaimedByBot = (spec: Spec): boolean =>
  spec.status === 'executing' && spec.changedBy === BY_BOT;

/** A job has no row before its order, nor once its work is merged or discarded. */
export type State = JobState | 'none';

interface Row {
  /** The states that it may move to. */
  to: readonly State[];
  /** The step that is under way, and that a restart takes up again. */
  step?: 'work' | 'merge' | 'undo' | 'discard';
  /** The status in which the job holds its spec. Where there is none, the spec stays as it was. */
  spec?: SpecStatus;
}

/** A job's life. The job store makes no move that is not listed here. */
// prettier-ignore
export const STATES: Record<State, Row> = {
  none:       { to: ['queued', 'undoing', 'reverting'] },
  queued:     { to: ['running', 'passed', 'kept', 'none'] },
  running:    { to: ['passed', 'kept', 'queued', 'none'],          spec: 'executing', step: 'work' },
  passed:     { to: ['queued', 'kept', 'merging', 'discarding', 'undoing'],   spec: 'executing' },
  kept:       { to: ['queued', 'passed', 'merging', 'discarding', 'undoing'], spec: 'approved' },
  merging:    { to: ['passed', 'kept', 'none'],                    spec: 'executing', step: 'merge' },
  undoing:    { to: ['none'],                                      spec: 'done',      step: 'undo' },
  reverting:  { to: ['none'],                                      spec: 'done' },
  discarding: { to: ['kept', 'none'],                                                 step: 'discard' },
};
