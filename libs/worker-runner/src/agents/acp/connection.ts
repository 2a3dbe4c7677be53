import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import type {
  ContentBlock,
  NewSessionRequest,
  SessionUpdate,
  StopReason,
} from '@agentclientprotocol/sdk';
import type { Prompt } from '../../run';
import { within } from '../../within';

const EXIT_MS = 1000;

/** The protocol, as far as a worker needs it. */
export interface Connection {
  version: string;
  /** How many it has begun. */
  readonly sessions: number;
  /** Resolves to the id of a new session. */
  begin(): Promise<string>;
  resume(sessionId: string): Promise<void>;
  prompt(sessionId: string, messages: Prompt[]): Promise<StopReason>;
}

/** Only an error that the program answered with has one. Any other says that it has ended. */
export const codeOf = (error: unknown): number | undefined =>
  error instanceof Error && 'code' in error && typeof error.code === 'number'
    ? error.code
    : undefined;

/** An agent would take such a text for one of its own commands: it runs it, or drops it from a stored thread. */
const COMMAND = /^\s*[/$?]/;

function blocksOf({ text, images = [] }: Prompt): ContentBlock[] {
  const pictures = images.map(({ mediaType, base64 }): ContentBlock => ({
    type: 'image',
    mimeType: mediaType,
    data: base64,
  }));
  if (!text.trim() && pictures.length > 0) return pictures;
  return [...pictures, { type: 'text', text: COMMAND.test(text) ? `Message: ${text}` : text }];
}

export async function connect(
  child: ChildProcessWithoutNullStreams,
  session: NewSessionRequest,
  onUpdate: (update: SessionUpdate) => void,
): Promise<Connection> {
  const { stdin, stdout } = child;
  const exited = new Promise((resolve) => child.once('exit', resolve));
  const { client, ndJsonStream, PROTOCOL_VERSION } = await import('@agentclientprotocol/sdk');
  const { agent } = client()
    .onNotification('session/update', ({ params }) => onUpdate(params.update))
    // The worker's tools are judged where they are served, so this is about one of the program's own.
    .onRequest('session/request_permission', () => ({ outcome: { outcome: 'cancelled' } }))
    .connect(
      ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>),
    );
  const { agentInfo } = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  let sessions = 0;
  return {
    get sessions() {
      return sessions;
    },
    version: agentInfo?.version ?? '0',
    async begin() {
      sessions++;
      return (await agent.request('session/new', session)).sessionId;
    },
    async resume(sessionId) {
      await agent.request('session/load', { sessionId, ...session });
    },
    async prompt(sessionId, messages) {
      const prompt = messages.flatMap(blocksOf);
      try {
        return (await agent.request('session/prompt', { sessionId, prompt })).stopReason;
      } catch (error) {
        // Its output closes a moment before it is known how it ended.
        if (codeOf(error) === undefined) await within(EXIT_MS, exited);
        throw error;
      }
    },
  };
}
