import type { PlanMember } from '../../sheet-api';

export interface Point {
  row: number;
  lane: number;
}

/**
 * Lays a plan out with a row for each spec, as git draws its history. A spec keeps its lane free
 * down to the last that builds on it, so no line runs through another spec.
 */
export function inLanes(
  plan: Pick<PlanMember, 'id' | 'buildsOn'>[],
): (Point & { from: Point[] })[] {
  const lastUse = new Map(plan.flatMap(({ buildsOn }, row) => buildsOn.map((id) => [id, row])));
  const points = new Map<string, Point>();
  const heldUntil: number[] = [];
  return plan.map(({ id, buildsOn }, row) => {
    const from = buildsOn.flatMap((other) => points.get(other) ?? []);
    const isFree = (lane: number) => (heldUntil[lane] ?? 0) <= row;
    const inherited = from.map(({ lane }) => lane).filter(isFree);
    let lane = inherited.length > 0 ? Math.min(...inherited) : 0;
    while (!isFree(lane)) lane++;
    heldUntil[lane] = lastUse.get(id) ?? row;
    points.set(id, { row, lane });
    return { row, lane, from };
  });
}
