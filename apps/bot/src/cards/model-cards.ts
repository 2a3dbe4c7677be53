import { oneLine } from '@citadel/plain-text';
import { EFFORTS, type Worker } from '@citadel/registry';
import { specDigest, standingOf, type SpecFacts, type Stage } from '@citadel/spec-store';
import type { IntentOf } from '../outbox/intent';
import { button, inRows, type Button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { bold, lines, rich } from '../text/rich';
import { workerHeading, workerName } from './heading';

/** The aliases that Claude Code keeps current, from the weakest to the strongest. */
export const MODELS = ['haiku', 'sonnet', 'opus', 'fable'];
export const EFFORT_CHOICES = ['default', ...EFFORTS] as const;

const OTHERS_SHOWN = 30;
const RETRIES_OFFERED = 2;
/** Where the developer has tried and fallen short, which a stronger one might not. */
const FELL_SHORT: Stage[] = ['checks-failed', 'no-changes', 'blocked'];

export type ModelChoice = Pick<IntentOf<'set-model'>, 'model' | 'effort'>;

export function modelCard(project: Project, worker: Worker, slot: string): Message {
  const { model, effort = 'default' } = worker;
  const set = (label: string, isSet: boolean, choice: ModelChoice) =>
    button(project, isSet ? `✓ ${label}` : label, {
      kind: 'set-model',
      worker: worker.id,
      ...choice,
      slot,
    });
  const others = project.workers
    .filter(({ id }) => id !== worker.id)
    .slice(0, OTHERS_SHOWN)
    .map((one) =>
      button(project, oneLine(workerName(one), 40), { kind: 'set-model', worker: one.id, slot }),
    );
  return {
    slot,
    text: lines(
      workerHeading(project, worker),
      rich`Model: ${bold(model)}`,
      rich`Effort: ${bold(effort)}`,
      'A change holds from its next run on.',
    ),
    buttons: [
      MODELS.map((one) => set(one, one === model, { model: one })),
      ...inRows(
        EFFORT_CHOICES.map((one) => set(one, one === effort, { effort: one })),
        3,
      ),
      ...inRows(others, 3),
    ],
  };
}

/** The nearest steps up from a worker: stronger models, and then the most effort. */
export function strongerThan({ model, effort }: Pick<Worker, 'model' | 'effort'>) {
  const rank = MODELS.findIndex((alias) => model.toLowerCase().includes(alias));
  const models = rank === -1 ? [] : MODELS.slice(rank + 1);
  const steps: Partial<Pick<Worker, 'model' | 'effort'>>[] = models.map((one) => ({ model: one }));
  if (effort !== 'max') steps.push({ effort: 'max' });
  return steps.slice(0, RETRIES_OFFERED);
}

export function strongerButtons(project: Project, facts: SpecFacts): Button[] {
  const { stage, next } = standingOf(facts);
  if (!FELL_SHORT.includes(stage) || !next.includes('run')) return [];
  // No model gets past a check that cannot work here.
  const blocking = facts.evidence?.checks.filter(({ blocks }) => blocks) ?? [];
  const isHopeless =
    blocking.length > 0 && blocking.every(({ verdict }) => verdict === 'cannot-work');
  if (isHopeless) return [];
  const retry = {
    kind: 'retry-stronger',
    id: facts.spec.id,
    seen: specDigest(facts.spec),
  } as const;
  return strongerThan(project.worker('developer')).map((step) =>
    button(project, step.model ? `Try on ${step.model}` : 'Try at max effort', {
      ...retry,
      ...step,
    }),
  );
}
