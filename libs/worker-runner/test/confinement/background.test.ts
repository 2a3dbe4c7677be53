import { exec } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { promisify } from 'node:util';
import { onCleanUp, testWithSandbox, tool, until } from '@citadel/test-kit';
import { openGate } from '../../src/agents/claude/gate';
import { execConfined } from '../../src/sandbox';
import { policyOf } from '../../src/sandbox/judge';
import { ALLOW } from '../../src/sandbox/ruling';
import type { Env, WorkerSettings } from '../../src/settings';
import { bash, grep, machine, read, SECRET, worker, write } from './setup';

const sandbox = { works: true } as const;

/** A program with several threads, as the machine sees it from outside the sandbox. */
function server() {
  const name = randomUUID();
  const program = `require('fs').writeFileSync('up', ''); setInterval(() => {}, 1000)`;
  const inProc = (path: string) => {
    try {
      return readFileSync(`/proc/${path}`, 'utf8');
    } catch {
      return '';
    }
  };
  const pid = () => readdirSync('/proc').find((id) => inProc(`${id}/cmdline`).startsWith(name))!;
  return {
    start: `(exec -a ${name} node -e "${program}") >/dev/null 2>&1 & until [ -e up ]; do sleep 0.02; done`,
    pid,
    isHeld: () =>
      readdirSync(`/proc/${pid()}/task`).every((id) => /State:\s*t/.test(inProc(`${id}/status`))),
  };
}

/** Calls the hooks as Claude Code does, so that a test can look between a call's start and end. */
async function gateOf(settings: WorkerSettings, env: Env) {
  const policy = await policyOf(settings, env, async () => sandbox);
  const gate = openGate(settings, policy, {
    env,
    permit: async () => ALLOW,
    recordsDir: undefined,
  });
  onCleanUp(gate.endRun);
  const fire = (name: string, id: string, more = {}) =>
    gate.options.hooks[name][0].hooks[0](
      { hook_event_name: name, tool_use_id: id, cwd: settings.cwd, transcript_path: '/t', ...more },
      id,
      new AbortController(),
    );
  const begin = async (id: string, { name, input }: ReturnType<typeof tool>) =>
    (await fire('PreToolUse', id, { tool_name: name, tool_input: input })).hookSpecificOutput;
  const run = async (command: string) =>
    promisify(exec)((await begin(randomUUID(), bash(command))).updatedInput.command);
  return { ...gate, fire, begin, run };
}

testWithSandbox('nothing moves or starts until the last file tool has ended', async () => {
  const { at, cwd, env, list } = machine();
  const { start, pid, isHeld } = server();
  const gate = await gateOf({ cwd, access: 'write' }, env);
  await gate.run(start);

  await Promise.all([gate.begin('a', read(at('@/readme.txt'))), gate.begin('b', write(at('@/b')))]);
  const late = gate.run('touch late');
  process.kill(Number(pid()), 'SIGCONT');
  await gate.fire('PostToolUse', 'a');
  await execConfined('true', { cwd: machine().cwd, env, sandbox });
  expect([isHeld(), list('@').includes('late')]).toEqual([true, false]);

  await gate.fire('PostToolUseFailure', 'b');
  await late;
  expect([isHeld(), list('@').includes('late')]).toEqual([false, true]);
});

testWithSandbox(
  "a reader's file tool holds the commands in its folder, and no others",
  async () => {
    const [here, elsewhere] = [machine(), machine()];
    const [near, far] = [server(), server()];
    const stop = new AbortController();
    const options = { env: here.env, sandbox, signal: stop.signal };
    const checks = [
      execConfined(`${near.start}; wait`, { ...options, cwd: here.cwd }),
      execConfined(`${far.start}; wait`, { ...options, cwd: elsewhere.cwd }),
    ];
    onCleanUp(() => (stop.abort(), Promise.all(checks)));
    await until(() => [here, elsewhere].every(({ list }) => list('@').includes('up')));
    const gate = await gateOf({ cwd: here.cwd, access: 'read-only' }, here.env);

    await gate.begin('a', grep());
    expect([near.isHeld(), far.isHeld()]).toEqual([true, false]);

    await gate.endRun();
    await until(() => !near.isHeld());
  },
);

testWithSandbox('a link that appears after the first look at a path gains nothing', async () => {
  const { at, cwd, link, list } = machine({ '@/state/queue': '' });
  const settings = { cwd, access: 'write' as const, confinement: { denyWrite: [at('@/state')] } };
  const { model, thread, seen } = await worker(at('home'), settings);
  model.on('begin', write(at('@/door/new')));

  await thread.run({ text: 'begin' }, settings, {
    beforeWrite: async () => link('@/door', '@/state'),
  });

  expect([list('@/state'), seen()]).toEqual([['queue'], expect.stringContaining('is protected')]);
});

testWithSandbox('commands go on after any end of a file tool, also among subagents', async () => {
  const { at, cwd } = machine({ '@/state/token': SECRET });
  const confinement = { denyRead: [at('@/state')] };
  const writer = await worker(at('home'), { cwd, access: 'write', confinement });
  const busy = 'while :; do sh -c /bin/true; done >/dev/null 2>&1 &';
  const helper = tool('Agent', { description: 'Help', prompt: 'help me' });
  const calls = [read(at('@/readme.txt')), read(at('@/gone')), read(at('@/state/token')), grep()];
  writer.model.on('help me', [bash('ls'), ...calls], write(at('@/new')), bash('echo helped'));
  writer.model.on('begin', bash(busy), [helper, helper, ...calls], bash('echo goes on'));

  await writer.say('begin');

  expect(writer.model.requests.at(-1)!.toolResults.at(-1)!.text).toBe('goes on');
  expect(writer.seen()).toContain('plain words');
  expect(writer.seen()).not.toMatch(new RegExp(`${SECRET}|cannot be paused`));
});

testWithSandbox(
  'a server goes on while the owner is asked, who allows only that file',
  async () => {
    const { at, cwd, link, list } = machine({ 'shown/.keep': '', 'other/.keep': '' });
    const { start, isHeld } = server();
    link('@/door', 'shown');
    const writer = await worker(at('home'), { cwd, access: 'write' });
    let wasHeld;
    writer.answer = () => {
      wasHeld = isHeld();
      rmSync(at('@/door'));
      link('@/door', 'other');
      return 'once';
    };

    const [, written] = await writer.tries(bash(start), write(at('@/door/new')), bash('true'));

    expect([wasHeld, written!.text]).toEqual([false, expect.stringContaining('leads elsewhere')]);
    expect([list('shown'), list('other')]).toEqual([['.keep'], ['.keep']]);
  },
);

testWithSandbox('a host tool can have the commands held for its call', async () => {
  const { at, cwd } = machine();
  const { start, isHeld } = server();
  const handler = async () => ({ text: String(isHeld()) });
  const hostTools = [
    { name: 'capture', description: 'Reads the work.', input: {}, handler, holdsCommands: true },
    { name: 'plain', description: 'Reads nothing.', input: {}, handler },
  ];
  const writer = await worker(at('home'), { cwd, access: 'write', hostTools });

  const [, during, , after] = await writer.tries(
    bash(start),
    tool('mcp__citadel__capture'),
    bash('true'),
    tool('mcp__citadel__plain'),
  );

  expect([during!.text, after!.text]).toEqual(['true', 'false']);
});
