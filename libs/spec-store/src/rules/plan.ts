import { SpecStoreError } from '../error';
import type { Spec, SpecContent } from '../spec';
import { checkAfter, fold, lookupIn, shortestCycle } from './after';
import { creation, revision } from './decide';
import { findSpec } from './guards';
import type { DraftOptions } from './options';

/** One of several specs that are filed together. */
export interface Proposal {
  content: SpecContent;
  /** The name by which the others' `after` knows it, in any letter case. It is not stored. */
  key?: string;
  /** The id of the spec whose text it replaces. */
  revises?: string;
}

/** What is wrong with the way in which proposals name each other and `specs`, if anything. */
export function faultInPlan(
  proposals: readonly Proposal[],
  specs: readonly Spec[],
): SpecStoreError | undefined {
  const invalid = (message: string) => new SpecStoreError('invalid-content', message);
  const find = lookupIn(specs);
  const byKey = new Map<string, Proposal>();
  const revised = new Set<Spec>();
  for (const proposal of proposals) {
    const { key, revises } = proposal;
    if (key !== undefined && byKey.has(fold(key))) {
      return invalid(`Two specs have the key "${key}". Give each a key of its own.`);
    }
    if (key !== undefined) byKey.set(fold(key), proposal);
    if (revises === undefined) continue;
    const spec = find(revises);
    if (!spec) return new SpecStoreError('not-found', `There is no spec with the id "${revises}".`);
    if (revised.has(spec)) return invalid(`Two specs revise ${spec.id}. Only one can.`);
    revised.add(spec);
  }

  for (const { content } of proposals) {
    const unknown = content.after?.find((name) => !byKey.has(fold(name)) && !find(name));
    if (unknown === undefined) continue;
    return invalid(
      `"after" of "${content.title}" names "${unknown}", which is neither a key in this plan nor the id of a spec.`,
    );
  }
  for (const key of byKey.keys()) {
    const cycle = shortestCycle(key, (at) => byKey.get(at)?.content.after?.map(fold) ?? []);
    if (!cycle) continue;
    const message = `These specs would wait for each other: ${cycle.join(' → ')}. Remove one of them from "after".`;
    return new SpecStoreError('cycle', message);
  }
  return undefined;
}

/** The specs to store for `proposals`, in their order, with ids in the place of keys. */
export function filing(newId: () => string, proposals: readonly Proposal[], options: DraftOptions) {
  const keyAt = (at: number) => options.key && `${options.key}.${at}`;

  return (before: readonly Spec[], now: string): Spec[] => {
    const known = proposals.flatMap(
      (_, at) => before.find(({ keys }) => keys?.some((key) => key === keyAt(at))) ?? [],
    );
    if (known.length > 0) return known;
    const fault = faultInPlan(proposals, before);
    if (fault) throw fault;
    const revised = proposals.map(({ revises }) => lookupIn(before)(revises ?? ''));
    checkRoom(before, revised.filter((spec) => spec?.status !== 'draft').length, options.maxDrafts);

    let specs = before;
    function put(spec: Spec): Spec {
      specs = [...specs.filter(({ id }) => id !== spec.id), spec];
      return spec;
    }
    // Each needs its id before any can name another.
    const ids = proposals.map(({ content }, at) => {
      const alone = { ...content, after: undefined };
      const draft = { ...options, key: keyAt(at) };
      const id = revised[at]?.id;
      const decide = id ? revision(id, alone, draft) : creation(newId, alone, draft);
      return put(decide(specs, now)).id;
    });
    const idOf = (name: string) =>
      ids[proposals.findIndex(({ key }) => key !== undefined && fold(key) === fold(name))] ?? name;
    return ids.map((id, at) => {
      const after = checkAfter(specs, id, proposals[at]?.content.after?.map(idOf));
      return put({ ...findSpec(specs, id), after });
    });
  };
}

function checkRoom(specs: readonly Spec[], more: number, maxDrafts = Infinity): void {
  const drafts = specs.filter(({ status }) => status === 'draft').length;
  if (more === 0 || drafts + more <= maxDrafts) return;
  throw new SpecStoreError(
    'draft-cap',
    `There is no room for ${more} more drafts: the limit is ${maxDrafts}, with ${drafts} waiting. Approve or reject drafts, or raise the limit.`,
  );
}
