import { PassThrough } from 'node:stream';
import type { Options, Query, SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import type { Prompt } from '../../run';
import { within } from '../../within';
import type { AgentProcess, AgentRunOptions, BuiltInHost, Progress, RunResult } from '../agent';
import { NO_RUN } from '../caller';
import { HELD_BACK } from '../failures';
import type { Confined } from './confine';
import { CostMeter } from './cost-meter';
import { FullnessMeter } from './fullness';
import type { Sdk } from './installation';
import { LiveRun } from './live-run';
import type { Wiring } from './options';
import { failed } from './outcome';
import { wasCleanedAway } from './outdated';
import { COMPACT, messageFor, Steerings } from './user-messages';

const LAST_MESSAGES_MS = 500;

type Emit = (event: Progress) => void;

/** What belongs to a process, and is known before it starts. */
export interface Parts {
  sdk: Sdk;
  threadId: string;
  cwd: string;
  host: Pick<BuiltInHost, 'spawnUnconfined' | 'heard' | 'lastWords'>;
  confined: Pick<Confined, 'endCall' | 'endRun' | 'remembersAHost'>;
}

/** A live Claude Code, spoken to through the Agent SDK. */
export class ClaudeProcess implements AgentProcess {
  readonly threadId: string;
  alive = true;
  readonly #prompts = new PassThrough({ objectMode: true });
  readonly #steerings = new Steerings((message) => this.#prompts.write(message));
  readonly #fullness = new FullnessMeter();
  readonly #query: Query;
  readonly #meter: CostMeter;
  readonly #listening: Promise<void>;
  readonly #shellSetup: string | undefined;
  #run: LiveRun | undefined;
  #compactions = 0;

  constructor(
    private readonly parts: Parts,
    optionsWith: (wiring: Wiring) => Options,
  ) {
    this.threadId = parts.threadId;
    const options = optionsWith({
      run: () => {
        if (!this.#run) throw new Error(NO_RUN);
        return this.#run.options;
      },
      betweenTurns: async ({ agent_id: subagent }) => {
        const goesOn = (await this.#withinBudget()) && !this.#stopsForPause();
        if (goesOn && !subagent) await this.#steer();
        return { continue: goesOn };
      },
    });
    this.#shellSetup = options.env?.CLAUDE_ENV_FILE;
    options.spawnClaudeCodeProcess = ({ command, args, env }) =>
      parts.host.spawnUnconfined({ command, args, env });
    this.#query = parts.sdk.query({ prompt: this.#prompts, options });
    this.#meter = new CostMeter(this.#query);
    this.#listening = this.#listen();
  }

  get outdated(): boolean {
    return this.parts.confined.remembersAHost() || wasCleanedAway(this.#shellSetup);
  }

  async ready(resumed: boolean): Promise<void> {
    await this.#query.initializationResult();
    if (resumed) await this.#meter.readResumedTotal();
    setImmediate(() => this.#rehearse());
  }

  run(prompt: Prompt, options: AgentRunOptions, emit: Emit): Promise<RunResult> {
    return this.#serve(messageFor(prompt), options, emit);
  }

  async compact(options: AgentRunOptions, emit: Emit): Promise<RunResult> {
    const before = this.#compactions;
    const result = await this.#serve(COMPACT, options, emit);
    if (result.outcome !== 'answered' || this.#compactions > before) return result;
    // Claude Code answers with what went wrong.
    return { ...result, ...failed('not-compacted', result.text) };
  }

  async #serve(message: SDKUserMessage, options: AgentRunOptions, emit: Emit): Promise<RunResult> {
    const interrupt = () => void this.#query.interrupt().catch(() => undefined);
    const hear = (event: Progress) => {
      if (event.type === 'tool-result') this.parts.confined.endCall(event.id);
      emit(event);
    };
    const run = new LiveRun(options, { cwd: this.parts.cwd, emit: hear, interrupt });
    this.#run = run;
    if (this.alive) this.#prompts.write(message);
    else this.#died();
    const outcome = await run.ended;
    this.#run = undefined;
    // A message that is still queued would start a turn of its own, which nobody follows.
    if (!this.#steerings.areAllTaken) this.alive = false;
    const fullness = this.#fullness.reading;
    const { answer: text, tokens } = run;
    return { ...outcome, text, costUsd: this.#meter.take(), tokens, fullness };
  }

  afterRun(): Promise<void> {
    return this.parts.confined.endRun();
  }

  async close(): Promise<void> {
    // Its last messages may still be on their way, with the cost of a run that was cut short.
    await within(LAST_MESSAGES_MS, this.#listening);
    this.#query.close();
    this.#prompts.end();
    await this.parts.confined.endRun();
  }

  /** With no prompt waiting, has it build its system prompt and tools ahead. Nothing is sent. */
  #rehearse(): void {
    if (this.#run || !this.alive) return;
    this.#query.getContextUsage({ detail: 'summary' }).catch(() => undefined);
  }

  async #listen(): Promise<void> {
    try {
      for await (const message of this.#query) {
        this.parts.host.heard();
        if (message.type === 'result') this.#meter.saw(message.total_cost_usd);
        if (message.type === 'system' && message.subtype === 'compact_boundary')
          this.#compactions++;
        this.#fullness.saw(message);
        const taken = this.#steerings.takenBy(message);
        if (taken !== undefined) this.#run?.steered(taken);
        this.#run?.receive(message);
      }
    } catch {
      // The SDK throws for any exit but a clean one. The runner knows the cause.
    }
    this.alive = false;
    this.#died();
  }

  #died(): void {
    this.#run?.end(failed('process-died', this.parts.host.lastWords()));
  }

  #stopsForPause(): boolean {
    if (!this.#run?.options.isPaused?.()) return false;
    this.#run.stopAs(HELD_BACK);
    return true;
  }

  async #steer(): Promise<void> {
    const waiting = (await this.#run?.options.steer()) ?? [];
    for (const steering of waiting) await this.#steerings.send(steering);
  }

  async #measure(): Promise<void> {
    const run = this.#run;
    await this.#meter.estimate();
    if (run === this.#run) run?.options.onCost(this.#meter.spent);
  }

  /** The SDK's `maxBudgetUsd` is fixed for a process, so runs could neither set nor share it. */
  async #withinBudget(): Promise<boolean> {
    const run = this.#run;
    const ask = run?.options.withinBudget;
    if (!ask) {
      this.#measure().catch(() => undefined);
      return true;
    }
    // Claude Code would go on if its hook threw.
    const isWithin = await this.#measure()
      .then(() => ask(this.#meter.spent))
      .catch(() => false);
    if (!isWithin) run.stopAs({ outcome: 'budget' });
    return isWithin;
  }
}
