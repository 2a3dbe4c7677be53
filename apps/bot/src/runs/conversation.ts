import { setImmediate as nextTurn } from 'node:timers/promises';
import { sections } from '@citadel/plain-text';
import type { Worker } from '@citadel/registry';
import type {
  Fullness,
  Prompt,
  RunEnd,
  Runner,
  Thread,
  ToolReply,
  WorkerSettings,
} from '@citadel/worker-runner';
import type { Place } from '../chat/chat';
import type { JobQueue } from '../job-queue/queue';
import type { Project } from '../projects/project';
import { markdown } from '../text/markdown';
import { paragraphs, type Text } from '../text/rich';
import type { Activity } from '../workers/activity';
import type { RunInput } from '../workers/input/input';
import type { Workers } from '../workers/workers';
import { answerMessages } from './answer';
import { compact, NOTHING_TO_COMPACT } from './compact';
import { mendRequest } from './drafts';
import { keepFullness } from './fullness';
import { holdRun, type HoldParts } from './hold';
import { gitHistory, readSpec } from './insight';
import { ownThread } from './own-thread';
import { Passages } from './passages';
import { GO_ON, runPrompt } from './prompt';
import type { SafetyNet, Watch } from './safety-net';
import { SentNow } from './send-now';
import { conversationSettings, routineSettings, type SpecOrder } from './settings';
import { threadOf, type Answer, type Hold, type QueuedRun } from './store';
import { takeUp } from './take-up';

export interface ConversationParts extends HoldParts {
  jobs: Pick<JobQueue, 'facts' | 'factsOfEach'>;
  runner: Pick<Runner, 'thread'>;
  safetyNet: Pick<SafetyNet, 'watch'>;
  workers: Workers;
  /** Carries out a worker's order to run a spec, and words the outcome for it. */
  runSpec: (project: Project, place: Place, order: SpecOrder) => Promise<ToolReply>;
  /** Aborts when the bot shuts down, which leaves a run as a crash would. */
  closing: AbortSignal;
}

/** Takes one message to a worker, and its answer back to the owner. */
export class Conversation {
  readonly #activity: Activity;
  readonly #thread: Thread;
  readonly #settings: WorkerSettings;
  readonly #watch: Watch;
  readonly #passages = new Passages();
  readonly #sentNow: SentNow;
  #worked = false;

  constructor(
    private readonly parts: ConversationParts,
    private readonly project: Project,
    private readonly worker: Worker,
    private readonly run: QueuedRun,
    private readonly stop: AbortController,
  ) {
    this.#thread = parts.runner.thread(project.threadFile(threadOf(run)));
    const settingsOf = run.routine ? routineSettings : conversationSettings;
    this.#settings = settingsOf(parts.workers, project, worker, {
      runSpec: (order) => this.#runSpec(order as SpecOrder),
      sendFile: (input) => this.#activity.sendFile(input, this.#settings),
      propose: (proposal) => this.#activity.propose(proposal),
      readSpec: (input) => readSpec(parts.jobs, project, input),
      gitHistory: (input) => gitHistory(project, parts.secrets.redact, input),
    });
    this.#watch = parts.safetyNet.watch(project, worker, run.place);
    this.#activity = parts.workers.begin({
      project,
      worker,
      place: run.place,
      runId: run.id,
      routine: run.routine,
      stop: { kind: 'cancel', run: run.id, round: run.round },
      silent: run.routine?.asked === false,
      onPause: (pause) => this.#onPause(pause !== undefined),
    });
    this.#sentNow = new SentNow(parts, this.#activity, worker, threadOf(run), stop.signal);
  }

  async serve(): Promise<void> {
    const { parts, project, worker, run } = this;
    try {
      Object.assign(run, takeUp(run, ownThread(this.#thread, worker)));
      if (run.fresh && !run.answer) await this.#thread.reset();
      let fullness: Fullness | undefined;
      if (run.answer) await this.#deliver(run.answer);
      else if (run.input) fullness = await this.#converse(run.input);
      else if (run.compact) fullness = await this.#compact();
      else await this.#report('🆕 Started a new thread.');
      // Lets the outbox send the answer before a process is started.
      await nextTurn();
      // A routine's process would idle until its next time.
      if (run.routine) await this.#thread.close();
      else if (!parts.closing.aborted) {
        keepFullness(parts, { project, worker }, this.#thread.info(), fullness);
        // A new thread, a stop or a fault may have ended its process.
        this.#thread.warm(this.#settings);
      }
    } finally {
      this.#watch.end();
      this.#activity.close();
    }
  }

  async #converse(input: RunInput): Promise<Fullness | undefined> {
    const { run, project, worker } = this;
    const { signal } = this.stop;
    const threadId = ownThread(this.#thread, worker)?.threadId;
    const prompt = await runPrompt(this.#activity, { ...run, input }, { worker, threadId, signal });
    const work = async () => {
      const end = await this.#ask(prompt, (text) => this.#keep(text));
      const mend = run.answer && (await mendRequest(project, run.answer));
      return mend && !signal.aborted ? this.#ask({ text: mend }, (text) => this.#mend(text)) : end;
    };
    // `whileWritable` ends before the answer goes out, so the owner's next config edit is not held back.
    const end = await (worker.type === 'terminal' ? project.whileWritable(work) : work());
    await (run.answer ? this.#deliver(run.answer) : this.#breakOff(end));
    return end.fullness;
  }

  async #compact(): Promise<Fullness | undefined> {
    const { text, fullness } = ownThread(this.#thread, this.worker)
      ? await compact(this.#thread, this.#settings, this.#activity, this.stop.signal)
      : NOTHING_TO_COMPACT;
    if (!this.parts.closing.aborted) await this.#report(text);
    return fullness;
  }

  /** Ends a run that gave no answer. */
  async #breakOff(end: RunEnd): Promise<void> {
    const { run, project } = this;
    const { secrets, closing } = this.parts;
    if (closing.aborted) return;
    const { earlier, text } = this.#passages.endingIn(end.text);
    const words = secrets.redact(sections(...earlier, text));
    this.#activity.journal.said(words);

    if (end.outcome !== 'failed' && end.outcome !== 'max-turns') {
      const kept = run.writes && this.#worked ? ' The work so far is kept: see /diff' : '';
      return this.#report(paragraphs(markdown(words), `⏹ Stopped.${kept}`));
    }
    const hold: Hold =
      end.outcome === 'failed'
        ? { why: 'failed', failure: end.failure, worked: this.#worked }
        : { why: 'max-turns', turns: this.worker.max_turns };
    run.leftAt = this.#thread.info();
    // After a failure, the model may never have seen them.
    if (hold.why === 'max-turns') this.#sentNow.settle();
    const isWorthShowing = hold.why === 'max-turns' || this.#passages.hasKept;
    if (words && isWorthShowing) this.#activity.say({ text: markdown(words) });
    holdRun(this.parts, project, run, hold);
  }

  /** Runs the thread to its end, going on after each budget that the owner renews. */
  async #ask(prompt: Prompt, onAnswer: (text: string) => Promise<void>): Promise<RunEnd> {
    const activity = this.#activity;
    const { run, stop } = this;
    // The agent may not have stored a thread whose first run was cut. The message is sent
    // again whole, so the owner need not hear of that thread's loss.
    const isRetry = run.starts > 1 || run.goOn === 'interrupted';
    const losesNothing = isRetry && this.#thread.info()?.messageCount === 1;
    const events = this.#thread.run(prompt, this.#settings, {
      ...activity.options,
      withinBudget: await activity.allowance(stop),
      signal: stop.signal,
      beforeWrite: this.#watch.beforeWrite,
      // Once there is an answer, the worker only mends its specs.
      steer: run.answer ? undefined : this.#sentNow.steer,
    });
    for await (const event of events) {
      // The answer is made safe before anything else, so that a crash cannot have it run again.
      if (event.type === 'end' && event.outcome === 'answered') await onAnswer(event.text);
      if (event.type !== 'thread-lost' || !losesNothing) activity.record(event);
      this.#passages.hear(event);
      if (event.type === 'tool-use') this.#onToolUse(event.kind === 'question');
      if (event.type === 'steered') this.#sentNow.reached(event.id);
      if (event.type !== 'end') continue;
      return event.outcome === 'budget' ? this.#ask({ text: GO_ON }, onAnswer) : event;
    }
    throw new Error('A run ended without its final event.');
  }

  #runSpec(order: SpecOrder): Promise<ToolReply> {
    const { parts, project, run, stop } = this;
    // Retried after a crash, this run would start its job again unasked.
    if (!stop.signal.aborted) parts.store.save(run, { writes: true });
    return parts.runSpec(project, run.place, order);
  }

  #onPause(isPaused: boolean): void {
    const where = this.#worked ? 'midway' : 'unbegun';
    if (!this.stop.signal.aborted) {
      this.parts.store.save(this.run, { paused: isPaused ? where : undefined });
    }
  }

  #onToolUse(isQuestion: boolean): void {
    this.#worked = true;
    // The owner cannot choose without the words that lead up to the question.
    const lead = isQuestion && this.#passages.takeLead();
    if (lead) this.#activity.say({ text: markdown(lead), silent: true });
  }

  #keep(text: string): Promise<void> {
    const answer = this.parts.secrets.redactJson({
      ...this.#passages.endingIn(text),
      toolLines: this.#activity.toolLines,
      issues: this.#activity.sentIssues,
      threadId: this.#thread.info()?.threadId,
    });
    return this.#save({ state: 'answered', answer });
  }

  async #mend(text: string): Promise<void> {
    const { answer } = this.run;
    const mended = this.parts.secrets.redact(text);
    if (answer) await this.#save({ answer: { ...answer, mended } });
  }

  async #deliver(answer: Answer): Promise<void> {
    const messages = await answerMessages(this.#activity, this.run, answer);
    const specs = messages.flatMap(({ about }) => about?.spec?.id ?? []);
    await this.#conclude(() => {
      for (const message of messages) this.parts.outbox.post(this.run.place, message);
    });
    this.#activity.journal.said(sections(answer.text, answer.mended), specs);
  }

  #report(text: Text): Promise<void> {
    return this.#conclude(() => this.#activity.say({ text }));
  }

  #conclude(post: () => void): Promise<void> {
    return this.#save({ state: 'done' }, post);
  }

  #save(change: Partial<QueuedRun>, alongside?: () => void): Promise<void> {
    const { db, store, closing } = this.parts;
    return db.commit(() => {
      alongside?.();
      this.#sentNow.settle();
      store.save(this.run, change);
    }, closing);
  }
}
