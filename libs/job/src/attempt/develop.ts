import { join, posix } from 'node:path';
import { sections } from '@citadel/plain-text';
import type { Prompt, RunEnd, RunEvent, Steering, ToolKind } from '@citadel/worker-runner';
import { foldersOf, pathFirstFor } from '../checks/infer/programs';
import { VENVS } from '../checks/venv';
import { settingsIn } from '../order/confinement';
import type { JobHost, WithDefaults } from '../order/host';
import { allChecks, planOf } from '../order/order';
import type { Progress } from '../record/progress';
import type { StoredJob } from '../record/stored-job';
import { baseInstructions } from './base-instructions';
import { type Conclusion, conclusionFrom } from './conclusion';
import { Dialogue } from './dialogue';
import { Finish } from './finish';
import { goBackTo, Unchanged } from './last-result';
import type { OwnerMessages } from './owner-messages';
import type { Preparation } from './preparation';
import { baseNews, developerInstructions, developerPrompt, developerReminder } from './prompts';
import { runWorker, type WorkerTask } from './run-worker';
import type { Workplace } from './workplace';

const CHANGES_NO_FILE = new Set<ToolKind>(['read', 'search', 'host', 'note']);
const BASE_NEWS = 'base';
const GO_ON = 'Go on with the job from where it stands. Call finish_spec when you are done.';

/** One round of the developer, up to a conclusion on its work. */
export async function develop(
  record: StoredJob,
  workplace: Workplace,
  host: WithDefaults<JobHost>,
  {
    preparation,
    messages,
    followUp,
  }: { preparation: Preparation; messages: OwnerMessages; followUp?: Prompt },
): Promise<Conclusion> {
  const { order } = record;
  const unchanged = await Unchanged.watch(record, workplace);
  const dialogue = new Dialogue(messages, await messages.waiting(), unchanged, host.emit);
  const finish = new Finish(record, workplace, preparation.done, host, (claim) =>
    dialogue.setAside(claim, writingCalls.size > 0),
  );
  const thread = host.runner.thread(join(order.dir, 'developer-thread.json'));
  const writingCalls = new Set<string>();
  /** Why the run was cancelled from here, if it was. */
  let cancelledFor: 'lost-thread' | 'late-work' | undefined;

  /** Whether the prompt comes too early to say what setup and the base have shown. */
  let owesNews = !preparation.isDone;

  function news(): Steering[] {
    const text = owesNews && preparation.isDone && baseNews(record);
    return text ? [{ id: BASE_NEWS, text }] : [];
  }

  /** Stores what a job that resumes after a crash has to know. A fault shows at the next save. */
  function keep(progress: Partial<Progress>): void {
    record.save({ progress }).catch(() => undefined);
  }

  function watch(event: RunEvent, cancel: () => void): void {
    const { briefing, edited } = record.progress;
    if (event.type === 'steered' && event.id === BASE_NEWS) {
      owesNews = false;
      return;
    }
    const isNewThread = event.type === 'thread-lost' || event.type === 'agent-changed';
    if (isNewThread && briefing !== 'none') {
      // The new thread has never seen the spec.
      record.note({ progress: { briefing: 'none' } });
      cancelledFor = 'lost-thread';
      cancel();
    }
    if (cancelledFor !== 'lost-thread') dialogue.watch(event);
    if ((event.type === 'text' || event.type === 'tool-use') && cancelledFor !== 'lost-thread') {
      record.note({ progress: { broughtIn: [] } });
      if (briefing !== 'current') keep({ briefing: 'current' });
    }
    if (event.type === 'tool-use' && !CHANGES_NO_FILE.has(event.kind)) writingCalls.add(event.id);
    if (event.type === 'tool-use' && event.kind === 'edit' && workplace.repository) {
      // The summary of an edit is its file, from the worker's folder if it lies there.
      const path = posix.join(workplace.repository.prefix, event.summary);
      const isInCopy = !posix.isAbsolute(event.summary) && !path.startsWith('../');
      if (isInCopy && !edited.includes(path)) keep({ edited: [...edited, path] });
    }
    if (finish.conclusion && 'id' in event && writingCalls.has(event.id)) {
      cancelledFor = 'late-work';
      cancel();
    }
  }

  const folders = foldersOf(['', ...allChecks(order, planOf(order, record.progress.inferred))]);
  // Setup may yet make a package's virtual environment.
  const coming = record.progress.phase === 'new' ? folders.filter(Boolean) : [];
  const pathFirst = [
    ...(order.developer.settings.pathFirst ?? []),
    ...coming.flatMap((dir) => VENVS.map((name) => join(workplace.cwd, dir, name, 'bin'))),
    ...pathFirstFor({ projectDir: order.projectDir, cwd: workplace.cwd }, folders),
  ];
  const instructions =
    workplace.repository && (await baseInstructions(record, workplace.repository));
  const task: WorkerTask = {
    role: 'developer',
    thread,
    settings: { ...settingsIn(order, order.developer, workplace), pathFirst, instructions },
    instructions: developerInstructions(order),
    reminder: () => developerReminder(record),
    tool: finish.tool,
    hasDelivered: () => finish.conclusion !== undefined,
    // Once the round is decided, a message has to open another.
    steer: async () => (finish.conclusion ? [] : [...news(), ...(await dialogue.steer())]),
    beforeWrite: () => preparation.writable,
    onQuestion: messages.onQuestion,
    watch,
  };
  const run = () => {
    cancelledFor = undefined;
    const { text: ownersWords, images } = dialogue.openingAfter(followUp);
    const text = sections(order.answer, developerPrompt(record, ownersWords));
    return runWorker(record, host, task, images.length > 0 ? { text, images } : text);
  };
  const isUnchanged = async () =>
    !finish.hasJudged && (await unchanged?.holds(writingCalls.size > 0));
  let end: RunEnd | undefined;
  try {
    await finish.takeUp();
    if (!finish.conclusion) end = await run();
    if (cancelledFor === 'lost-thread') end = await run();
    // A developer may take its reply to the owner for the end of its work.
    const onlyReplied =
      end?.outcome === 'answered' && dialogue.wasInterrupted && !finish.conclusion;
    if (onlyReplied && !(await isUnchanged())) end = await runWorker(record, host, task, GO_ON);
    if (end?.outcome === 'failed' && end.failure.code === 'context-too-long') {
      record.note({ progress: { briefing: 'none' } });
      await thread.reset();
    }
  } finally {
    await thread.close();
    await finish.idle();
    // From here on there is a last result only if this round has left it as it was.
    if (!(await isUnchanged())) record.note({ progress: { lastResult: undefined } });
    await messages.stored();
    if (!host.signal.aborted) record.note({ progress: { handIn: undefined } });
  }

  const { lastResult } = record.progress;
  if (lastResult && end?.outcome === 'answered')
    return { ...(await goBackTo(lastResult, record)), answer: dialogue.answer };

  if (record.progress.phase === 'accepted') {
    record.note((await workplace.settle(cancelledFor === 'late-work')) ?? {});
    return conclusionFrom(record);
  }
  if (finish.conclusion) return finish.conclusion;
  host.signal.throwIfAborted();
  return unfinished(end, finish.hasSentBack ? conclusionFrom(record) : undefined);
}

/** Why a run ended with no accepted work. `lastChecked` is of the work that was last sent back. */
function unfinished(end: RunEnd | undefined, lastChecked?: Conclusion): Conclusion {
  if (end?.outcome === 'failed')
    return { outcome: 'failed', reason: end.failure.message, failure: end.failure };
  if (end?.outcome === 'max-turns')
    return { outcome: 'max-turns', reason: 'The developer reached its limit of turns.' };
  if (lastChecked?.outcome === 'checks-failed') return lastChecked;
  const lastWords = end?.text && ` Its last words: ${end.text}`;
  return {
    outcome: 'failed',
    reason: `The developer ended with no accepted finish_spec.${lastWords ?? ''}`,
  };
}
