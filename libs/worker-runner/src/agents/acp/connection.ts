import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { Readable, Writable } from 'node:stream';
import type {
  ContentBlock,
  NewSessionRequest,
  SessionUpdate,
  StopReason,
} from '@agentclientprotocol/sdk';
import type { Prompt } from '../../run';

/** The protocol, as far as a worker needs it. */
export interface Connection {
  version: string;
  /** Resolves to the id of a new session. */
  begin(): Promise<string>;
  resume(sessionId: string): Promise<void>;
  prompt(sessionId: string, messages: Prompt[]): Promise<StopReason>;
}

/** An agent would take such a text for one of its own commands. */
const COMMAND = /^\s*[/$]/;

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
  { stdin, stdout }: ChildProcessWithoutNullStreams,
  session: NewSessionRequest,
  onUpdate: (update: SessionUpdate) => void,
): Promise<Connection> {
  const { client, ndJsonStream, PROTOCOL_VERSION } = await import('@agentclientprotocol/sdk');
  const { agent } = client()
    .onNotification('session/update', ({ params }) => onUpdate(params.update))
    // The worker's tools are judged where they are served, so this is about one of the program's own.
    .onRequest('session/request_permission', () => ({ outcome: { outcome: 'cancelled' } }))
    .connect(ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream));
  const { agentInfo } = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  return {
    version: agentInfo?.version ?? '0',
    begin: async () => (await agent.request('session/new', session)).sessionId,
    resume: async (sessionId) =>
      void (await agent.request('session/load', { sessionId, ...session })),
    async prompt(sessionId, messages) {
      const prompt = messages.flatMap(blocksOf);
      return (await agent.request('session/prompt', { sessionId, prompt })).stopReason;
    },
  };
}
