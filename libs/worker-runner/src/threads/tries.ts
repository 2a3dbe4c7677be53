import { messageOf, sections } from '@citadel/plain-text';
import type { Progress, RunResult } from '../agents/agent';
import { DEFAULT_AGENT } from '../agents/agents';
import { totalOf, usageOf, withShare } from '../agents/spending';
import type { RunRequest } from '../agents/supervised-run';
import type { Account, Fallback, Prompt, RunOptions, Share, Usage } from '../run';
import type { WorkerSettings } from '../settings';
import { handOver, RunNotes } from './hand-over';
import type { Ending, RunStream } from './run-stream';
import type { Seat } from './seat';

const GO_ON = {
  text: 'A usage limit or an outage held you up, and is over. Go on with the last request from where you stopped.',
};

/** A prompt that the model never got is sent again, but a long outage must not fill the thread with it. */
const MOST_COPIES = 2;

export interface Seats {
  own: Seat;
  /** For a fallback of another agent. It has a thread until the worker's own has caught up. */
  standIn: Seat;
}

/** How far one agent's thread has come in this run. */
interface Reader {
  seat: Seat;
  copies: number;
  isAnswering: boolean;
  notesSeen: number;
}

const readerAt = (seat: Seat): Reader => ({ seat, copies: 0, isAnswering: false, notesSeen: 0 });
const agentOf = ({ agent = DEFAULT_AGENT }: Account) => agent;
const keyOf = (account: Account) => `${agentOf(account)} ${account.model ?? ''}`;

/** A model, an effort and a price belong to their agent, so a fallback inherits none. */
function asFallback(own: WorkerSettings, fallback: Fallback): WorkerSettings {
  const { agent = own.agent, model, effort, price } = fallback;
  return { ...own, agent, model, effort, price, fallback: undefined };
}

/** Tries a run again after each limit or outage: on its fallback, or when its `pauses` allow. */
export class Tries {
  readonly #began = new Date().toISOString();
  readonly #notes = new RunNotes();
  readonly #own: Reader;
  readonly #standIn: Reader;
  /** Those that have met a limit in this run, which counts where there are no `pauses`. */
  readonly #limited = new Set<string>();
  /** The fallbacks that have failed for good in this run. */
  readonly #unusable = new Set<string>();
  /** A thread's first prompt stands alone, so a hand-over needs no reminder of the task. */
  readonly #isFirstRun: boolean;
  #shares: Share[] = [];
  #text = '';

  constructor(
    private readonly run: RunStream,
    private readonly seats: Seats,
    private readonly task: RunRequest['task'],
    private readonly settings: WorkerSettings,
    private readonly options: RunOptions,
  ) {
    this.#own = readerAt(seats.own);
    this.#standIn = readerAt(seats.standIn);
    this.#isFirstRun = !seats.own.info() && !seats.standIn.info();
  }

  async toTheEnd(): Promise<Ending> {
    const { run, settings } = this;
    const { pauses } = this.options;
    let last: RunResult = { outcome: 'cancelled', text: '' };
    const stored = this.seats.own.info();
    // A new agent begins afresh, with nothing of the old one's fallback either.
    if (stored && agentOf(stored) !== agentOf(settings)) await this.seats.standIn.reset();
    for (;;) {
      if (run.signal.aborted) return this.#ending({ outcome: 'cancelled', text: '' });
      const fallback = this.#fallback();
      const free = [settings, fallback].find((one) => one && !this.#isHeld(one));
      if (!free) {
        if (!pauses) return this.#ending(last);
        await pauses.wait({ ...settings, fallback }, run.signal);
        continue;
      }
      const result = await this.#try(free);
      if (result.outcome !== 'failed') return this.#ending(result);
      const agent = agentOf(free) === DEFAULT_AGENT ? undefined : free.agent;
      const failure = { ...result.failure, agent };
      if (free === settings) last = { ...result, failure };
      if (failure.temporary) this.#limited.add(keyOf(free));
      else if (free === settings) return this.#ending(last);
      else {
        // A fallback that cannot work must leave the run no worse off than none.
        this.#unusable.add(keyOf(free));
        run.start(this.seats.own.info()?.threadId ?? '');
        run.emit({ type: 'fallback-failed', failure });
      }
    }
  }

  #fallback(): WorkerSettings | undefined {
    const { settings, task } = this;
    const named = this.options.pauses?.fallbackFor?.(settings) ?? settings.fallback;
    const fallback = named && task !== 'compact' ? asFallback(settings, named) : undefined;
    return fallback && !this.#unusable.has(keyOf(fallback)) ? fallback : undefined;
  }

  #isHeld(settings: WorkerSettings): boolean {
    return this.options.pauses?.holds(settings) ?? this.#limited.has(keyOf(settings));
  }

  #ending(result: RunResult): Ending {
    return { ...result, text: this.#text, ...totalOf(this.#shares), shares: this.#shares };
  }

  async #try(settings: WorkerSettings): Promise<RunResult> {
    const { run, seats, task } = this;
    const { pauses, onCost, withinBudget, steer } = this.options;
    const own = agentOf(this.settings);
    const reader = agentOf(settings) === own ? this.#own : this.#standIn;
    const fallback = settings === this.settings ? undefined : true;
    const who = { agent: agentOf(settings), model: settings.model };
    const before = this.#shares;
    const { costUsd, estimatedUsd = 0 } = totalOf(before);
    const sharesWith = (usage: Usage) => withShare(before, { ...who, fallback, ...usage });
    const returns = reader === this.#own && task !== 'compact' && !!seats.standIn.info();
    const seen = { heldBack: false, work: false, newThread: false };

    const result = await reader.seat
      .serve(run, settings, {
        isMessage: task !== 'compact',
        task: async (isNewThread) => {
          seen.newThread = isNewThread;
          if (reader === this.#standIn) await seats.own.dropOtherAgent(run, this.settings);
          if (fallback) run.emit({ type: 'fallback', ...who, own });
          return task === 'compact' ? task : this.#promptFor(reader, task, isNewThread);
        },
        options: {
          ...this.options,
          signal: run.signal,
          steer: steer && (async () => this.#notes.offered(await steer())),
          withinBudget: withinBudget && ((usd) => withinBudget(costUsd + estimatedUsd + usd)),
          isPaused: () => (seen.heldBack ||= pauses?.holds(settings) ?? false),
          onUsage: (usage) => onCost?.(costUsd + usage.costUsd, sharesWith(usage)),
        },
        emit: (event: Progress) => {
          if (event.type === 'text' || event.type === 'tool-use') {
            if (returns && !seen.work) run.emit({ type: 'fallback-over', own });
            reader.isAnswering = seen.work = true;
          }
          this.#notes.hear(event);
          if (seen.work) reader.notesSeen = this.#notes.count;
          run.emit(event.type === 'limits' ? { ...event, agent: settings.agent } : event);
        },
        onFailure(failure) {
          // A try that was held back has learnt nothing new.
          if (failure.temporary && !seen.heldBack) pauses?.report(settings, failure);
        },
      })
      .catch((error: unknown) => notStarted(run, error));

    const usage = usageOf(result, settings.price);
    const hasWorked = seen.work || result.outcome === 'answered';
    if (hasWorked || (usage.estimatedUsd ?? usage.costUsd) > 0) this.#shares = sharesWith(usage);
    this.#text = result.text || this.#text;
    // A stand-in that never got to work has nothing to hand back, and must be told all again.
    const wasInVain = reader === this.#standIn && seen.newThread && !hasWorked;
    if ((returns && hasWorked) || wasInVain) await seats.standIn.reset();
    // How full the stand-in's thread is says nothing of the worker's own.
    return reader === this.#own ? result : { ...result, fullness: undefined };
  }

  /** The prompt, unless the thread holds it already, after all that another agent has done meanwhile. */
  async #promptFor(reader: Reader, task: Prompt, isNewThread: boolean): Promise<Prompt> {
    const { reminder, recap } = this.options;
    const hasPrompt = !isNewThread && (reader.isAnswering || reader.copies >= MOST_COPIES);
    const prompt: Prompt = hasPrompt ? GO_ON : task;
    reader.copies++;

    const other = (reader === this.#own ? this.#standIn : this.#own).seat.info();
    const takesOver = reader === this.#own ? other !== undefined : isNewThread;
    const notes = this.#notes.since(isNewThread ? 0 : reader.notesSeen);
    if (!takesOver && !(notes && reader === this.#standIn)) return prompt;
    const span = other && { from: other.startedAt, to: this.#began, prompt: task.text };
    const missedEarlier = span && takesOver && !hasPrompt;
    const earlier = missedEarlier ? await recap?.(span).catch(() => undefined) : undefined;
    const told = handOver({ task: this.#isFirstRun ? undefined : reminder?.(), earlier, notes });
    return { ...prompt, text: sections(told, prompt.text) };
  }
}

export function notStarted(run: RunStream, error: unknown): RunResult {
  if (run.signal.aborted) return { text: '', outcome: 'cancelled' };
  const failure = { code: 'cannot-start', message: messageOf(error) } as const;
  return { text: '', outcome: 'failed', failure };
}
