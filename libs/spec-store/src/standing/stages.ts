/**
 * Something that the owner can do with a spec. `catch-up` has the developer take in the branch,
 * `review` repeats a review that came to no verdict, and `push` opens or updates a pull request.
 */
export type Step =
  | 'approve'
  | 'revise'
  | 'reject'
  | 'run'
  | 'stop'
  | 'answer'
  | 'merge'
  | 'merge-anyway'
  | 'push'
  | 'request-changes'
  | 'catch-up'
  | 'review'
  | 'discard'
  | 'undo';

/** What the owner has to do before a spec can move on. */
export type Need = 'approve' | 'merge' | 'resume' | 'answer';

interface Row {
  title: string;
  /** The likeliest first. */
  next: readonly Step[];
  needs?: Need;
}

const RUNNABLE = { next: ['run', 'revise', 'reject'] } as const;
const PASSED = { next: ['merge', 'request-changes', 'discard'], needs: 'merge' } as const;
const REFUSED = {
  next: ['catch-up', 'merge', 'request-changes', 'discard'],
  needs: 'merge',
} as const;
const OR_NOT = ['request-changes', 'discard'] as const;
const UNFINISHED = { next: ['run', 'request-changes', 'discard'], needs: 'resume' } as const;

const ROWS = {
  // With no job.
  draft: { title: 'Needs approval', next: ['approve', 'revise', 'reject'], needs: 'approve' },
  rejected: { title: 'Rejected', next: ['revise'] },
  approved: { title: 'Approved', ...RUNNABLE },
  discarded: { title: 'Discarded', ...RUNNABLE },
  undone: { title: 'Undone', ...RUNNABLE },
  executing: { title: 'Executing', next: [] },
  done: { title: 'Done', next: [] },
  merged: { title: 'Merged', next: ['undo'] },
  'merged-anyway': { title: 'Merged anyway', next: ['undo'] },

  // With a job that needs nobody.
  queued: { title: 'Queued', next: ['stop'] },
  running: { title: 'Running', next: ['stop'] },
  paused: { title: 'Paused', next: ['stop'] },
  merging: { title: 'Being merged', next: ['stop'] },
  undoing: { title: 'Being undone', next: [] },
  reverting: { title: 'Being undone by a pull request', next: [] },
  discarding: { title: 'Being discarded', next: [] },

  // With a job that starts once the owner has seen to a spec in its `after`.
  held: { title: 'Held up', next: ['stop'] },

  // With a job that goes on once its question is answered.
  parked: {
    title: 'Waits for your answer',
    next: ['answer', 'request-changes', 'discard'],
    needs: 'answer',
  },

  // With work that passed.
  ready: { title: 'Ready to merge', ...PASSED },
  doubtful: { title: 'Look before you merge', ...PASSED },
  conflict: { title: 'Conflicts with its branch', ...REFUSED },
  'fails-combined': {
    title: 'Fails with its branch',
    ...REFUSED,
    next: [...REFUSED.next, 'merge-anyway'],
  },
  'base-changed': { title: 'To be moved over', next: ['run', 'request-changes', 'discard'] },
  'base-undone': { title: 'Waits for the work beneath it', next: ['request-changes', 'discard'] },

  // With work that passed, and a pull request.
  'pull-open': { title: 'Pull request open', ...PASSED },
  'pull-behind': { title: 'New work for its pull request', ...PASSED, next: ['push', ...OR_NOT] },
  'pull-changed': {
    title: 'Others pushed to it',
    ...PASSED,
    next: ['catch-up', 'merge-anyway', ...OR_NOT],
  },
  'pull-conflict': { title: 'Conflicts with its base', ...PASSED, next: ['catch-up', ...OR_NOT] },
  'ci-failed': {
    title: 'CI failed',
    ...PASSED,
    next: ['request-changes', 'merge-anyway', 'discard'],
  },
  'pull-merged': { title: 'Merged into the work beneath it', next: ['discard'] },
  'pull-closed': { title: 'Pull request closed', next: ['push', ...OR_NOT] },

  // With work that did not.
  'checks-failed': {
    title: 'Checks failed',
    ...UNFINISHED,
    next: [...UNFINISHED.next, 'merge-anyway'],
  },
  'no-changes': { title: 'Nothing changed', ...UNFINISHED },
  blocked: { title: 'Blocked', ...UNFINISHED },
  failed: { title: 'Failed', ...UNFINISHED },
  'max-turns': { title: 'Paused at its turn limit', ...UNFINISHED },
  stopped: { title: 'Stopped', ...UNFINISHED },
  interrupted: { title: 'Interrupted', ...UNFINISHED },
} as const;

/** Where a spec stands, once its job is taken into account. */
export type Stage = keyof typeof ROWS;

/** What each stage is called, and what can be done in it. */
export const STAGES: Readonly<Record<Stage, Row>> = ROWS;
