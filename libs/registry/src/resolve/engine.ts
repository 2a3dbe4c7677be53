import type { AgentId, Engine } from '../config';
import { CLAUDE_MODELS, type WorkerEntry } from '../schema/workers-file';

function withDefaults({ agent = 'claude', ...chosen }: Partial<Engine>): Engine {
  return { agent, model: agent === 'claude' ? 'sonnet' : 'default', ...chosen };
}

/** The agent whose maker has a model of that name, if the name tells. */
export function agentOfModel(model: string): AgentId | undefined {
  const name = model.toLowerCase().replace(/\[.*/, '');
  if (CLAUDE_MODELS.includes(name) || /^claude\b/.test(name)) return 'claude';
  if (/^(gpt|codex)\b/.test(name)) return 'codex';
  return /^gemini\b/.test(name) ? 'gemini' : undefined;
}

/** A worker's agent and model, and those of its fallback, with every default filled in. */
export function enginesOf(entry: WorkerEntry): Engine & { fallback?: Engine } {
  const { agent, model } = withDefaults(entry);
  if (!entry.fallback) return { agent, model };
  return { agent, model, fallback: withDefaults({ agent, ...entry.fallback }) };
}

/** What `own` inherits. A model, an effort, a price and a fallback were chosen for one agent. */
export function inheritedBy(own: WorkerEntry, beneath: WorkerEntry): WorkerEntry {
  const { agent = 'claude', model, effort, price, fallback, ...forAnyAgent } = beneath;
  return (own.agent ?? agent) === agent ? beneath : forAnyAgent;
}

export function engineProblems(entry: WorkerEntry): string[] {
  const { fallback, ...own } = enginesOf(entry);
  const problems = [
    ...misfits('', { ...own, effort: entry.effort }),
    ...misfits('fallback.', fallback),
  ];
  if (fallback?.agent === own.agent && fallback.model === own.model) {
    problems.push(`"fallback" is the worker's own agent and model. Name another, or remove it.`);
  }
  // It would go unnoticed until the night on which it is needed.
  const { agent: named, model = '' } = entry.fallback ?? {};
  const likely = agentOfModel(model) ?? own.agent;
  if (!named && likely !== own.agent) {
    problems.push(
      `"fallback" names the model "${model}" and no agent, so it would run on ${own.agent}. Add "agent": "${likely}" to it.`,
    );
  }
  return problems;
}

/** What is set for an agent that it cannot follow. */
function misfits(prefix: string, engine: Engine | undefined): string[] {
  if (!engine) return [];
  const { agent, model } = engine;
  const isClaudes = CLAUDE_MODELS.includes(model.toLowerCase().replace(/\[.*/, ''));
  if (!isClaudes || agent === 'claude') return [];
  return [
    `"${prefix}model" is "${model}", which is Claude's. Remove it for the default model of ${agent}, or name one of its own.`,
  ];
}
