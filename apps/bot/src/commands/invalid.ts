import { hasResult, type Spec } from '@citadel/spec-store';
import { specTitle } from '../cards/spec-card';
import type { JobQueue } from '../job-queue/queue';
import { button, type Button } from '../outbox/message';
import type { Project } from '../projects/project';
import { lines } from '../text/rich';
import type { Handler } from './request';
import { stopButton } from './stop';
import { workerButtons } from './workers';

const MOST_SPECS = 8;

/** Text that starts with a slash and is no whole command. It gets help, and reaches no worker. */
export const invalid: Handler<'invalid', 'jobs'> = async (intent, request, { jobs }) => {
  const { problem, name, usage, suggestion } = intent;
  const help = [[button(request.project, 'Help', { kind: 'help' })]];
  const unsent = 'Nothing was sent to a worker.';
  if (problem === 'unknown') {
    const unknown = `There is no command /${name.slice(0, 64)}.`;
    const text = suggestion
      ? lines(`${unknown} Did you mean /${suggestion}?`, unsent)
      : lines(unknown, `${unsent} To send text that starts with a slash, put /c or /d before it.`);
    return { text, buttons: help };
  }
  const howTo = `Write it as: ${usage ?? `/${name}`}`;
  if (name === 'stop') {
    return { text: lines(howTo, 'Nothing was stopped.'), buttons: [[stopButton(request.project)]] };
  }
  const choices =
    problem === 'incomplete' ? await choicesFor(name, request.project, jobs) : undefined;
  if ((name === 'merge' || name === 'pr') && choices && choices.length > 1) {
    choices.push([button(request.project, 'All that are ready', { kind: name, id: 'all' })]);
  }
  if (choices?.length) return { text: lines(howTo, 'Or pick one:'), buttons: choices };
  return { text: lines(howTo, choices ? 'No spec fits it at the moment.' : unsent), buttons: help };
};

/** Telegram's menu sends a command bare. Most choices open the spec's card, which has the step. */
async function choicesFor(
  name: string,
  project: Project,
  jobs: JobQueue,
): Promise<Button[][] | undefined> {
  if (name === 'w') return workerButtons(project);
  const waits = ({ id }: Spec) => hasResult(jobs.store.get(project.dir, id));
  const tests: Partial<Record<string, (spec: Spec) => boolean>> = {
    spec: () => true,
    merge: waits,
    pr: waits,
    discard: waits,
    undo: ({ status }) => status === 'done',
    done: ({ status }) => status === 'approved',
  };
  const fits = tests[name];
  if (!fits) return undefined;
  const kind = name === 'done' ? 'done' : 'spec';
  return (await project.specs.list())
    .filter(fits)
    .slice(-MOST_SPECS)
    .reverse()
    .map((spec) => [button(project, specTitle(spec, 40), { kind, id: spec.id })]);
}
