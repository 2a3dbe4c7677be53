import type { PullRecord, SpecFacts } from '@citadel/spec-store';

/** What the bot keeps of a job's pull request. */
export interface Pull extends PullRecord {
  remote: string;
  branch: string;
  /** The commit on its branch that has exactly the files of `result`. */
  pushed: string;
  /** What Citadel last said of it. Only a part that changes is sent again, so others' edits stay. */
  sent: { title: string; bodyDigest: string; base: string; draft: boolean };
  /** The ids of the comments that the owner has been shown. */
  shown: string[];
  /** The commit whose red CI has gone to the developer or the owner. */
  judged?: string;
  /** A result that is pushed only on the owner's word. */
  held?: string;
  /** The base branch's commit up to which the change has not shown up. Only a forge knows without. */
  searched: string;
  /** Absent if it was merged into the pull request beneath it. */
  mergeCommit?: string;
}

/** The owner's word, stored until it is carried out or refused. */
export type PullWish =
  /** With no `commit`, the result as it has been moved onto its base since. */
  | { does: 'push'; commit?: string }
  /** It also holds once `head` has only been moved, which adds no round of the developer's. */
  | {
      does: 'merge';
      head: string;
      rounds: number;
      hasCi: boolean;
      anyway?: boolean;
      /** Set once it has had to wait: for those beneath it, or for CI. */
      isWaiting?: boolean;
    }
  /** `name` is for the new branch. */
  | { does: 'revert'; name: string };

/** The part of a job that belongs to those who follow its pull request, and that no task writes. */
export interface Following {
  pull?: Pull;
  wish?: PullWish;
}

export function pullRecordOf(pull: Pull): PullRecord {
  const { state, url, number, draft, result, head, ci, mends, trouble } = pull;
  const { hasOthersCommits, hasConflict } = pull;
  return {
    state,
    url,
    number,
    draft,
    result,
    head,
    hasOthersCommits,
    hasConflict,
    ci,
    mends,
    trouble,
  };
}

/** A plan's specs share their issue, and only the last closes it. `ahead` are merged just before it. */
export function closesIssue(
  { spec, specs }: Pick<SpecFacts, 'spec' | 'specs'>,
  ahead: string[] = [],
): boolean {
  return specs
    .filter(({ id, issue }) => issue === spec.issue && id !== spec.id && !ahead.includes(id))
    .every(({ status }) => status === 'done' || status === 'rejected');
}

/** Whether a result is stacked on one that has since been merged on a remote, perhaps by a squash. */
export function standsOnMerged({ evidence, others }: SpecFacts): boolean {
  return (evidence?.base?.stack?.results ?? []).some(({ specId }) => {
    const ending = others?.get(specId)?.evidence?.ending;
    return ending && 'upstream' in ending;
  });
}
