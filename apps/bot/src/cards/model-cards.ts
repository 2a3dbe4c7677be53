import { oneLine } from '@citadel/plain-text';
import { CLAUDE_MODELS, EFFORTS, type AgentId, type Engine, type Worker } from '@citadel/registry';
import { agentName, specDigest, standingOf, type SpecFacts, type Stage } from '@citadel/spec-store';
import type { IntentOf } from '../outbox/intent';
import { button, inRows, type Button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { bold, lines, rich } from '../text/rich';
import { workerHeading, workerName } from './heading';

export const EFFORT_CHOICES = ['default', ...EFFORTS] as const;

const OTHERS_SHOWN = 30;
const RETRIES_OFFERED = 2;
/** Where the developer has tried and fallen short, which a stronger one might not. */
const FELL_SHORT: Stage[] = ['checks-failed', 'no-changes', 'blocked'];

export type ModelChoice = Pick<IntentOf<'set-model'>, 'agent' | 'model' | 'effort'>;

export function modelCard(
  project: Project,
  worker: Worker,
  installed: AgentId[],
  slot: string,
): Message {
  const { agent, model, effort = 'default', fallback } = worker;
  const agents = [...new Set([...installed, agent])];
  const hasChoice = agents.length > 1;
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
      hasChoice &&
        rich`Agent: ${bold(agentName({ agent }))}${installed.includes(agent) ? '' : ', which is not installed'}`,
      rich`Model: ${bold(model)}`,
      rich`Effort: ${bold(effort)}`,
      fallback && rich`Fallback: ${bold(agentName(fallback))}`,
      `A change holds from its next run on.${hasChoice ? ' Another agent starts a new thread.' : ''}`,
      agent !== 'claude' && `For another model, send /model ${worker.id} and its full name.`,
    ),
    buttons: [
      ...(hasChoice
        ? [agents.map((one) => set(agentName({ agent: one }), one === agent, { agent: one }))]
        : []),
      agent === 'claude'
        ? CLAUDE_MODELS.map((one) => set(one, one === model, { model: one }))
        : [set('default model', model === 'default', { model: 'default' })],
      ...inRows(
        EFFORT_CHOICES.map((one) => set(one, one === effort, { effort: one })),
        3,
      ),
      ...inRows(others, 3),
    ],
  };
}

/** The nearest steps up from a worker: stronger models, and then the most effort. */
export function strongerThan({ agent, model, effort }: Engine) {
  const rank = CLAUDE_MODELS.findIndex((alias) => model.toLowerCase().includes(alias));
  const models = rank === -1 || agent !== 'claude' ? [] : CLAUDE_MODELS.slice(rank + 1);
  const steps: Partial<Pick<Worker, 'model' | 'effort'>>[] = models.map((one) => ({ model: one }));
  // Gemini has two levels: `low`, and its default.
  if (agent === 'gemini' ? effort === 'low' : effort !== 'max') steps.push({ effort: 'max' });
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
