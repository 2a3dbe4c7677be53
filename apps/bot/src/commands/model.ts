import {
  agentOfModel,
  AGENTS,
  CLAUDE_MODELS,
  type AgentId,
  type Worker,
  type WorkerEntry,
} from '@citadel/registry';
import { agentName } from '@citadel/spec-store';
import { EFFORT_CHOICES, modelCard, type ModelChoice } from '../cards/model-cards';
import { editConfig, workerEdit } from '../projects/edit-config';
import type { Project } from '../projects/project';
import { Refusal } from '../refusal';
import { findAsSeen } from './find-spec';
import { orderJob } from './order-job';
import type { Handler } from './request';

export const model: Handler<'model', 'focus' | 'runner'> = ({ words }, request, parts) => {
  const { project, place, about, id } = request;
  const named = project.registry.worker(words[0] ?? '');
  const worker = named?.id ?? about?.worker ?? parts.focus.worker(place, project).id;
  const choice = choiceIn(named ? words.slice(1) : words, project);
  return setModel({ kind: 'set-model', worker, ...choice, slot: `${id}:model` }, request, parts);
};

export const setModel: Handler<'set-model', 'runner'> = (intent, { project }, { runner }) => {
  const { agent, model, effort, slot } = intent;
  // A change of agent rewrites the entry from what it holds, which may have been saved just now.
  if (agent) project.registry.reload();
  const worker = project.worker(intent.worker);
  const known = runner.agents();
  const installed = AGENTS.filter((id) => known.some((one) => one.id === id && one.installed));
  const isOtherAgent = agent !== undefined && agent !== worker.agent;
  if (isOtherAgent && !installed.includes(agent)) {
    throw new Refusal(
      `${agentName({ agent })} is not installed: there is no \`${agent}\` on Citadel's PATH. Nothing was changed.`,
    );
  }
  const maker = model ? agentOfModel(model) : undefined;
  // Behind a gateway an agent may have another maker's model, so naming both is allowed.
  if (maker && !agent && maker !== worker.agent) {
    throw new Refusal(
      `${model} is a model for ${agentName({ agent: maker })}, so nothing was changed. To change the agent too, send /model ${worker.id} ${maker} ${model}`,
    );
  }
  const fields = {
    ...(isOtherAgent && changeOfAgent(worker, agent)),
    ...(model && { model }),
    ...(effort && { effort: effort === 'default' ? undefined : effort }),
  };
  if (Object.keys(fields).length > 0) editConfig(project, workerEdit(worker.id, fields));
  return modelCard(project, project.worker(worker.id), installed, slot);
};

/** What was chosen for one agent means nothing to another. A fallback of the new agent trades places. */
function changeOfAgent(worker: Worker, agent: AgentId): Partial<WorkerEntry> {
  const { fallback, agent: before, model, effort, price } = worker;
  const unset = { model: undefined, effort: undefined, price: undefined };
  return fallback?.agent === agent
    ? { ...unset, ...fallback, fallback: { agent: before, model, effort, price } }
    : { ...unset, agent, fallback };
}

/** The registry stays as it is, so that one hard spec does not make every later job dearer. */
export const retryStronger: Handler<'retry-stronger', 'jobs'> = async (intent, request, parts) => {
  const { id, seen, model, effort } = intent;
  const found = await findAsSeen(request, id, seen);
  return orderJob(parts.jobs, request, found, { stronger: model ? { model } : { effort } });
};

function choiceIn(words: string[], { workers }: Project): ModelChoice {
  const choice: ModelChoice = {};
  for (const word of words) {
    const lower = word.toLowerCase();
    const agent = AGENTS.find((one) => one === lower);
    const effort = EFFORT_CHOICES.find((one) => one === lower);
    // Every full name has a version in it, and a mistyped word must not become a model.
    const model = CLAUDE_MODELS.includes(lower) ? lower : /^[a-z].*\d/i.test(word) && word;
    if (agent && !choice.agent) choice.agent = agent;
    else if (effort && !choice.effort) choice.effort = effort;
    else if (model && !choice.model) choice.model = model;
    else {
      throw new Refusal(
        `"${word}" does not fit, so nothing was changed. Send /model and any of these, in this order:\n` +
          `Worker: ${workers.map(({ id }) => id).join(', ')}\n` +
          `Agent: ${AGENTS.join(', ')}\n` +
          `Model: ${CLAUDE_MODELS.join(', ')}, or a full name\nEffort: ${EFFORT_CHOICES.join(', ')}`,
      );
    }
  }
  return choice;
}
