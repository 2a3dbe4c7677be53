import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import { onCleanUp, scratchDir, type ScriptedModel } from '../test-kit';

/** A live `gemini --acp` with nothing around it. The function resolves when the answer is there. */
export async function bareGemini(model: ScriptedModel) {
  const home = scratchDir({
    '.gemini/settings.json': {
      security: { auth: { selectedType: 'gemini-api-key' } },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      tools: { useRipgrep: false },
    },
  });
  const cwd = scratchDir();
  const env = { ...model.env(home, 'gemini'), GEMINI_CLI_NO_RELAUNCH: 'true' };
  const child = spawn('gemini', ['--acp'], { cwd, env, stdio: ['pipe', 'pipe', 'ignore'] });
  const closed = once(child, 'close');
  onCleanUp(() => (child.kill(), closed));
  const { agent } = client()
    .onNotification('session/update', () => undefined)
    .connect(
      ndJsonStream(
        Writable.toWeb(child.stdin),
        Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>,
      ),
    );

  await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION });
  const { sessionId } = await agent.request('session/new', { cwd, mcpServers: [] });
  return (text: string) =>
    agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
}
