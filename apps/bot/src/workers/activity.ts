import { randomUUID } from 'node:crypto';
import type { Worker } from '@citadel/registry';
import type { RunEvent, RunOptions } from '@citadel/worker-runner';
import type { Answer, Ask } from './asks/asks';
import { askPermission } from './asks/permission';
import { askQuestion } from './asks/question';
import { workerHeading } from '../cards/heading';
import { duration } from '../text/units';
import type { Place } from '../chat/chat';
import type { Intent } from '../outbox/intent';
import { button, type About, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import type { Services } from '../services';
import { abridge, ABRIDGED } from '../text/abridge';
import { lines, type Rich } from '../text/rich';
import { Journal } from './journal';
import { LiveView } from './live-view';

const RETRY_REASONS = {
  'rate-limited': 'Rate limited',
  overloaded: 'Claude is overloaded',
  'api-error': 'Claude did not answer',
};
const KINDS_OF_WORK: [RegExp, string][] = [
  [/^(Read|Glob|Grep)$/, 'Reading the project'],
  [/^Web/, 'Looking it up on the web'],
  [/Edit$|^Write$/, 'Editing files'],
  [/^Bash$/, 'Running a command'],
];
/** Citadel's own tools, whose names mean nothing to the owner. */
const OWN_TOOLS: Partial<Record<string, string>> = {
  mcp__citadel__finish_spec: 'Handing in the work',
  mcp__citadel__submit_review: 'Giving its verdict',
  mcp__citadel__run_spec: 'Queueing a job',
  mcp__citadel__send_file: 'Sending a file',
};

export interface Assignment {
  project: Project;
  worker: Worker;
  place: Place;
  runId: string;
  /** Set for a job. */
  specId?: string;
  /** What its Stop button does. */
  stop: Intent;
}

/** A worker at work, as the owner meets it: live in the chat, in the logs, and when it asks. */
export class Activity {
  readonly project: Project;
  readonly specId: string | undefined;
  readonly heading: Rich;
  readonly about: About;
  readonly journal: Journal;
  /** One line for each tool used, if the worker's `output_format` shows them. */
  readonly toolLines: string[] = [];
  readonly options: Pick<RunOptions, 'onPermission' | 'onQuestion' | 'onCost'> = {
    onCost: (costUsd) => this.#book(costUsd),
    onPermission: (request, signal) => askPermission(this, request, signal),
    onQuestion: (question, signal) => askQuestion(this, question, signal),
  };
  readonly #view: LiveView;
  /** Words that count as the answer if the run ends with them. */
  #lastWords = '';
  /** The run under way, and how much of its cost is in the ledger already. */
  #run: { journal: Journal; bookedUsd: number } | undefined;

  constructor(
    readonly services: Services,
    private readonly assignment: Assignment,
  ) {
    const { project, worker, place, runId, specId } = assignment;
    this.project = project;
    this.specId = specId;
    this.heading = workerHeading(services, project, worker, specId);
    this.about = { project: project.dir, worker: worker.id, job: specId };
    this.journal = this.#journalOf(worker);
    const stop = button(project, 'Stop', assignment.stop, 'danger');
    const { heading, about } = this;
    this.#view = new LiveView(services, { place, slot: runId, heading, about, stop });
  }

  /** `worker` differs from the assigned one when a job's reviewer runs. */
  record(event: RunEvent, worker = this.assignment.worker): void {
    const journal = this.#journalOf(worker);
    if (event.type === 'start') this.#run = { journal, bookedUsd: 0 };
    if (event.type === 'end') this.#book(event.costUsd);
    if (event.type === 'text') this.#lastWords += (this.#lastWords && '\n\n') + event.text;
    if (event.type === 'tool-use' || event.type === 'end') {
      // A conversation logs its answer itself, together with the specs in it.
      if (event.type === 'tool-use' || this.specId) journal.said(this.#lastWords);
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
    const { about, assignment, services } = this;
    const text = lines(this.heading, message.text);
    const abridged = abridge(text);
    services.outbox.post(assignment.place, { about, ...message, text: abridged ?? text });
    if (!abridged) return;
    const file = { name: 'answer.txt', bytes: Buffer.from(text.text) };
    services.outbox.post(assignment.place, { about, text: ABRIDGED, file, silent: true });
  }

  async ask(ask: Omit<Ask, 'place' | 'about'>): Promise<Answer> {
    const waitId = randomUUID();
    this.journal.write({ event: 'wait_start', waitId, text: ask.text.text });
    const asked = this.services.asks.ask({
      ...ask,
      place: this.assignment.place,
      about: this.about,
      text: lines(this.heading, ask.text),
    });
    const answer = await this.#view.whileWaiting(asked);
    this.journal.write({ event: 'wait_end', waitId, answer: ask.closing(answer) ?? answer.kind });
    return answer;
  }

  close(): void {
    this.#view.close();
  }

  /** Costs are booked as they arise, so that those of a run cut by a crash count too. */
  #book(soFarUsd: number): void {
    if (!this.#run) return;
    this.#run.journal.book(soFarUsd - this.#run.bookedUsd);
    this.#run.bookedUsd = soFarUsd;
  }

  #show(event: RunEvent, worker: Worker): void {
    if (event.type === 'delta' && !this.specId) this.#view.write(event.text);
    if (event.type === 'thread-lost') {
      this.say({ text: 'The earlier thread could not be found, so this is a new one.' });
    }
    if (event.type === 'retry') {
      const step = `${RETRY_REASONS[event.reason]}. Trying again in ${duration(event.delayMs)}`;
      this.#view.step(step, { urgent: true });
    }
    if (event.type !== 'tool-use') return;
    if (worker.output_format === 'stream-json') {
      const line = OWN_TOOLS[event.tool] ?? `${event.tool} ${event.summary}`.trim();
      this.toolLines.push(line);
      this.#view.step(line);
    } else this.#view.step(KINDS_OF_WORK.find(([tool]) => tool.test(event.tool))?.[1] ?? 'Working');
  }

  #journalOf(worker: Worker): Journal {
    const { project, runId, specId } = this.assignment;
    return new Journal(this.services, project, worker, { runId, specId });
  }
}
