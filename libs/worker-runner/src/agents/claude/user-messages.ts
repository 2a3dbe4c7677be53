import { randomUUID } from 'node:crypto';
import type { SDKMessage, SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import type { Prompt, Steering } from '../../run';
import { within } from '../../within';

/** Queueing takes some 20 ms. A message that misses this turn goes with the next. */
const QUEUEING_MS = 5000;

/** Claude Code sends this about each message that has a `uuid`. The SDK does not declare it. */
interface Lifecycle {
  type: 'command_lifecycle';
  command_uuid: string;
  state: string;
}

/** The only message that Claude Code may read as a command. */
export const COMPACT: SDKUserMessage = {
  type: 'user',
  message: { role: 'user', content: '/compact' },
  parent_tool_use_id: null,
};

export function messageFor({ text, images = [] }: Prompt): SDKUserMessage {
  const blocks = images.map(({ mediaType, base64: data }) => ({
    type: 'image' as const,
    source: { type: 'base64' as const, media_type: mediaType as 'image/png', data },
  }));
  // The API refuses an empty block of text.
  const words = text.trim() ? [{ type: 'text' as const, text }] : [];
  const content = blocks.length > 0 ? [...blocks, ...words] : text;
  return {
    type: 'user',
    message: { role: 'user', content },
    parent_tool_use_id: null,
    // Without it, `/config k=v` would write the user's settings, and `@path` would inline any file.
    client_composed: true,
  };
}

/** Messages sent in mid-run, from their sending until Claude Code has put them into the thread. */
export class Steerings {
  readonly #open = new Map<string, { id: string; onQueued: (queued: true) => void }>();

  constructor(private readonly write: (message: SDKUserMessage) => void) {}

  get areAllTaken(): boolean {
    return this.#open.size === 0;
  }

  /** Resolves once the message waits for the model's next request. */
  async send(steering: Steering): Promise<void> {
    const uuid = randomUUID();
    const queued = new Promise((onQueued) => this.#open.set(uuid, { id: steering.id, onQueued }));
    this.write({ ...messageFor(steering), uuid, priority: 'next' });
    await within(QUEUEING_MS, queued);
  }

  /** The id of the steering that `message` reports as taken, if it does. */
  takenBy(message: SDKMessage | Lifecycle): string | undefined {
    if (message.type !== 'command_lifecycle') return undefined;
    const open = this.#open.get(message.command_uuid);
    open?.onQueued(true);
    if (message.state !== 'started') return undefined;
    this.#open.delete(message.command_uuid);
    return open?.id;
  }
}
