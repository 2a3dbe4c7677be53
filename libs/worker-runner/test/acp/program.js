// The least that speaks the Agent Client Protocol. It runs each prompt as JavaScript, and answers with the result.
import { Readable, Writable } from 'node:stream';
import { agent, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';

const AsyncFunction = (async () => undefined).constructor;
let toolsUrl;

agent()
  .onRequest('initialize', () => ({
    protocolVersion: PROTOCOL_VERSION,
    agentInfo: { name: 'small', version: '1.10.0' },
  }))
  .onRequest('session/new', ({ params }) => {
    toolsUrl = params.mcpServers[0].url;
    return { sessionId: 'only' };
  })
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const result = await new AsyncFunction('toolsUrl', 'client', prompt[0].text)(toolsUrl, client);
    const content = { type: 'text', text: JSON.stringify(result) };
    const update = { sessionUpdate: 'agent_message_chunk', content };
    await client.notify('session/update', { sessionId, update });
    return { stopReason: 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));
