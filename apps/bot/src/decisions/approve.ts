import { specDigest, type Spec } from '@citadel/spec-store';

export type Approval = { outcome: 'approve'; digest: string } | { outcome: 'not-a-draft' };

/**
 * Whether the owner has seen the spec's present text. `shown` is the digest on the card that they
 * answered. With no card they may have read it elsewhere, which does not count for a revised draft.
 */
export function isAsShown(spec: Spec, shown: string | undefined): boolean {
  if (shown !== undefined) return shown === specDigest(spec);
  return spec.status !== 'draft' || spec.revision === 1;
}

export function decideApproval(spec: Spec): Approval {
  return spec.status === 'draft'
    ? { outcome: 'approve', digest: specDigest(spec) }
    : { outcome: 'not-a-draft' };
}
