import { addAbortListener } from 'node:events';
import type { SDKMessage } from '@anthropic-ai/claude-agent-sdk';
import type { Tokens } from '../../run';
import type { AgentRunOptions, Outcome, Progress } from '../agent';
import { eventsOf } from './events';
import { failed, outcomeOf, type ErrorSigns } from './outcome';

/** The first retry may succeed with a refreshed login. The other nine would take three minutes. */
const REFUSALS_OF_A_BAD_KEY = 2;

interface Controls {
  cwd: string;
  emit: (event: Progress) => void;
  interrupt: () => void;
}

/** Follows one run through Claude Code's messages, and decides how it ended. */
export class LiveRun {
  readonly ended: Promise<Outcome>;
  /** The final answer, once there is one. */
  answer = '';
  tokens: Tokens | undefined;
  #resolve: (outcome: Outcome) => void = () => undefined;
  /** Our own reason to end the run, which counts for more than what Claude Code then reports. */
  #stoppedAs: Outcome | undefined;
  readonly #signs: ErrorSigns = {};

  constructor(
    readonly options: AgentRunOptions,
    private readonly controls: Controls,
  ) {
    const cancel = addAbortListener(options.signal, () => {
      this.stopAs({ outcome: 'cancelled' });
      controls.interrupt();
    });
    this.ended = new Promise<Outcome>((resolve) => (this.#resolve = resolve)).finally(() =>
      cancel[Symbol.dispose](),
    );
  }

  receive(message: SDKMessage): void {
    for (const event of eventsOf(message, this.controls.cwd)) this.controls.emit(event);
    if (message.type === 'assistant') this.#signs.answer = message;
    if (message.type === 'rate_limit_event') this.#signs.limit = message.rate_limit_info;
    if (message.type === 'result') {
      const { usage } = message;
      const input = usage.input_tokens + usage.cache_creation_input_tokens;
      this.tokens = { input, cached: usage.cache_read_input_tokens, output: usage.output_tokens };
      if (message.subtype === 'success' && !message.is_error) this.answer = message.result;
      this.end(outcomeOf(message, this.#signs));
    }
    if (message.type !== 'system') return;
    // An interrupt that came before the turn began found nothing to stop.
    if (message.subtype === 'init' && this.#stoppedAs) this.controls.interrupt();
    if (message.subtype === 'api_retry' && message.error === 'authentication_failed') {
      if (message.attempt >= REFUSALS_OF_A_BAD_KEY) this.end(failed('bad-key'));
    }
  }

  steered(id: string): void {
    this.controls.emit({ type: 'steered', id });
  }

  stopAs(outcome: Outcome): void {
    this.#stoppedAs ??= outcome;
  }

  end(outcome: Outcome): void {
    this.#resolve(this.#stoppedAs ?? outcome);
  }
}
