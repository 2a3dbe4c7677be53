import { sections, some } from '@citadel/plain-text';
import type { Evidence, OwnerCommit, Spec } from '@citadel/spec-store';

/** The message of a result's commit. It is not redacted. */
export function commitMessage(
  spec: Spec,
  { summary, ownerCommits = [] }: Pick<Evidence, 'summary' | 'ownerCommits'>,
  ...trailers: string[]
): string {
  const added = ownerCommits.map(({ subject }) => `- ${subject}`);
  return sections(
    spec.title.replace(/\s+/g, ' '),
    summary,
    added.length > 0 && ["With these commits from the job's branch:", ...added].join('\n'),
    [`Spec: ${spec.id}`, ...trailers].join('\n'),
  );
}

export const holdsSecret = (files: string[]) => `The result holds a secret, in ${some(files, 8)}.`;

/** The owner's commits that a result holds, once `added` are in it too. */
export function withOwnerCommits(
  { ownerCommits = [] }: Evidence,
  added: OwnerCommit[],
): OwnerCommit[] {
  return [...new Map([...ownerCommits, ...added].map((one) => [one.commit, one])).values()];
}
