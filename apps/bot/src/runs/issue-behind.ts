import type { SpecContent } from '@citadel/spec-store';
import type { QueuedRun } from './store';

type Problem = Pick<SpecContent, 'problem'>;
type Revised = Problem & { issue?: string };

/**
 * The issue that a spec comes from: the one that it names, or else the only one in the message that
 * it answers. Only what the owner sent counts, so no text can have another issue closed.
 */
export function issueBehind(
  run: Pick<QueuedRun, 'id' | 'answer'>,
  spec: Problem,
  before?: Revised,
): string | null {
  const sent = run.answer?.issues ?? [];
  const names = ({ problem }: Problem, url: string) =>
    problem
      .split(url)
      .slice(1)
      .some((after) => !/^\d/.test(after));
  const named = sent.findLast(({ url }) => names(spec, url));
  if (named) return named.url;
  // A revision that takes the link out lets go of the issue.
  if (before?.issue)
    return names(before, before.issue) && !names(spec, before.issue) ? null : before.issue;
  const [only, another] = sent.filter((one) => one.runId === run.id);
  return only && !another ? only.url : null;
}
