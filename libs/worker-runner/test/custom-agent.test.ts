import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, linkSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { onCleanUp, testWithSandbox, until } from '@citadel/test-kit';
import { createRunner, type Agent, type RunnerOptions, type RunOptions } from '../src';
import { machine, SECRET, viaProxy, webServer } from './confinement/setup';
import { processesIn } from './setup';
import { smallAgent } from './small-agent/agent';

const HOST = fileURLToPath(new URL('host.ts', import.meta.url));

function setUp(options: Partial<RunnerOptions> = {}) {
  const files = machine({ 'other/.keep': '', 'private/key': SECRET, 'home/.ssh/id': SECRET });
  const { at, cwd } = files;
  const [dir, file, history] = [at('records'), at('thread.json'), at('history')];
  const env = { ...files.env, GITHUB_TOKEN: SECRET, ...options.env };
  const runner = createRunner({ dir, agent: smallAgent(history), ...options, env });
  onCleanUp(() => runner.close());
  const settings = { cwd, access: 'write' as const, confinement: { denyRead: [at('private')] } };
  return {
    ...files,
    runner,
    settings,
    forHost: { env, dir, file, history, settings },
    say: (command: string, run?: RunOptions) => runner.thread(file).run(command, settings, run),
    running: () => processesIn(cwd).map(({ command }) => command),
    hasSaved: () => existsSync(`${history}/saved`),
  };
}

testWithSandbox('a custom agent writes only in its folder, and reads no secret', async () => {
  const { say, list, runner, text } = setUp();
  const wrote = await say('echo made > made; echo made > ../other/made; touch .bashrc/x');
  const read = await say('cat ../private/key ~/.ssh/id readme.txt; env');

  expect([text('@/made'), list('other')]).toEqual(['made\n', ['.keep']]);
  expect(wrote.text).toMatch(/other\/made: Read-only/);
  expect(read.text).toMatch(/plain words.*ANTHROPIC_API_KEY=its-own-key/s);
  expect(read.text).not.toContain(SECRET);
  await runner.close();
  expect(list('@')).toEqual(['made', 'readme.txt']);
});

testWithSandbox(
  'a read-only one is refused a command, and cannot write if it runs one anyway',
  async () => {
    const { at, cwd, list, runner } = setUp();
    const reader = { cwd, access: 'read-only' } as const;
    expect((await runner.thread(at('a.json')).run('touch made', reader)).text).toContain(
      'read-only',
    );

    const agent = smallAgent(at('history'));
    const heedless: Agent = {
      ...agent,
      start: (settings, host) =>
        agent.start(settings, { ...host, permit: async () => ({ is: 'allowed' }) }),
    };
    const other = setUp({ agent: heedless }).runner;
    expect((await other.thread(at('b.json')).run('touch made', reader)).text).toContain(
      'Read-only',
    );
    expect(list('@')).toEqual(['readme.txt']);

    const seen: boolean[] = [];
    const beforeWrite = async () => void seen.push(list('@').includes('made'));
    const writer = { ...reader, access: 'write' };
    await other.thread(at('c.json')).run('touch made', writer, { beforeWrite });
    expect([...seen, list('@').includes('made')]).toEqual([false, true]);
  },
);

testWithSandbox(
  'its commands wait for beforeWrite, and a new host is asked once a run',
  async () => {
    const { say } = setUp();
    const { url, hits } = await webServer();
    const full = () => Promise.reject(new Error('The disk is full.'));
    expect((await say('true', { beforeWrite: full })).text).toBe('The disk is full.');

    const asked: string[] = [];
    await say(`${viaProxy(`${url}/a`)}; ${viaProxy(`${url}/b`)}`, {
      onPermission: async ({ subject }) => (asked.push(subject), 'once'),
    });
    await say(viaProxy(`${url}/c`));
    expect([asked, hits]).toEqual([['127.0.0.1'], ['/a', '/b']]);
  },
);

testWithSandbox(
  'it changes no file outside through a hard link made while it was idle',
  async () => {
    const { say, at, text } = setUp();
    await say('true');
    linkSync(at('other/.keep'), at('@/linked'));
    await say('echo changed > linked');
    expect([text('@/linked'), text('other/.keep')]).toEqual(['changed\n', '']);
  },
);

testWithSandbox('what a run leaves running ends with it, and the agent lives on', async () => {
  const { say, running, hasSaved } = setUp();
  const first = await say(
    '(setsid env -i sleep 600 >&- 2>&- &); until pgrep -x sleep >/dev/null; do :; done; echo $PPID',
  );
  expect(running()).not.toContain('sleep 600');
  expect([(await say('echo $PPID')).text, hasSaved()]).toEqual([first.text, false]);
});

testWithSandbox('one that goes silent is asked to end, and then ended', async () => {
  const { say, running, hasSaved } = setUp({ silenceMs: 300 });
  expect(await say('sleep 600')).toMatchObject({
    failure: { code: 'process-silent', message: expect.stringContaining('Small agent') },
  });
  expect([running(), hasSaved()]).toEqual([[], true]);
});

testWithSandbox('one that ignores a stop, or dies, cannot hold up its run', async () => {
  const { say, running } = setUp();
  const stop = new AbortController();
  const stopped = say('sleep 600', stop);
  await until(() => running().includes('sleep 600'));
  stop.abort();
  expect([(await stopped).outcome, running()]).toEqual(['cancelled', []]);

  expect(await say('kill -KILL $PPID')).toMatchObject({ failure: { code: 'process-died' } });
  expect((await say('echo back')).text).toBe('back\n');
});

testWithSandbox('after kill -9 of its host, the next runner ends it politely', async () => {
  const { forHost, runner, running, hasSaved, at, list } = setUp();
  const job = JSON.stringify({ ...forHost, prompt: 'sleep 600' });
  const host = spawn(process.execPath, ['--import', 'tsx', HOST, job], {
    env: { PATH: process.env.PATH },
    stdio: 'ignore',
  });
  onCleanUp(() => host.kill('SIGKILL'));
  await until(() => running().includes('sleep 600'));
  host.kill('SIGKILL');
  await once(host, 'exit');

  expect(await runner.endOrphans()).toBeGreaterThanOrEqual(2);
  expect([running(), hasSaved()]).toEqual([[], true]);
  expect([readdirSync(at('records')), list('@')]).toEqual([[], ['readme.txt']]);
});

testWithSandbox('a program that is missing is named', async () => {
  const { say } = setUp({ agent: smallAgent(machine().at('history'), 'no-such-agent') });
  expect(await say('true')).toMatchObject({
    failure: { code: 'cannot-start', message: expect.stringContaining('no-such-agent') },
  });
});

test('with no sandbox, it does not start', async () => {
  const { say } = setUp({ env: { PATH: machine().pathWith('bash') } });
  expect(await say('true')).toMatchObject({
    failure: { code: 'cannot-start', message: expect.stringContaining('needs the sandbox') },
  });
});
