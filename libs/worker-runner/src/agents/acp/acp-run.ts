import { addAbortListener } from 'node:events';
import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { RunFailure, Tokens } from '../../run';
import type { AgentRunOptions, Outcome, Progress } from '../agent';
import { toolUseOf } from '../claude/events';
import { addTokens, NO_TOKENS } from '../spending';
import type { Watcher } from './forwarder';

/** Work whose words are not the worker's answer: a summary, or a subagent's task. */
export interface Aside {
  /** Tells one subagent from another. */
  subagent?: string;
  allows: (tool: string) => boolean;
}

/** Follows one run through its program's updates and its calls to the model. */
export class AcpRun implements Watcher {
  /** Resolves when the run must end, whatever the program is doing. */
  readonly cut: Promise<Outcome>;
  tokens = NO_TOKENS;
  /** The last whole passage. */
  answer = '';
  aside: Aside | undefined;
  /** Set for each prompt. */
  admitsTurn = () => Promise.resolve(false);
  cutAs: (outcome: Outcome) => void = () => undefined;
  #words = '';
  readonly #searches = new Set<string>();
  readonly #cancel: Disposable;

  constructor(
    readonly options: AgentRunOptions,
    readonly emit: (event: Progress) => void,
  ) {
    this.cut = new Promise((resolve) => (this.cutAs = resolve));
    this.#cancel = addAbortListener(options.signal, () => this.cutAs({ outcome: 'cancelled' }));
  }

  isPaused(): boolean {
    return this.options.isPaused?.() ?? false;
  }

  used(tokens: Tokens): void {
    this.tokens = addTokens(this.tokens, tokens);
  }

  failed(failure: RunFailure): void {
    this.cutAs({ outcome: 'failed', failure });
  }

  receive(update: SessionUpdate): void {
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      const { text } = update.content;
      // The answer broke off, and begins again.
      if (update._meta?.reset) this.#words = '';
      this.#words += text;
      if (!this.aside) this.emit({ type: 'delta', text });
    }
    // A web search is the one tool that the program runs itself.
    if (update.sessionUpdate === 'tool_call' && update.kind === 'search') {
      const { toolCallId: id, title } = update;
      this.#searches.add(id);
      this.endPassage();
      this.emit(toolUseOf(id, 'WebSearch', { query: /"(.*)"/s.exec(title)?.[1] ?? title }, ''));
    }
    if (update.sessionUpdate === 'tool_call_update' && update.status !== 'in_progress') {
      const { toolCallId: id, status, content } = update;
      if (!this.#searches.delete(id)) return;
      const texts = (content ?? []).flatMap((part) =>
        part.type === 'content' && part.content.type === 'text' ? part.content.text : [],
      );
      this.emit({
        type: 'tool-result',
        id,
        output: texts.join('\n'),
        isError: status === 'failed',
      });
    }
  }

  /** The protocol has no mark for the end of a passage: it is the next tool call, or the prompt's end. */
  endPassage(): string {
    const text = this.#words;
    this.#words = '';
    if (text.trim() && !this.aside) {
      this.answer = text;
      this.emit({ type: 'text', text });
    }
    return text;
  }

  end(): void {
    this.#cancel[Symbol.dispose]();
  }
}
