import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  realpathSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, relative } from 'node:path';
import { json } from 'node:stream/consumers';
import {
  apiError,
  binOf,
  onCleanUp,
  scratchDir,
  startScriptedModel,
  testWithSandbox,
  tool,
  until,
  writeFiles,
} from '@citadel/test-kit';
import { createRunner, type WorkerSettings } from '../../src';
import { bash, SECRET } from '../confinement/setup';
import { hire } from '../contract/setup';
import { collect } from '../setup';

const script = (source: string) => tool('exec', source);
const patch = (...lines: string[]) =>
  `await tools.apply_patch(${JSON.stringify(['*** Begin Patch', ...lines, '*** End Patch'].join('\n'))});`;

function token(livesS: number): string {
  const account = {
    chatgpt_plan_type: 'plus',
    chatgpt_account_id: 'account',
    chatgpt_user_id: 'user',
  };
  const claims = {
    exp: Math.floor(Date.now() / 1000) + livesS,
    'https://api.openai.com/auth': account,
  };
  return [{}, claims, 'signed']
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
}

/** Codex behind a proxy that notes and refuses all but the renewal of a login. */
async function behindProxy(more = {}) {
  const [attempts, renewals] = [[] as string[], [] as string[]];
  const hooks = { onRenewal: (): unknown => undefined };
  const proxy = createServer(async (request, response) => {
    if (request.url !== '/token') return void (attempts.push(request.url), response.destroy());
    renewals.push(((await json(request)) as { refresh_token: string }).refresh_token);
    const count = renewals.length;
    await hooks.onRenewal();
    const renewed = token(3600 + count);
    response.end(
      JSON.stringify({ id_token: renewed, access_token: renewed, refresh_token: `r${count}` }),
    );
  }).on('connect', ({ url }, socket) => (attempts.push(url), socket.destroy()));
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onCleanUp(() => proxy.close().closeAllConnections());
  const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const [model, home, cwd] = [await startScriptedModel(), scratchDir(), scratchDir()];
  const env = {
    ...model.env(home, 'codex'),
    HTTP_PROXY: url,
    HTTPS_PROXY: url,
    CODEX_REFRESH_TOKEN_URL_OVERRIDE: `${url}/token`,
    ...more,
  };
  const runner = createRunner({ env });
  onCleanUp(() => runner.close());
  const thread = runner.thread(join(scratchDir(), 'thread.json'));
  const say = (prompt: string, changes: Partial<WorkerSettings> = {}) =>
    collect(thread.run(prompt, { agent: 'codex', access: 'write', cwd, ...changes }));
  return { attempts, renewals, hooks, model, home, runner, say };
}

testWithSandbox("a script's calls are shown one by one, and each is judged", async () => {
  const { model, say, tries, at, link, text, list, history } = await hire('codex', 'write', {
    '@/old.txt': 'one\ntwo\n',
  });
  link('@/state/link', '@/readme.txt');
  model.on(
    'Go',
    script(`${patch('*** Update File: old.txt', '*** Move to: new.txt', '@@', ' one', '-two', '+2', '*** Add File: sub/a.txt', '+a')}
      const [a, b] = await Promise.all([
        tools.exec_command({ cmd: "sed -n '1,9p' new.txt" }),
        tools.exec_command({ cmd: 'pwd', workdir: 'sub' }),
      ]);
      text(a.output + b.output);`),
    script(`let run = await tools.exec_command({ cmd: 'echo up; sleep 600', yield_time_ms: 250 });
      while (!run.output) run = await tools.write_stdin({ session_id: run.session_id, yield_time_ms: 250 });
      text(run.output);`),
    script(patch('*** Delete File: state/link')),
  );

  const { events } = await say('Go');

  const uses = events.filter(({ type }) => type === 'tool-use');
  expect(uses.slice(0, 2)).toMatchObject([
    {
      tool: 'Edit',
      input: { file_path: at('@/new.txt'), old_string: 'one\ntwo', new_string: 'one\n2' },
    },
    { tool: 'Write', input: { file_path: at('@/sub/a.txt'), content: 'a\n' } },
  ]);
  expect(uses).toContainEqual(expect.objectContaining({ tool: 'Read', summary: 'new.txt' }));
  expect(events.filter(({ type }) => type === 'tool-result')).toHaveLength(uses.length);
  const [both, server] = model.requests.at(-1).toolResults;
  expect([both.text, server.text]).toEqual([`one\n2\n${at('@/sub')}\n`, 'up\n']);
  expect([existsSync(at('@/old.txt')), text('@/new.txt')]).toEqual([false, 'one\n2\n']);
  expect(list('@/state')).toEqual(['link', 'queue.json']);
  expect(history()).toContain('is a link that you cannot remove');

  // What a script stores lasts as long as the process in which it could go on.
  await tries(
    script("store('left', 'behind')"),
    script('yield_control(); await new Promise((go) => setTimeout(go, 600_000));'),
  );
  expect(await tries(script("text(load('left') ?? 'gone')"))).toEqual(['gone']);
});

testWithSandbox("a reader's shell has its folders, and no secrets file or /etc", async () => {
  const { at, model, say, tries, seen, crash, settings } = await hire('codex', 'read-only', {
    // More than a sandbox could close one by one.
    ...Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`@/.env/lib/${n}.py`, ''])),
    '@/deep/.ENV': SECRET,
    '@/.env.d/local': SECRET,
    '@/private/key': SECRET,
    'shared/notes.txt': 'shared words',
  });
  settings.readDirs = [at('shared')];
  settings.confinement.denyRead.push(at('@/private'), at('@/private/key'));

  const [search, found, etc] = await tries(
    bash('rg --hidden plain .'),
    bash(`rg -uu --no-filename 'words|marz.pan' . ${at('shared')} | awk '{ print $1 }' | sort`),
    bash(`cat /etc/passwd; grep -r marz.pan ${at('.')}`, { dangerouslyDisableSandbox: true }),
  );

  expect(search).toBe('./readme.txt:plain words');
  expect(found).toContain('plain\nshared');
  expect(etc).not.toContain('root:');
  expect(seen()).not.toContain(SECRET);

  // How its last command ended says nothing of how Codex did.
  model.on('Fall', bash('true'), () => new Promise(() => crash('app-server')));
  expect((await say('Fall')).failure.message).toContain('SIGKILL');
});

testWithSandbox(
  'as pnpm installs it, it calls only its model, at an effort that it has',
  async () => {
    const bin = scratchDir();
    const target = relative(bin, realpathSync(join(binOf('codex'), 'codex')));
    const shim = `#!/bin/sh\nbasedir=$(dirname "$0")\nexec node  "$basedir/${target}" "$@"\n`;
    writeFileSync(join(bin, 'codex'), shim, { mode: 0o755 });
    const { attempts, model, say } = await behindProxy({ PATH: `${bin}:${process.env.PATH}` });

    await say('Hello', { access: 'read-only', model: 'gpt-5.5', effort: 'max' });

    expect(model.requests).toMatchObject([{ model: 'gpt-5.5', effort: 'xhigh' }]);
    expect(attempts).toEqual([]);
  },
);

testWithSandbox(
  "a ChatGPT login is renewed in the owner's file, and no command reads it",
  async () => {
    const { renewals, hooks, model, home, runner, say } = await behindProxy({
      OPENAI_API_KEY: undefined,
    });
    expect(await say('Hello')).toMatchObject({ failure: { code: 'not-logged-in' } });
    const tokens = { id_token: token(3600), access_token: token(3600), refresh_token: 'r0' };
    const last_refresh = new Date().toISOString();
    writeFiles(home, {
      '.codex/auth.json': { tokens: { ...tokens, account_id: 'account' }, last_refresh },
    });
    const resetsAt = Math.ceil(Date.now() / 1000 + 3600) * 1000;
    model.reportUsage({ '5h': { used: 0.5, resetsAt } });
    model.on('Look', () =>
      renewals.length > 0 ? bash('grep -Rs refresh_toke[n] ~; echo done') : apiError(401),
    );

    const { events, outcome } = await say('Look around');

    expect([outcome, renewals]).toEqual(['answered', ['r0']]);
    expect(readFileSync(join(home, '.codex/auth.json'), 'utf8')).toContain('"r1"');
    expect(model.requests.at(-1).toolResults).toMatchObject([{ text: 'done' }]);
    const windows = [{ name: '5-hour limit', used: 0.5, resetsAt }];
    expect(events).toContainEqual({ type: 'limits', agent: 'codex', windows });
    expect(await runner.examine('codex')).toMatchObject({
      program: { ok: true },
      login: { ok: true, text: 'Logged in with ChatGPT.' },
      confinement: { ok: true },
    });

    let closed: Promise<void>;
    hooks.onRenewal = () => void (closed = runner.close());
    model.on('Again', apiError(401));
    await say('Again');
    await closed;
    expect(readFileSync(join(home, '.codex/auth.json'), 'utf8')).toContain('"r2"');
  },
);

testWithSandbox(
  'a thread goes after a month without use, unless a process has it open',
  async () => {
    const { home, runner } = await behindProxy();
    const settings = { agent: 'codex', access: 'read-only', tools: [], cwd: scratchDir() } as const;
    const [open, old, fresh] = ['a', 'b', 'c'].map((name) => runner.thread(join(home, name)));
    for (const thread of [open, old]) await thread.run('Hello', settings);
    await old.close();
    const dir = join(home, '.local/state/citadel-agents/codex/sessions');
    const [kept, gone] = [open, old].map((thread) =>
      join(
        dir,
        readdirSync(dir, { recursive: true }).find((name) => name.includes(thread.info().threadId)),
      ),
    );
    const age = (file: string, days: number) =>
      utimesSync(file, 0, Date.now() / 1000 - days * 86_400);
    for (const file of [kept, gone]) age(file, 35);
    // Without use in between, the month could be a jump of the clock.
    for (const days of [29, 23, 17, 11, 5]) {
      const name = `rollout-${randomUUID()}.jsonl`;
      writeFiles(dir, { [name]: '' });
      age(join(dir, name), days);
    }

    await fresh.warm(settings);

    await until(() => !existsSync(gone));
    expect([existsSync(kept), (await open.run('Again', settings)).outcome]).toEqual([
      true,
      'answered',
    ]);
  },
);

test('a Codex that is too old, or that a worker could replace, is refused', async () => {
  const bin = scratchDir({
    codex: `#!/bin/sh\necho '{"id":1,"result":{"userAgent":"citadel/0.98.0"}}'\n[ "$1" = --version ] || exec cat >/dev/null\n`,
  });
  chmodSync(join(bin, 'codex'), 0o755);
  const { runner, say } = await behindProxy({ PATH: `${bin}:${process.env.PATH}` });

  expect((await runner.examine('codex')).program.text).toContain('0.98.0 is older than');
  const reader = { access: 'read-only' } as const;
  expect((await say('Hello', reader)).failure.message).toContain('0.98.0 is older than');
  expect((await say('Hello', { cwd: bin })).failure.message).toContain('a worker could replace');
});
