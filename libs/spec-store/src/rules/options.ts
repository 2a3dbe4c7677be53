import type { SpecStatus } from '../spec';

/** The options of `create` and `revise`. */
export interface DraftOptions {
  /** Who wrote it. Stored as `author` and `changedBy`. */
  by?: string;
  /** The thread in which it was written. Stored as `consultantThread`. */
  thread?: string;
  /** The link of the issue that it comes from. A revision keeps the old one, unless this is `null`. */
  issue?: string | null;
  /** Makes the call safe to repeat: a key that the file knows returns its spec, unchanged. */
  key?: string;
  /** Overrides the store's cap on drafts for this call. */
  maxDrafts?: number;
}

/** The options of `transition`. The guards are checked under the lock. */
export interface TransitionOptions {
  /** Who moves it. Stored as `changedBy`. */
  by: string;
  /** Why. A move without a reason clears the previous one. */
  reason?: string;
  /** Guard: fails as `stale` unless the spec has this status. */
  from?: SpecStatus;
  /** Guard: fails as `stale` unless this is the spec's `specDigest`. */
  digest?: string;
}
