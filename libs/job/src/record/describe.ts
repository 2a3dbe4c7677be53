import { oneLine, sections, some } from '@citadel/plain-text';
import { accountOf, type Evidence, type OwnerCommit, type Spec } from '@citadel/spec-store';

/** The message of a result's commit. It is not redacted. */
export function commitMessage(
  spec: Spec,
  evidence: Pick<Evidence, 'summary' | 'rounds' | 'commit' | 'amendments' | 'ownerCommits'>,
  ...trailers: string[]
): string {
  const { amendments = [], ownerCommits = [] } = evidence;
  // What follows a request's first line may be attached or forwarded, and is not for the history.
  // Nor is a line that only leads up to that.
  const asked = amendments
    .map((text) => text.replace(/\n[^]*/, '').trim())
    .filter((line) => !line.endsWith(':'))
    .map((line) => `- ${oneLine(line, 200)}`);
  const added = ownerCommits.map(({ subject }) => `- ${subject}`);
  return sections(
    spec.title.replace(/\s+/g, ' '),
    accountOf(evidence),
    asked.length > 0 && ['Asked for after the spec was approved:', ...asked].join('\n'),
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
