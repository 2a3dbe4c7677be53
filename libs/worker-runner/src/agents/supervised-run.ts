import { addAbortListener } from 'node:events';
import { messageOf } from '@citadel/plain-text';
import type { Prompt, RunFailure, RunOptions, Usage } from '../run';
import type { HostTool, WorkerSettings } from '../settings';
import { within } from '../within';
import type { AgentProcess, AgentRunOptions, Outcome, Progress, RunResult } from './agent';
import { Caller } from './caller';
import { failureOf, HELD_BACK } from './failures';
import { usageOf, type Spent } from './spending';
import { Watchdog } from './watchdog';

/** An interrupt takes some 20 ms. A process that needs this long is ended instead. */
const INTERRUPT_MS = 600;
/** How long an agent may take to report, once its process has ended. */
export const REPORT_MS = 2000;

/** A run, with the settings that may differ between two runs of one process. */
export interface RunRequest {
  task: Prompt | 'compact';
  hostTools: HostTool[];
  options: RunOptions &
    Pick<AgentRunOptions, 'signal' | 'isPaused'> & { onUsage: (usage: Usage) => void };
  emit: (event: Progress) => void;
  /** Hears of a failure at once. The run ends only when its process has. */
  onFailure: (failure: RunFailure) => void;
}

interface Context extends Pick<WorkerSettings, 'maxTurns' | 'price'> {
  agentName: string;
  silenceMs: number;
  endProcess: () => Promise<void>;
  /** Whether the agent could change a file with no call of `permit`. */
  mayWriteUnasked: boolean;
}

/** Sees to it that a run ends, even if its agent goes silent, dies or does not stop when told. */
export class SupervisedRun {
  readonly caller: Caller;
  readonly watchdog: Watchdog;
  usedTools = false;
  /** What is known without the agent's own report. */
  readonly #seen: Spent & { text: string } = { text: '' };
  #turns = 0;
  #words = '';
  #lead: string | undefined;
  #cutShort: (outcome: Outcome) => void = () => undefined;
  readonly #cut = new Promise<Outcome>((resolve) => (this.#cutShort = resolve));

  constructor(
    private readonly request: RunRequest,
    private readonly context: Context,
  ) {
    const silent = failureOf(context.agentName, 'process-silent');
    this.watchdog = new Watchdog(context.silenceMs, () => this.#cutShort(silent));
    this.caller = new Caller(request.options, request.hostTools, this.watchdog);
  }

  /** What the worker said just before the tool calls that it is making now. */
  get lead(): string | undefined {
    return this.#lead;
  }

  async follow(process: AgentProcess): Promise<RunResult> {
    let interruptLimit: NodeJS.Timeout | undefined;
    const cancel = addAbortListener(this.request.options.signal, () => {
      this.caller.hangUp();
      interruptLimit = setTimeout(() => this.#cutShort({ outcome: 'cancelled' }), INTERRUPT_MS);
    });
    this.watchdog.heard();
    const reported = this.#report(process);
    const cut = await Promise.race([reported.then(() => undefined), this.#cut]);
    cancel[Symbol.dispose]();
    clearTimeout(interruptLimit);
    this.watchdog.stop();
    this.caller.hangUp();
    const result = cut ? await this.#endAs(cut, reported) : await reported;
    const { text, costUsd, tokens } = this.#seen;
    return { costUsd, ...result, text: result.text || text, tokens: result.tokens ?? tokens };
  }

  async #endAs(cut: Outcome, reported: Promise<RunResult>): Promise<RunResult> {
    await this.context.endProcess();
    const late = await within(REPORT_MS, reported);
    // A process may answer and then exit.
    if (late && cut.outcome === 'failed' && cut.failure.code === 'process-died') return late;
    const { text, costUsd, tokens } = late ?? this.#seen;
    return { ...cut, text, costUsd, tokens };
  }

  processDied(lastWords: string): void {
    this.#cutShort(failureOf(this.context.agentName, 'process-died', lastWords));
  }

  async #report(process: AgentProcess): Promise<RunResult> {
    const { task, options } = this.request;
    const { onPermission, onQuestion, onTool, steer } = this.caller;
    const onCost: AgentRunOptions['onCost'] = (costUsd, tokens) => this.#book({ costUsd, tokens });
    const afterTurn = (spent?: Spent) => this.#afterTurn(spent);
    try {
      const safe = { ...options, onPermission, onQuestion, onTool, steer, onCost, afterTurn };
      const emit = (event: Progress) => this.#hear(event);
      if (this.context.mayWriteUnasked && options.beforeWrite) {
        await this.caller.prepareWrite();
        if (options.signal.aborted) return { outcome: 'cancelled', text: '', costUsd: 0 };
      }
      if (task !== 'compact') return await process.run(task, safe, emit);
      if (process.compact) return await process.compact(safe, emit);
      const unable = failureOf(this.context.agentName, 'not-compacted', 'it has no way to');
      return { ...unable, ...this.#seen };
    } catch (error) {
      const died = failureOf(this.context.agentName, 'process-died', messageOf(error));
      return { ...died, ...this.#seen };
    }
  }

  #book({ costUsd = this.#seen.costUsd, tokens = this.#seen.tokens }: Spent): void {
    Object.assign(this.#seen, { costUsd, tokens });
    this.request.options.onUsage(usageOf(this.#seen, this.context.price));
  }

  async #afterTurn(spent: Spent = {}): Promise<Outcome | undefined> {
    const { withinBudget, isPaused } = this.request.options;
    const { maxTurns = Infinity, price } = this.context;
    this.#book(spent);
    if (++this.#turns >= maxTurns) return { outcome: 'max-turns' };
    const { costUsd, estimatedUsd = costUsd } = usageOf(this.#seen, price);
    const ask = async () => !withinBudget || withinBudget(estimatedUsd);
    if (!(await ask().catch(() => false))) return { outcome: 'budget' };
    return isPaused?.() ? HELD_BACK : undefined;
  }

  #hear(event: Progress): void {
    this.watchdog.heard([event]);
    if (event.type === 'tool-use') this.usedTools = true;
    if (event.type === 'text') this.#lead = event.text;
    if (event.type === 'tool-result') this.#lead = undefined;
    this.#words = event.type === 'delta' ? this.#words + event.text : '';
    this.#seen.text = event.type === 'text' ? event.text : this.#words || this.#seen.text;
    this.request.emit(event);
  }
}
