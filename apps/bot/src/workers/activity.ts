import { randomUUID } from 'node:crypto';
import { messageOf } from '@citadel/plain-text';
import type { Worker } from '@citadel/registry';
import type {
  Question,
  RunEvent,
  Runner,
  RunOptions,
  Share,
  ToolReply,
  WorkerSettings,
} from '@citadel/worker-runner';
import { noticeOfChange } from '../cards/agent-notices';
import { workerHeading } from '../cards/heading';
import type { Chat, Place } from '../chat/chat';
import type { Database } from '../home/database';
import type { Home } from '../home/home';
import type { Log } from '../home/log';
import type { Secrets } from '../home/secrets';
import type { Intent } from '../outbox/intent';
import { button, type About, type Message } from '../outbox/message';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import type { Proposal } from '../projects/proposal';
import { abridge, ABRIDGED } from '../text/abridge';
import { lines, quote, rich, type Rich } from '../text/rich';
import { duration } from '../text/units';
import type { Accounts } from './accounts/accounts';
import type { Pause } from './accounts/pause';
import { RunPauses } from './accounts/run-pauses';
import type { AskOwner, Asks } from './asks/asks';
import { allowance, askForMore, type Budget } from './asks/budget';
import { askPermission } from './asks/permission';
import { askQuestion } from './asks/question';
import type { Attachments } from './input/attachments';
import { NO_MATERIAL, type RunInput } from './input/input';
import type { LinkedIssues, Sent } from './input/linked-issues';
import { ownerPrompt, type OwnerPrompt } from './input/owner-prompt';
import { Journal } from './journal';
import { LiveView } from './live-view';
import { offer } from './proposals';
import { recapOf } from './recap';
import { sendFile } from './send-file';
import { filesDir } from './settings';
import { noticeOfSkipped } from './skipped-instructions';
import { spendingOf, type Spending } from './spending';
import { kindOfWork, toolLine } from './tool-steps';

const RETRY_REASONS = {
  'rate-limited': 'Rate limited',
  overloaded: 'The model is overloaded',
  'api-error': 'The model did not answer',
};

export interface ActivityParts {
  accounts: Accounts;
  asks: Asks;
  attachments: Attachments;
  chat: Chat;
  db: Database;
  home: Home;
  issues: LinkedIssues;
  log: Log;
  outbox: Outbox;
  runner: Pick<Runner, 'canRead' | 'tmpDirOf'>;
  secrets: Secrets;
}

/** One conversation's run, or one stretch of a job. */
export interface Assignment {
  project: Project;
  worker: Worker;
  place: Place;
  runId: string;
  /** Set for a job. */
  specId?: string;
  /** Set for a routine. One that the owner has not `asked` for now shows no progress. */
  routine?: { id: string; asked: boolean };
  /** What its Stop button does. */
  stop: Intent;
  /** Its asks and notices make no sound. */
  silent?: boolean;
  /** Hears when the work begins to wait for its account, and `undefined` when it goes on. */
  onPause?: (pause: Pause | undefined) => void;
}

/** A worker at work, as the owner meets it: live in the chat, in the logs, and when it asks. */
export class Activity {
  readonly project: Project;
  readonly heading: Rich;
  readonly about: About;
  readonly journal: Journal;
  /** One line for each tool used, if the worker's `output_format` shows them. */
  readonly toolLines: string[] = [];
  readonly options: Pick<
    RunOptions,
    'onPermission' | 'onQuestion' | 'onCost' | 'pauses' | 'recap'
  > = {
    onCost: (_, shares) => this.#book(shares),
    // A routine's runs are not told apart in the log, and each of them stands alone.
    recap: async (span) => (this.assignment.routine ? '' : recapOf(this.assignment, span)),
    onPermission: (request, signal) =>
      askPermission(this.ask, request, this.project.settings.askTimeoutMinutes * 60_000, signal),
    onQuestion: (question, signal) => this.question(question, signal),
  };
  readonly #view: LiveView;
  readonly #pauses: RunPauses;
  /** Words that count as the answer if the run ends with them. */
  #lastWords = '';
  /** The run under way, and how much of its cost is in the ledger already. */
  #run: { journal: Journal; booked: Spending } | undefined;

  constructor(
    private readonly parts: ActivityParts,
    private readonly assignment: Assignment,
  ) {
    const { project, worker, place, runId, specId, routine } = assignment;
    this.project = project;
    this.heading = workerHeading(project, worker, routine ? `⏰ ${routine.id}` : specId);
    this.about = { project: project.dir, worker: worker.id, job: specId };
    this.journal = this.#journalOf(worker);
    const stop = button(project, 'Stop', assignment.stop, 'danger');
    const { heading, about } = this;
    this.#view = new LiveView(parts, { place, slot: runId, heading, about, stop });
    if (routine && !routine.asked) this.#view.close();
    this.#pauses = new RunPauses(parts, assignment, { journal: this.journal, view: this.#view });
    this.options.pauses = this.#pauses;
  }

  /** `worker` differs from the assigned one when a job's reviewer runs. */
  record(event: RunEvent, worker = this.assignment.worker): void {
    const journal = this.#journalOf(worker);
    if (event.type === 'start') this.#run = { journal, booked: spendingOf([]) };
    this.#pauses.hear(event);
    if (event.type === 'end') this.#book(event.shares);
    if (event.type === 'text') this.#lastWords += (this.#lastWords && '\n\n') + event.text;
    if (event.type === 'tool-use' || event.type === 'end') {
      // A conversation logs its answer itself, together with the specs in it.
      if (event.type === 'tool-use' || this.assignment.specId) journal.said(this.#lastWords);
      this.#lastWords = '';
    }
    journal.record(event);
    this.#show(event, worker);
  }

  step(text: string): void {
    this.journal.write({ event: 'step', text });
    this.#view.step(text);
  }

  /** Posts a message under the worker's heading. */
  say(message: Message): void {
    const { about } = this;
    const { outbox } = this.parts;
    const { place } = this.assignment;
    const text = lines(this.heading, message.text);
    const abridged = abridge(text);
    outbox.post(place, { about, ...message, text: abridged ?? text });
    if (!abridged) return;
    const file = { name: 'answer.txt', bytes: Buffer.from(text.text) };
    outbox.post(place, { about, text: ABRIDGED, file, silent: true });
  }

  /** Fetches what the owner attached or linked to, and shows them what was heard in a voice message. */
  async read(input: RunInput, signal: AbortSignal): Promise<OwnerPrompt> {
    const { attachments, home, issues } = this.parts;
    const folder = filesDir(home, this.project);
    const received = await attachments.receive(input.attachments, folder, signal);
    for (const transcript of received.transcripts) {
      this.say({ text: rich`🎙 You said:\n${quote(transcript)}`, silent: true });
    }
    const linked = await issues.read(this.project, input, this.assignment.runId, signal);
    for (const problem of linked.problems) this.say({ text: `⚠️ ${problem}`, silent: true });
    return ownerPrompt(input, received, linked);
  }

  /** The open issues that the owner has sent in this project. */
  get sentIssues(): Sent[] {
    return this.parts.issues.sentIn(this.project);
  }

  /** The next run's check of its budgets. The owner may answer a spent one by aborting `stop`. */
  allowance(
    stop: AbortController,
    getsMore = (budget: Budget) => this.askForMore(budget, stop.signal),
  ): Promise<RunOptions['withinBudget']> {
    const { project, specId } = this.assignment;
    return allowance({ db: this.parts.db, project, specId }, getsMore, stop);
  }

  askForMore(budget: Budget, signal: AbortSignal, ask = this.ask): Promise<boolean> {
    return askForMore({ db: this.parts.db, project: this.project }, ask, budget, signal);
  }

  /** Serves the `send_file` tool of a worker with these settings. */
  sendFile(input: unknown, settings: WorkerSettings): Promise<ToolReply> {
    const { runner, secrets } = this.parts;
    const mayRead = (path: string) => runner.canRead(path, settings);
    const { cwd } = settings;
    return sendFile(input, { cwd, tmpDir: runner.tmpDirOf(cwd), mayRead }, (caption, name, bytes) =>
      this.say({ text: caption, file: { name: secrets.redact(name), bytes } }),
    );
  }

  /** Serves the tools with which a worker proposes a note or a routine. */
  readonly propose = (proposal: Proposal): Promise<ToolReply> => {
    const { project, runId } = this.assignment;
    const { secrets } = this.parts;
    return Promise.resolve(offer(proposal, { project, runId, secrets }, (card) => this.say(card)));
  };

  close(): void {
    this.#view.close();
  }

  /** Puts an ask to the owner, and shows and logs the wait. */
  readonly ask: AskOwner = async (ask) => {
    const waitId = ask.slot ?? randomUUID();
    this.journal.write({ event: 'wait_start', waitId, text: ask.text.text });
    const asked = this.parts.asks.ask({
      ...ask,
      place: this.assignment.place,
      about: this.about,
      silent: ask.silent ?? this.assignment.silent,
      heading: this.heading,
      slot: waitId,
    });
    const answer = await this.#view.whileWaiting(asked);
    this.journal.write({ event: 'wait_end', waitId, answer: ask.closing(answer) ?? '' });
    return answer;
  };

  async question(
    question: Question,
    signal: AbortSignal,
    ask = this.ask,
  ): Promise<string | undefined> {
    const answer = await askQuestion(ask, question, signal);
    if (typeof answer !== 'object') return answer;
    const input = { ...NO_MATERIAL, text: answer.value, attachments: answer.attachments ?? [] };
    try {
      return (await this.read(input, signal)).text;
    } catch (error) {
      if (signal.aborted) return undefined;
      this.say({ text: `⚠️ ${messageOf(error)}`, silent: true });
      return this.question(question, signal, ask);
    }
  }

  /** Costs are booked as they arise, so that those of a run cut by a crash count too. */
  #book(shares: Share[]): void {
    if (!this.#run) return;
    const soFar = spendingOf(shares);
    this.#run.journal.book(soFar, this.#run.booked);
    this.#run.booked = soFar;
  }

  #show(event: RunEvent, worker: Worker): void {
    if (event.type === 'delta' && !this.assignment.specId) this.#view.write(event.text);
    const notice = noticeOfChange(event);
    if (notice) {
      const whose = worker.id === this.assignment.worker.id ? '' : `${worker.label}: `;
      this.#journalOf(worker).write({ event: 'step', text: notice });
      const needsNothing = event.type === 'fallback' || event.type === 'fallback-over';
      this.say({ text: whose + notice, silent: needsNothing || this.assignment.silent });
    }
    if (event.type === 'instructions-skipped') {
      const { db, outbox } = this.parts;
      outbox.whenThereIsRoom(() => {
        const text = noticeOfSkipped(db, this.project, event.files);
        if (text) this.say({ text, silent: true });
      });
    }
    if (event.type === 'retry') {
      const step = `${RETRY_REASONS[event.reason]}. Trying again in ${duration(event.delayMs)}`;
      this.#view.step(step, { urgent: true });
    }
    if (event.type !== 'tool-use') return;
    if (worker.output_format === 'stream-json') {
      const line = toolLine(event);
      this.toolLines.push(line);
      this.#view.step(line);
    } else this.#view.step(kindOfWork(event));
  }

  #journalOf(worker: Worker): Journal {
    const { project, runId, specId } = this.assignment;
    return new Journal(this.parts, project, worker, { runId, specId });
  }
}
