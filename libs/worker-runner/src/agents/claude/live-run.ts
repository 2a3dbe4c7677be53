import { addAbortListener } from 'node:events';
import type { SDKAssistantMessageError, SDKMessage } from '@anthropic-ai/claude-agent-sdk';
import type { Outcome, Progress } from '../../agent';
import type { RunOptions } from '../../run';
import { Caller } from './caller';
import { eventsOf } from './events';
import { failed, outcomeOf } from './outcome';
import { Watchdog } from './watchdog';

/** An interrupt takes some 20 ms. A process that needs this long is ended instead. */
const INTERRUPT_MS = 600;
/** The first retry may succeed with a refreshed login. The other nine would take three minutes. */
const REFUSALS_OF_A_BAD_KEY = 2;

interface Controls {
  cwd: string;
  silenceMs: number;
  emit: (event: Progress) => void;
  interrupt: () => void;
  kill: () => void;
}

/** Follows one run through Claude Code's messages, and decides how it ended. */
export class LiveRun {
  readonly caller: Caller;
  readonly ended: Promise<Outcome>;
  text = '';
  usedTools = false;
  readonly #watchdog: Watchdog;
  #resolve: (outcome: Outcome) => void = () => undefined;
  /** Our own reason to end the run, which counts for more than what Claude Code then reports. */
  #verdict: Outcome | undefined;
  #apiError: SDKAssistantMessageError | undefined;
  #partial = '';
  #killTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly options: RunOptions,
    private readonly controls: Controls,
  ) {
    const { signal } = options;
    const cancel = signal && addAbortListener(signal, () => this.#stop({ outcome: 'cancelled' }));
    this.#watchdog = new Watchdog(controls.silenceMs, () => {
      this.decide(failed('process-silent'));
      controls.kill();
    });
    this.#watchdog.heard();
    this.caller = new Caller(options, this.#watchdog);
    this.ended = new Promise<Outcome>((resolve) => (this.#resolve = resolve)).finally(() => {
      cancel?.[Symbol.dispose]();
      clearTimeout(this.#killTimer);
      this.#watchdog.stop();
      this.caller.hangUp();
    });
  }

  receive(message: SDKMessage): void {
    const events = eventsOf(message, this.controls.cwd);
    this.#watchdog.heard(events);
    for (const event of events) {
      this.#note(event);
      this.controls.emit(event);
    }

    if (message.type === 'assistant') this.#apiError = message.error;
    if (message.type === 'result') {
      const outcome = outcomeOf(message, this.#apiError);
      if (message.subtype === 'success' && !message.is_error)
        this.text = message.result || this.text;
      this.end(outcome);
    }
    if (message.type !== 'system') return;
    // An interrupt that came before the turn began found nothing to stop.
    if (message.subtype === 'init' && this.#verdict) this.controls.interrupt();
    if (message.subtype === 'api_retry' && message.error === 'authentication_failed') {
      if (message.attempt >= REFUSALS_OF_A_BAD_KEY) this.#stop(failed('bad-key'));
    }
  }

  decide(verdict: Outcome): void {
    this.#verdict ??= verdict;
  }

  end(outcome: Outcome): void {
    this.#resolve(this.#verdict ?? outcome);
  }

  #stop(verdict: Outcome): void {
    this.decide(verdict);
    this.controls.interrupt();
    this.caller.hangUp();
    this.#killTimer ??= setTimeout(this.controls.kill, INTERRUPT_MS);
  }

  #note(event: Progress): void {
    if (event.type === 'tool-use') this.usedTools = true;
    if (event.type === 'text') this.text = event.text;
    if (event.type === 'delta') this.text = this.#partial += event.text;
    else this.#partial = '';
  }
}
