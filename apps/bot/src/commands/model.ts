import { EFFORT_CHOICES, modelCard, MODELS, type ModelChoice } from '../cards/model-cards';
import { editConfig, workerEdit } from '../projects/edit-config';
import type { Project } from '../projects/project';
import { Refusal } from '../refusal';
import { findAsSeen } from './find-spec';
import { orderJob } from './order-job';
import type { Handler } from './request';

export const model: Handler<'model', 'focus'> = ({ words }, request, parts) => {
  const { project, place, about, id } = request;
  const named = project.registry.worker(words[0] ?? '');
  const worker = named?.id ?? about?.worker ?? parts.focus.worker(place, project).id;
  const choice = choiceIn(named ? words.slice(1) : words, project);
  return setModel({ kind: 'set-model', worker, ...choice, slot: `${id}:model` }, request, parts);
};

export const setModel: Handler<'set-model'> = ({ worker, model, effort, slot }, { project }) => {
  const { id } = project.worker(worker);
  if (model ?? effort) {
    const fields = {
      ...(model && { model }),
      ...(effort && { effort: effort === 'default' ? undefined : effort }),
    };
    editConfig(project, workerEdit(id, fields));
  }
  return modelCard(project, project.worker(id), slot);
};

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
    const effort = EFFORT_CHOICES.find((one) => one === lower);
    // Every full name has a version in it, and a mistyped word must not become a model.
    const model = MODELS.includes(lower) ? lower : /^[a-z].*\d/i.test(word) && word;
    if (effort && !choice.effort) choice.effort = effort;
    else if (model && !choice.model) choice.model = model;
    else {
      throw new Refusal(
        `"${word}" does not fit, so nothing was changed. Send /model and any of these, in this order:\n` +
          `Worker: ${workers.map(({ id }) => id).join(', ')}\n` +
          `Model: ${MODELS.join(', ')}, or a full name\nEffort: ${EFFORT_CHOICES.join(', ')}`,
      );
    }
  }
  return choice;
}
