import {
  goesOnByItself,
  standingOf,
  unpricedTokens,
  type Evidence,
  type SpecFacts,
} from '@citadel/spec-store';
import { planSummary } from '../cards/plan-summary';
import type { Place } from '../chat/chat';
import type { Database } from '../home/database';
import { StoredValue } from '../home/stored-value';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';

/** Jobs that report silently, and together in one summary. */
export interface Plan {
  /** `reported`: its summary is out, and some of its jobs still wait for what the owner does. */
  phase: 'at-work' | 'reported';
  place: Place;
  startedAt: number;
  /** By spec id, what its job had cost before the plan took it up. */
  costsBefore: Record<string, number>;
  /** The same for the tokens that have no dollars. */
  tokensBefore?: Record<string, number>;
}

/** What is to become of a plan, given the facts of its specs. */
export function nextForPlan(
  { phase }: Pick<Plan, 'phase'>,
  members: readonly SpecFacts[],
): 'stay' | 'reopen' | 'report' | 'close' {
  const atWork = members.filter((facts) => goesOnByItself(facts));
  if (phase === 'at-work') {
    if (atWork.length > 0) return 'stay';
    // The owner has taken all of it off the queue.
    return members.some(({ job, spec }) => job ?? spec.status === 'done') ? 'report' : 'close';
  }
  if (atWork.some(({ job }) => job?.state === 'queued' || job?.state === 'running'))
    return 'reopen';
  return atWork.length > 0 || members.some(isHeld) ? 'stay' : 'close';
}

const isHeld = (facts: SpecFacts) =>
  ['held', 'parked', 'base-undone'].includes(standingOf(facts).stage);

const usedBy = (members: readonly SpecFacts[], figure: (evidence: Evidence) => number) =>
  Object.fromEntries(
    members.map(({ spec, job, evidence }) => [
      spec.id,
      job?.work && evidence ? figure(evidence) : 0,
    ]),
  );
const costsOf = (members: readonly SpecFacts[]) => usedBy(members, ({ costUsd }) => costUsd);
const tokensOf = (members: readonly SpecFacts[]) => usedBy(members, unpricedTokens);

/** A project's plan. It has one at a time, which whatever is ordered meanwhile joins. */
export class ProjectPlan {
  static readonly #all = new WeakMap<Project, ProjectPlan>();
  readonly #stored: StoredValue<Plan>;

  private constructor(
    private readonly parts: { db: Database; outbox: Outbox },
    private readonly project: Project,
  ) {
    this.#stored = new StoredValue(parts.db, 'plan', project.dir);
  }

  static of(parts: ProjectPlan['parts'], project: Project): ProjectPlan {
    const plan = ProjectPlan.#all.get(project) ?? new ProjectPlan(parts, project);
    ProjectPlan.#all.set(project, plan);
    return plan;
  }

  /** Its specs, and when it began in ISO 8601. */
  get membership(): { specIds: Set<string>; began?: string } {
    const plan = this.#stored.get();
    return {
      specIds: new Set(Object.keys(plan?.costsBefore ?? {})),
      began: plan && new Date(plan.startedAt).toISOString(),
    };
  }

  /** Call it in the transaction that queues their jobs. */
  add(members: readonly SpecFacts[], place: Place): void {
    const plan = this.#stored.get();
    this.#stored.set({
      phase: 'at-work',
      place,
      startedAt: plan?.phase === 'at-work' ? plan.startedAt : Date.now(),
      costsBefore: { ...costsOf(members), ...plan?.costsBefore },
      tokensBefore: { ...tokensOf(members), ...plan?.tokensBefore },
    });
  }

  /** Sends the summary once nothing more can be done. `known` holds the facts of its specs. */
  follow(known: readonly SpecFacts[]): void {
    const plan = this.#stored.get();
    if (!plan) return;
    const members = known.filter(({ spec }) => Object.hasOwn(plan.costsBefore, spec.id));
    const next = nextForPlan(plan, members);
    // The next summary does not tell again of what has been merged since the last.
    const open = members.filter(({ spec }) => spec.status !== 'done');
    if (plan.phase === 'reported' && open.length < members.length) {
      const costs = Object.entries(plan.costsBefore);
      const kept = costs.filter(([id]) => open.some(({ spec }) => spec.id === id));
      this.#stored.set({ ...plan, costsBefore: Object.fromEntries(kept) });
    }
    if (next === 'reopen') this.add([], plan.place);
    if (next === 'close') this.#stored.clear();
    if (next !== 'report') return;

    const spent = { costUsd: 0, tokens: 0, durationMs: Date.now() - plan.startedAt };
    for (const { spec, job, evidence } of members) {
      const isOfThisPlan =
        evidence && (job?.work ?? Date.parse(evidence.updatedAt) > plan.startedAt);
      if (!isOfThisPlan) continue;
      spent.costUsd += Math.max(0, evidence.costUsd - (plan.costsBefore[spec.id] ?? 0));
      spent.tokens += Math.max(0, unpricedTokens(evidence) - (plan.tokensBefore?.[spec.id] ?? 0));
    }
    this.parts.db.transaction(() => {
      this.parts.outbox.post(plan.place, planSummary(this.project, members, spent));
      if (!members.some(isHeld)) return this.#stored.clear();
      this.#stored.set({
        ...plan,
        phase: 'reported',
        costsBefore: costsOf(members),
        tokensBefore: tokensOf(members),
      });
    });
  }
}
