import type { SDKMessage } from '@anthropic-ai/claude-agent-sdk';
import type { Fullness } from '../../run';

/** Reads how full a thread is from the messages that pass anyway, so that no answer waits for it. */
export class FullnessMeter {
  #model = '';
  #tokens: number | undefined;
  #maxTokens: number | undefined;

  get reading(): Fullness | undefined {
    const [tokens, maxTokens] = [this.#tokens, this.#maxTokens];
    return tokens && maxTokens ? { tokens, maxTokens } : undefined;
  }

  saw(message: SDKMessage): void {
    if (message.type === 'assistant' && !message.parent_tool_use_id) {
      const { usage } = message.message;
      const cached =
        (usage.cache_read_input_tokens ?? 0) + (usage.cache_creation_input_tokens ?? 0);
      // Claude Code's own remarks count no tokens.
      this.#tokens = usage.input_tokens + cached + usage.output_tokens || this.#tokens;
    }
    if (message.type === 'result') this.#maxTokens = message.modelUsage[this.#model]?.contextWindow;
    if (message.type !== 'system') return;
    if (message.subtype === 'init') this.#model = message.model;
    if (message.subtype === 'compact_boundary') this.#tokens = message.compact_metadata.post_tokens;
  }
}
