import { sections } from '@citadel/plain-text';
import type { Worker } from '@citadel/registry';
import type { Spec } from '@citadel/spec-store';
import type { Prompt } from '@citadel/worker-runner';
import type { Activity } from '../workers/activity';
import type { RunInput } from '../workers/input/input';
import type { QueuedRun } from './store';

const MOST_APPROVED = 20;
const MOST_OWN = 10;
export const GO_ON = 'Continue the last request where you stopped.';
const INTERRUPTED =
  'You were interrupted while working on the message above. Look at what is already done, and ' +
  'finish it without repeating anything.';

/** All that a run sends its worker. The owner's part is logged at the first start. */
export async function runPrompt(
  activity: Activity,
  { goOn, starts, input, routine }: QueuedRun & { input: RunInput },
  { worker, threadId, signal }: { worker: Worker; threadId?: string; signal: AbortSignal },
): Promise<Prompt> {
  const { words, ...prompt } =
    goOn === 'paused' ? { text: GO_ON, words: GO_ON } : await activity.read(input, signal);
  if (starts === 1) {
    // A press or a clock is no word of the owner's.
    const step = goOn ? 'Going on' : routine && `Started by the routine ${routine.id}`;
    activity.journal.write(step ? { event: 'step', text: step } : { role: 'ceo', text: words });
  }
  // A damaged spec queue is reported on its own, and the owner may want to talk about it.
  const specs = await activity.project.specs.list().catch(() => []);
  const context = specContext(worker, specs, { threadId, revises: input.revises });
  const text = sections(prompt.text, goOn === 'interrupted' && INTERRUPTED, context);
  return { ...prompt, text, typed: words };
}

/** What a worker must know of the specs. It goes in the message, since it changes between runs. */
function specContext(
  worker: Worker,
  specs: readonly Spec[],
  { threadId, revises }: { threadId?: string; revises?: string },
): string {
  const revised = specs.find(({ id }) => id === revises);
  const own = specs.filter((spec) => threadId && spec.consultantThread === threadId);
  const approved = specs.filter(({ status }) => status === 'approved');
  const more = approved.length - MOST_APPROVED;
  const context = sections(
    revised &&
      `The owner's message is about this spec. To change it, answer with the whole new spec ` +
        `and "revises": "${revised.id}".\n${specJson(revised)}`,
    own.length > 0 && `Specs from this thread:\n${own.slice(-MOST_OWN).map(specLine).join('\n')}`,
    worker.prompt_style === 'gsd' &&
      (approved.length > 0
        ? `Approved specs:\n${approved.slice(-MOST_APPROVED).map(specJson).join('\n')}` +
          (more > 0 ? `\n…and ${more} older ones.` : '')
        : 'No spec is approved at the moment.'),
  );
  return context && `<citadel>\n${context}\n</citadel>`;
}

const specLine = ({ id, status, title }: Spec) =>
  `${id} (${status === 'executing' ? 'being built, or built and waiting for the owner' : status}) ${title}`;

function specJson(spec: Spec): string {
  const { id, title, problem, approach, acceptance, files, complexity, checks, proof, after } =
    spec;
  return JSON.stringify({
    id,
    title,
    problem,
    approach,
    acceptance,
    files,
    complexity,
    checks,
    proof,
    after,
  });
}
