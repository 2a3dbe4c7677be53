import { visible } from '@citadel/plain-text';
import type { PullRecord } from '@citadel/spec-store';
import { GitPullRequest } from 'lucide-react';
import type { ReactNode } from 'react';
import type { SpecView } from '../../api';

const CI_TAGS = {
  none: undefined,
  pending: { tone: 'busy', text: 'CI running' },
  passed: { tone: 'good', text: 'CI passed' },
  failed: { tone: 'bad', text: 'CI failed' },
};

/** A link to another site. A remote that is a folder, or is reached by SSH, stays text. */
export function WebLink({ url, children }: { url: string; children: ReactNode }) {
  if (!/^https?:\/\//i.test(url)) return <span>{children}</span>;
  return (
    <a className="web-link" href={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}

function Ci({ pull }: { pull?: PullRecord }) {
  const tag = pull?.state === 'open' && CI_TAGS[pull.ci];
  return tag && <span className={tag.tone}>{tag.text}</span>;
}

type Shown = Pick<SpecView, 'pull' | 'standing'>;

/** A spec's pull request, or else the address at which it was `merged`. */
export function PullLink({ spec: { pull, standing }, merged }: { spec: Shown; merged?: string }) {
  const url = pull?.url ?? merged;
  if (!url) return null;
  const place = `${pull ? 'Pushed to' : 'Merged in'} ${visible(url)}`;
  // In these stages the standing itself tells of CI.
  const isTold = standing.stage === 'pull-open' || standing.stage === 'ci-failed';
  return (
    <p className="pull">
      <GitPullRequest />
      <WebLink url={url}>{pull?.number ? `Pull request #${pull.number}` : place}</WebLink>
      {!isTold && <Ci pull={pull} />}
    </p>
  );
}

/** The same in short, for a place that is a link itself. */
export function PullMark({ spec: { pull, standing } }: { spec: Shown }) {
  if (pull?.number === undefined) return null;
  return (
    <span className="pull">
      <GitPullRequest /> #{pull.number} {standing.stage !== 'ci-failed' && <Ci pull={pull} />}
    </span>
  );
}
