import { fileURLToPath } from 'node:url';
import { onCleanUp, testWithSandbox } from '@citadel/test-kit';
import { acp, createRunner, type AcpRecipe } from '../../src';
import { machine, SECRET, webServer } from '../confinement/setup';

const KEY = `key-${SECRET}`;

/** A worker whose program runs each prompt as JavaScript, as one would that has tools of its own. */
async function setUp(changes: Partial<AcpRecipe> = {}) {
  const { at, cwd, env } = machine({ 'home/.ssh/id_ed25519': SECRET });
  const keys = [];
  const api = await webServer(({ url, headers }, response) => {
    keys.push(headers['x-key']);
    response.writeHead(url === '/v1/refused' ? 403 : 200).end(url === '/v1/refused' ? KEY : '7');
  });
  const recipe: AcpRecipe = {
    name: 'Small',
    api: {
      url: `${api.url}/v1/`,
      key: KEY,
      headersFor: (key) => ({ 'x-key': key }),
      turns: /^\/(chat|refused)$/,
      tokensIn: (end) => ({ input: Number(end), cached: 0, output: 0 }),
    },
    launch: ({ modelUrl }) => ({
      command: process.execPath,
      args: [fileURLToPath(new URL('program.js', import.meta.url))],
      env: { MODEL: modelUrl },
    }),
    ...changes,
  };
  const runner = createRunner({ env: { ...env, NOTE: SECRET }, agents: { small: acp(recipe) } });
  onCleanUp(() => runner.close());
  const thread = runner.thread(at('thread.json'));
  const run = (code: string) => thread.run(code, { cwd, access: 'write', agent: 'small' });
  const evaluate = async (code: string) => JSON.parse((await run(code)).text);
  return { at, api, keys, run, evaluate };
}

const post = (url: string) => `(await fetch(${url}, { method: 'POST' }).catch(() => ({}))).status`;

testWithSandbox('a program gets its model and its tools, and nothing else', async () => {
  const { at, api, keys, run, evaluate } = await setUp();

  const urls = ["process.env.MODEL + '/chat'", "process.env.MODEL + '/files'", `'${api.url}'`];
  const withoutSecret = "new URL('/x/model/chat', process.env.MODEL)";
  const asked = await run(`return [${[...urls, withoutSecret].map(post).join()}]`);
  expect(asked).toMatchObject({ text: '[200,400,null,404]', tokens: { input: 7 } });
  expect([api.hits, keys]).toEqual([['/v1/chat'], [KEY]]);

  const seen = await evaluate(`const fs = await import('node:fs');
    const folders = ${JSON.stringify([at('@'), at('home/.ssh')])};
    return [...folders.map((folder) => fs.readdirSync(folder)), process.env]`);
  expect(seen.slice(0, 2)).toEqual([[], []]);
  expect(JSON.stringify(seen)).not.toContain(SECRET);

  const read = { name: 'Read', arguments: { file_path: 'readme.txt' } };
  const call = JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params: read });
  const headers = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
  };
  const request = JSON.stringify({ method: 'POST', headers, body: call });
  expect(await evaluate(`return (await fetch(toolsUrl, ${request})).text()`)).toContain(
    'plain words',
  );

  const options = [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' }];
  const wish = JSON.stringify({ sessionId: 'only', toolCall: { toolCallId: '1' }, options });
  expect(await evaluate(`return client.request('session/request_permission', ${wish})`)).toEqual({
    outcome: { outcome: 'cancelled' },
  });

  const { failure } = await run(`return ${post("process.env.MODEL + '/refused'")}`);
  expect(failure).toMatchObject({ code: 'bad-key', message: expect.stringContaining('403 [key]') });
});

testWithSandbox('a program that is too old, or missing, is refused with the reason', async () => {
  const messageWith = async (changes) => (await (await setUp(changes)).run('')).failure.message;
  expect(await messageWith({ oldest: '1.11.0' })).toContain('Small 1.10.0 is older than 1.11.0');
  expect(await messageWith({ launch: () => ({ command: 'absent' }) })).toContain(
    'absent: not found',
  );
});
