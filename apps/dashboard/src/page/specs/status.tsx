import type { SpecStatus } from '@citadel/spec-store';
import { Circle, CircleCheck, CircleDashed, CircleX, Contrast } from 'lucide-react';
import type { SpecView } from '../../api';
import { useQuestion } from '../data/stream';
import { Mark } from '../text/mark';
import { tagOf } from './standing';

type Shown = Pick<SpecView, 'id' | 'status' | 'standing'>;

/** In the order of the board. */
export const STATUSES = {
  draft: { name: 'Draft', Icon: CircleDashed },
  approved: { name: 'Approved', Icon: Circle },
  executing: { name: 'Executing', Icon: Contrast },
  done: { name: 'Done', Icon: CircleCheck },
  rejected: { name: 'Rejected', Icon: CircleX },
} satisfies Record<SpecStatus, unknown>;

export function StatusIcon({ status }: { status: SpecStatus }) {
  const { Icon } = STATUSES[status];
  return <Icon className={`status-icon ${status}`} />;
}

/** The mark of a verdict's tone, or where there is no verdict, the icon of the status. */
export function StandingIcon({ status, tone }: { status: SpecStatus; tone?: string }) {
  const isVerdict = tone === 'good' || tone === 'warn' || tone === 'bad';
  return isVerdict && status !== 'draft' ? <Mark tone={tone} /> : <StatusIcon status={status} />;
}

/** What a spec's status leaves unsaid. A job's open question comes before its standing. */
export function useStandingTag(project: string, spec: Shown) {
  return useQuestion(project, spec.id) ? { tone: 'warn', text: 'Waiting for you' } : tagOf(spec);
}

export function Standing({ project, spec }: { project: string; spec: Shown }) {
  const tag = useStandingTag(project, spec);
  // Beside the word “Draft”, it goes without saying.
  if (!tag || spec.status === 'draft') return null;
  return <span className={`tag ${tag.tone}`}>{tag.text}</span>;
}
