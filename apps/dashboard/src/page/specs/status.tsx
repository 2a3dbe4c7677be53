import type { SpecStatus } from '@citadel/spec-store';
import { Circle, CircleCheck, CircleDashed, CircleX, Contrast } from 'lucide-react';
import type { SpecView } from '../../api';
import { useIsAsking } from '../data/stream';
import { tagOf } from './standing';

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

export function Standing({ project, spec }: { project: string; spec: SpecView }) {
  const isAsking = useIsAsking(project, spec.id);
  const { tone, text } = isAsking ? { tone: 'warn', text: 'Waiting for you' } : (tagOf(spec) ?? {});
  // Beside the word “Draft”, it goes without saying.
  if (!tone || spec.status === 'draft') return null;
  return <span className={`tag ${tone}`}>{text}</span>;
}
