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

export type PlanApproval =
  /** `approve` has the drafts. `closed` has those that were rejected, or are gone. */
  { outcome: 'approve'; approve: Spec[]; closed: string[] } | { outcome: 'revised'; ids: string[] };

/** A plan is approved only if each of its specs still has the text that its card was drawn for. */
export function decidePlanApproval(
  specs: readonly Spec[],
  shown: readonly { id: string; seen: string }[],
): PlanApproval {
  const byId = new Map(specs.map((spec) => [spec.id, spec]));
  const all = shown.map(({ id, seen }) => ({ id, seen, spec: byId.get(id) }));
  const revised = all.filter(({ spec, seen }) => spec && !isAsShown(spec, seen));
  if (revised.length > 0) return { outcome: 'revised', ids: revised.map(({ id }) => id) };
  return {
    outcome: 'approve',
    approve: all.flatMap(({ spec }) => (spec?.status === 'draft' ? spec : [])),
    closed: all.filter(({ spec }) => !spec || spec.status === 'rejected').map(({ id }) => id),
  };
}
