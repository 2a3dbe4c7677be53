import { SpecStoreError } from '../error';
import type { Spec } from '../spec';

type Lookup = (id: string) => Spec | undefined;

/** The ids in a spec's `after` that are not done. An id that no spec has counts as not done. */
export function waitsFor(spec: Spec, specs: readonly Spec[]): string[] {
  return unfinished(spec, lookupIn(specs));
}

/**
 * The ids through which a spec waits for itself, such as `['a', 'b', 'a']`, if it does. The store
 * refuses to write a cycle, so one can only come from a file that was edited by hand.
 */
export function findCycle(spec: Spec, specs: readonly Spec[]): string[] | undefined {
  const find = lookupIn(specs);
  return shortestCycle(spec.id, (id) => unfinished(id === spec.id ? spec : find(id), find));
}

/** Sorts specs in the order in which they were approved. */
export function byApproval(a: Spec, b: Spec): number {
  // A time that cannot be read comes first, where NaN would upset the order of all the others.
  const time = (spec: Spec) => Date.parse(spec.approvedAt ?? spec.updatedAt) || 0;
  return time(a) - time(b);
}

/** The same specs, each behind those of them that its `after` names, and otherwise as given. */
export function inBuildOrder(specs: readonly Spec[]): Spec[] {
  const find = lookupIn(Object.freeze([...specs]));
  const seen = new Set<Spec>();
  const withBeneath = (spec: Spec | undefined): Spec[] => {
    if (!spec || seen.has(spec)) return [];
    seen.add(spec);
    return [...(spec.after ?? []).flatMap((id) => withBeneath(find(id))), spec];
  };
  return specs.flatMap(withBeneath);
}

/** The approved specs that wait for nothing, in order of approval. */
export function readySpecs(specs: readonly Spec[]): Spec[] {
  const find = lookupIn(specs);
  return specs
    .filter((spec) => spec.status === 'approved' && unfinished(spec, find).length === 0)
    .sort(byApproval);
}

/**
 * The `after` to store for the spec `id`, with each id spelled as its own spec spells it.
 * Throws if one is unknown, or would make the spec wait for itself.
 */
export function checkAfter(specs: readonly Spec[], id: string, after?: readonly string[]) {
  if (!after?.length) return after;
  const find = lookupIn(specs);
  const unknown = after.find((other) => !find(other));
  if (unknown !== undefined) {
    throw new SpecStoreError(
      'invalid-content',
      `"after" names "${unknown}", but no spec has that id. Use the id of an existing spec, or leave it out.`,
    );
  }

  // Specs that are done count here, since they can be reopened.
  const cycle = shortestCycle(id, (at) => respelled(at === id ? after : find(at)?.after, find));
  if (cycle) {
    throw new SpecStoreError(
      'cycle',
      `Spec ${id} would wait for itself: ${cycle.join(' → ')}. Remove one of these from "after".`,
    );
  }
  return respelled(after, find);
}

const lookups = new WeakMap<readonly Spec[], Lookup>();

/** Finds a spec by its id as someone typed it: in any letter case, and with spaces around it. */
export function lookupIn(specs: readonly Spec[]): Lookup {
  const known = lookups.get(specs);
  if (known) return known;
  let folded: Map<string, Spec> | undefined;
  let exact: Map<string, Spec> | undefined;
  const lookup: Lookup = (id) =>
    (exact ??= new Map(specs.map((spec) => [spec.id, spec]))).get(id) ??
    (folded ??= new Map(specs.map((spec) => [fold(spec.id), spec]))).get(fold(id));
  // The store's lists are frozen, and a plan looks into the same one many times.
  if (Object.isFrozen(specs)) lookups.set(specs, lookup);
  return lookup;
}

export const fold = (id: string): string => id.trim().toLowerCase();

function respelled(ids: readonly string[] | undefined, find: Lookup): string[] {
  return [...new Set(ids?.map((id) => find(id)?.id ?? id))];
}

function unfinished(spec: Spec | undefined, find: Lookup): string[] {
  return respelled(spec?.after, find).filter((id) => find(id)?.status !== 'done');
}

export function shortestCycle(start: string, next: (id: string) => string[]): string[] | undefined {
  // A map's iterator visits what is added on the way, which makes this a breadth-first search.
  const reachedFrom = new Map(next(start).map((id) => [id, start]));
  for (const [current] of reachedFrom) {
    if (current === start) break;
    for (const id of next(current)) if (!reachedFrom.has(id)) reachedFrom.set(id, current);
  }
  if (!reachedFrom.has(start)) return undefined;

  const between = [];
  for (let at = reachedFrom.get(start); at && at !== start; at = reachedFrom.get(at)) {
    between.push(at);
  }
  return [start, ...between.reverse(), start];
}
