import type { SpecView } from './api';
import type { PlanMember } from './sheet-api';

const isOpen = ({ status }: SpecView) => status !== 'done' && status !== 'rejected';

/**
 * The specs that belong together, since one builds on another or they run in one plan. Each comes
 * behind all that it builds on. A spec that is over stays for as long as an open one builds on it.
 */
export function plansIn(specs: readonly SpecView[]): PlanMember[][] {
  const byId = new Map(specs.map((spec) => [spec.id, spec]));
  const beneath = (spec: SpecView) => spec.buildsOn.flatMap((id) => byId.get(id) ?? []);

  const neighbours = new Map(specs.map((spec) => [spec, [] as SpecView[]]));
  const firstOfPlan = new Map<string, SpecView>();
  for (const spec of specs.filter(isOpen)) {
    const first = spec.plan === undefined ? undefined : firstOfPlan.get(spec.plan);
    if (spec.plan !== undefined && !first) firstOfPlan.set(spec.plan, spec);
    for (const other of beneath(spec).concat(first ?? [])) {
      neighbours.get(spec)?.push(other);
      neighbours.get(other)?.push(spec);
    }
  }

  const planOf = new Map<SpecView, { members: Set<SpecView>; ordered: PlanMember[] }>();
  for (const spec of specs) {
    if (planOf.has(spec)) continue;
    const plan = { members: new Set([spec]), ordered: [] };
    // A set's iterator visits what is added on the way.
    for (const member of plan.members) {
      planOf.set(member, plan);
      for (const other of neighbours.get(member) ?? []) plan.members.add(other);
    }
  }

  const placed = new Set<SpecView>();
  function place(spec: SpecView): void {
    if (placed.has(spec)) return;
    placed.add(spec);
    const plan = planOf.get(spec);
    const lower = beneath(spec).filter((other) => plan?.members.has(other));
    lower.forEach(place);
    const { id, title, status, standing, pull } = spec;
    plan?.ordered.push({ id, title, status, standing, pull, buildsOn: lower.map((one) => one.id) });
  }
  specs.forEach(place);
  return [...new Set(planOf.values())]
    .map(({ ordered }) => ordered)
    .filter(({ length }) => length > 1);
}
