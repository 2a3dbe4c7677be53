import { LIMITS } from '../limits';
import { contentOf, type Spec, type SpecContent, type SpecStatus } from '../spec';
import { checkAfter } from './after';
import { checkFresh, checkMove, checkRoomForDraft, checkRoomForSpec, findSpec } from './guards';
import type { DraftOptions, TransitionOptions } from './options';

/**
 * What a call makes of the queue: the spec to store, or one of `specs` itself if nothing changes.
 * A field that is undefined is left out of the file.
 */
export type Decision<Decided = Spec> = (specs: readonly Spec[], now: string) => Decided;

export function creation(newId: () => string, content: SpecContent, options: DraftOptions) {
  return once(options.key, (specs, now) => {
    checkRoomForSpec(specs);
    let id = newId();
    while (specs.some((spec) => spec.id === id)) id = newId();
    const after = checkAfter(specs, id, content.after);
    checkRoomForDraft(specs, options.maxDrafts);
    const times = { createdAt: now, updatedAt: now };
    return signed({ id, ...content, after, status: 'draft', revision: 1, ...times }, options);
  });
}

export function revision(id: string, content: SpecContent, options: DraftOptions) {
  return once(options.key, (specs, now) => {
    const spec = findSpec(specs, id);
    const draft = moved(specs, spec, 'draft', now, options.maxDrafts);
    const after = checkAfter(specs, id, content.after);
    return signed({ ...draft, ...contentOf(content), after }, options);
  });
}

export function move(id: string, to: SpecStatus, options: TransitionOptions, maxDrafts?: number) {
  return ((specs, now) => {
    const spec = findSpec(specs, id);
    checkFresh(spec, options);
    const reason = shortened(options.reason);
    return { ...moved(specs, spec, to, now, maxDrafts), changedBy: options.by, reason };
  }) satisfies Decision;
}

/** One spec's move, among several that are stored together. */
export interface Move extends TransitionOptions {
  id: string;
  to: SpecStatus;
}

/** Each move sees those before it, so approvals keep their order. */
export function moves(all: readonly Move[], maxDrafts?: number): Decision<Spec[]> {
  return (stored, now) => {
    let specs = stored;
    return all.map(({ id, to, ...options }) => {
      const next = move(id, to, options, maxDrafts)(specs, now);
      specs = specs.map((spec) => (spec.id === id ? next : spec));
      return next;
    });
  };
}

function once(key: string | undefined, decide: Decision): Decision {
  if (key === undefined) return decide;
  return (specs, now) => specs.find((spec) => spec.keys?.includes(key)) ?? decide(specs, now);
}

function moved(specs: readonly Spec[], spec: Spec, to: SpecStatus, now: string, cap?: number) {
  checkMove(spec, to);
  const next: Spec = { ...spec, status: to, updatedAt: now, reason: undefined };
  if (to === 'draft') {
    if (spec.status !== 'draft') checkRoomForDraft(specs, cap);
    return { ...next, revision: spec.revision + 1, approvedAt: undefined };
  }
  const isApproval = spec.status === 'draft' && to === 'approved';
  return isApproval ? { ...next, approvedAt: approvalTime(specs, now) } : next;
}

/** Later than every other approval, even within one millisecond or after the clock went back. */
function approvalTime(specs: readonly Spec[], now: string): string {
  let time = Date.parse(now);
  for (const { approvedAt } of specs) {
    const other = approvedAt === undefined ? NaN : Date.parse(approvedAt);
    if (other >= time) time = other + 1;
  }
  return new Date(time).toISOString();
}

function signed(spec: Spec, { by, thread, issue, key }: DraftOptions): Spec {
  return {
    ...spec,
    consultantThread: thread ?? spec.consultantThread,
    issue: issue === null ? undefined : (issue ?? spec.issue),
    author: by ?? spec.author,
    changedBy: by,
    keys: key === undefined ? spec.keys : [...(spec.keys ?? []), key],
  };
}

function shortened(reason: string | undefined): string | undefined {
  if (!reason) return undefined;
  const limit = LIMITS.reasonLength;
  return reason.length > limit ? `${reason.slice(0, limit - 1)}…` : reason;
}
