import { PassThrough } from 'node:stream';
import type { Options, Query, SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import type { AgentProcess, Progress, RunResult } from '../../agent';
import type { Prompt, RunOptions } from '../../run';
import type { Child } from './child';
import type { Confined } from './confine';
import { CostMeter } from './cost-meter';
import { watchFooting } from './footing';
import type { Sdk } from './installation';
import { LiveRun } from './live-run';
import type { Wiring } from './options';
import { failed } from './outcome';

const CLOSE_GRACE_MS = 1000;
const KILL_GRACE_MS = 100;

/** What belongs to a process, and is known before it starts. */
export interface Parts {
  sdk: Sdk;
  threadId: string;
  cwd: string;
  silenceMs: number;
  child: Child;
  confined: Pick<Confined, 'endRun' | 'isSpent'>;
}

function messageFor({ text, images = [] }: Prompt): SDKUserMessage {
  const blocks = images.map(({ mediaType, base64: data }) => ({
    type: 'image' as const,
    source: { type: 'base64' as const, media_type: mediaType as 'image/png', data },
  }));
  // The API refuses an empty block of text.
  const words = text.trim() ? [{ type: 'text' as const, text }] : [];
  const content = blocks.length > 0 ? [...blocks, ...words] : text;
  return { type: 'user', message: { role: 'user', content }, parent_tool_use_id: null };
}

/** A live Claude Code, spoken to through the Agent SDK. */
export class ClaudeProcess implements AgentProcess {
  readonly threadId: string;
  readonly #prompts = new PassThrough({ objectMode: true });
  readonly #query: Query;
  readonly #meter: CostMeter;
  readonly #gone: Promise<void>;
  readonly #footingChanged: () => boolean;
  #run: LiveRun | undefined;

  constructor(
    private readonly parts: Parts,
    optionsWith: (wiring: Wiring) => Options,
  ) {
    this.threadId = parts.threadId;
    const options = optionsWith({
      caller: () => this.caller,
      betweenTurns: async () => ({ continue: await this.#withinBudget() }),
    });
    this.#footingChanged = watchFooting(parts.cwd, options.env?.CLAUDE_ENV_FILE);
    options.spawnClaudeCodeProcess = parts.child.spawn;
    this.#query = parts.sdk.query({ prompt: this.#prompts, options });
    this.#meter = new CostMeter(this.#query);
    this.#gone = this.#listen();
  }

  get alive(): boolean {
    return this.parts.child.alive;
  }

  get outdated(): boolean {
    return this.#footingChanged();
  }

  get caller() {
    if (!this.#run) throw new Error('The run has ended.');
    return this.#run.caller;
  }

  async ready(resumed: boolean): Promise<void> {
    await this.#query.initializationResult();
    if (resumed) await this.#meter.refresh();
    this.#meter.take();
    setImmediate(() => this.#rehearse());
  }

  async run(prompt: Prompt, options: RunOptions, emit: (event: Progress) => void) {
    if (options.signal?.aborted) return { outcome: 'cancelled', text: '', costUsd: 0 } as const;

    const { cwd, silenceMs, child } = this.parts;
    const interrupt = () => void this.#query.interrupt().catch(() => undefined);
    const kill = () => void child.end(KILL_GRACE_MS);
    this.#run = new LiveRun(options, { cwd, silenceMs, emit, interrupt, kill });
    if (this.alive) this.#prompts.write(messageFor(prompt));
    else void this.#gone.then(() => this.#died());
    return this.#finish(this.#run);
  }

  async close(): Promise<void> {
    await this.parts.child.end(CLOSE_GRACE_MS);
    this.#query.close();
    this.#prompts.end();
  }

  /** With no prompt waiting, has it build its system prompt and tools ahead. Nothing is sent. */
  #rehearse(): void {
    if (this.#run || !this.alive) return;
    this.#query.getContextUsage({ detail: 'summary' }).catch(() => undefined);
  }

  async #finish(run: LiveRun): Promise<RunResult> {
    const outcome = await run.ended;
    this.#run = undefined;
    const { child, confined } = this.parts;
    // An interrupt lets a command that ignores SIGTERM live on. And after a failure, only a new
    // process finds a login that was mended meanwhile.
    const spoilt = outcome.outcome === 'cancelled' ? run.usedTools : outcome.outcome === 'failed';
    if (spoilt || confined.isSpent() || !this.alive) await this.close();
    else if (run.usedTools) await child.endStrays();
    confined.endRun();
    return { ...outcome, text: run.text, costUsd: this.#meter.take() };
  }

  async #listen(): Promise<void> {
    try {
      for await (const message of this.#query) {
        if (message.type === 'result') this.#meter.saw(message.total_cost_usd);
        this.#run?.receive(message);
      }
    } catch {
      // The SDK throws for any exit but a clean one. The child knows the cause.
    }
    await this.close();
    this.#died();
  }

  #died(): void {
    this.#run?.end(failed('process-died', this.parts.child.lastWords));
  }

  async #measure(): Promise<void> {
    const run = this.#run;
    await this.#meter.refresh();
    if (run === this.#run) run?.options.onCost?.(this.#meter.spent);
  }

  /** The SDK's `maxBudgetUsd` is fixed for a process, so runs could neither set nor share it. */
  async #withinBudget(): Promise<boolean> {
    const run = this.#run;
    const ask = run?.options.withinBudget;
    if (!ask) {
      if (this.#meter.due) this.#measure().catch(() => undefined);
      return true;
    }
    // Claude Code would go on if its hook threw.
    const isWithin = await this.#measure()
      .then(() => ask(this.#meter.spent))
      .catch(() => false);
    if (!isWithin) run.decide({ outcome: 'budget' });
    return isWithin;
  }
}
