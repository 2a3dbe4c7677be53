import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { onCleanUp, scratchDir, type ScriptedModel } from '../test-kit';

/** A live `codex app-server` with nothing around it. The function resolves when the answer is there. */
export async function bareCodex(model: ScriptedModel) {
  const CODEX_HOME = scratchDir({
    'config.toml': `model_provider = "scripted"
model_providers.scripted = { name = "scripted", base_url = "${model.url}/v1" }
features = { plugins = false, apps = false }
analytics.enabled = false`,
  });
  const env = { ...model.env(scratchDir(), 'codex'), CODEX_HOME, TMPDIR: scratchDir() };
  const child = spawn('codex', ['app-server'], { cwd: scratchDir(), env });
  const closed = once(child, 'close');
  onCleanUp(() => (child.stdin.end(), closed));
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  let id = 0;

  async function ask(method: string, params: object, awaited: string): Promise<string> {
    child.stdin.write(`${JSON.stringify({ id: ++id, method, params })}\n`);
    for (;;) {
      const line = await lines.next();
      if (line.done) throw new Error('Codex ended with no answer.');
      if (line.value.includes(awaited)) return line.value;
    }
  }

  await ask('initialize', { clientInfo: { name: 'bench', version: '1' } }, '"result"');
  const started = await ask('thread/start', {}, '"result"');
  const threadId = (JSON.parse(started) as { result: { thread: { id: string } } }).result.thread.id;
  return (text: string) =>
    ask('turn/start', { threadId, input: [{ type: 'text', text }] }, '"turn/completed"');
}
