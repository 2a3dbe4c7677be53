import { existsSync } from 'node:fs';
import { tool, until } from '@citadel/test-kit';
import type { Question } from '../src';
import { ALLOW, never, setUp, WRITE } from './setup';

const input = {
  $schema: 'https://json-schema.org/draft/2020-12/schema',
  type: 'object',
  properties: { outcome: { enum: ['done', 'blocked'] } },
  required: ['outcome'],
};
const HOST = { hostTools: [{ name: 'finish', description: 'Ends the work.', input }] };
const finish = (outcome: unknown) => tool('mcp__citadel__finish', { outcome });

const question = (text: string) => ({
  question: text,
  header: 'Choice',
  multiSelect: false,
  options: ['Yes', 'No'].map((label) => ({ label, description: `${label}, please` })),
});

test('a host tool is in the first request, and sees only input that fits its schema', async () => {
  const { model, say } = await setUp();
  model.on('go', finish('maybe'), finish('blocked'), finish('done'), 'Over.');
  const calls: unknown[] = [];
  await say('go', HOST, {
    async onTool(name, given) {
      if (calls.push([name, given]) === 1) throw new Error('The disk is full.');
      return { text: 'Accepted.' };
    },
  });

  expect(model.requests[0]?.tools).toContain('mcp__citadel__finish');
  expect(calls).toEqual([
    ['finish', { outcome: 'blocked' }],
    ['finish', { outcome: 'done' }],
  ]);
  expect(model.requests.at(-1)?.toolResults).toEqual([
    { text: expect.stringContaining('outcome'), isError: true },
    { text: expect.stringContaining('The disk is full.'), isError: true },
    { text: expect.stringContaining('Accepted.'), isError: false },
  ]);
});

test("Claude Code's timeouts for MCP tools do not cut a host tool short", async () => {
  const env = { MCP_TOOL_TIMEOUT: '1000', CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: '1000' };
  const { model, say } = await setUp({ env });
  model.on('go', finish('done'));
  const onTool = () =>
    new Promise<{ text: string }>((done) => setTimeout(done, 2500, { text: 'Ok' }));
  await say('go', HOST, { onTool });
  expect(model.requests.at(-1)?.toolResults).toEqual([{ text: 'Ok', isError: false }]);
});

test('cancelling withdraws an open call, even one that never returns', async () => {
  const { model, say } = await setUp();
  model.on('go', finish('done'));
  const stop = new AbortController();
  let withdrawn: AbortSignal | undefined;
  const end = await say('go', HOST, {
    signal: stop.signal,
    onTool(_name, _input, signal) {
      withdrawn = signal;
      stop.abort();
      return never();
    },
  });
  expect([end.outcome, withdrawn?.aborted]).toEqual(['cancelled', true]);
  expect((await say('next', HOST)).outcome).toBe('answered');
});

test('a read-only worker asks its questions one at a time, and hears the answers', async () => {
  const { model, say } = await setUp();
  const ask = (...texts: string[]) => tool('AskUserQuestion', { questions: texts.map(question) });
  model.on('plan', [ask('Cache?', 'Redis?'), ask('Today?')]);
  const log: string[] = [];
  async function onQuestion({ question: text, options }: Question) {
    log.push(`${text} ${options.map(({ label }) => label).join('/')}`);
    await new Promise(setImmediate);
    log.push('answered');
    return text === 'Redis?' ? undefined : `Surely ${text.slice(0, -1)}`;
  }
  await say('plan', { tools: ['Read', 'AskUserQuestion'] }, { onQuestion });

  expect(log.filter((_, index) => index % 2 === 1)).toEqual(Array(3).fill('answered'));
  expect(log).toContain('Redis? Yes/No');
  expect(model.requests.at(-1)?.toolResults).toEqual([
    { text: expect.stringMatching(/Surely Cache.*No answer/s), isError: false },
    { text: expect.stringContaining('Surely Today'), isError: false },
  ]);
});

test('with nobody to answer, the worker is told so and goes on', async () => {
  const { model, say } = await setUp();
  model.on(
    'go',
    tool('AskUserQuestion', { questions: [question('Cache?')] }),
    tool('Bash', { command: 'touch made', dangerouslyDisableSandbox: true }),
    finish('done'),
  );
  const end = await say('go', { ...WRITE, ...HOST, tools: ['Bash', 'AskUserQuestion'] });
  expect(end.outcome).toBe('answered');
  expect(model.requests.at(-1)?.toolResults).toEqual([
    { text: expect.stringContaining('No answer'), isError: true },
    { text: expect.stringContaining('Nobody'), isError: true },
    { text: expect.stringContaining('Nobody'), isError: true },
  ]);
});

test('each run uses the handlers that it was given, in the same process', async () => {
  const { model, thread, settings, workers } = await setUp();
  model.on('go', finish('done'), ({ toolResults }) => toolResults[0]!.text);
  const replying = (text: string) => {
    const hostTools = [{ ...HOST.hostTools[0]!, handler: async () => ({ text }) }];
    return thread.run('go', { ...settings, hostTools });
  };

  expect(await replying('first')).toMatchObject({ type: 'end', text: 'first' });
  const before = workers();
  expect(await replying('second')).toMatchObject({ outcome: 'answered', text: 'second' });
  expect(workers()).toEqual(before);
});

test("a tool's event tells its kind, and a host tool's own name", async () => {
  const { model, say, cwd } = await setUp();
  const file_path = `${cwd}/notes.txt`;
  model.on('go', [tool('Read', { file_path }), tool('Grep', { pattern: 'a' }), finish('done')]);
  const { events } = await say('go', HOST);
  expect(events.filter(({ type }) => type === 'tool-use')).toMatchObject([
    { tool: 'Read', kind: 'read' },
    { tool: 'Grep', kind: 'search' },
    { tool: 'mcp__citadel__finish', kind: 'host', hostTool: 'finish' },
  ]);
});

describe('beforeWrite', () => {
  const touch = (name: string) => tool('Bash', { command: `touch ${name}` });

  test('is not called for a run that reads, and once before the writes of one that writes', async () => {
    const { model, say, cwd, thread, settings } = await setUp();
    const subagent = (prompt: string) => tool('Agent', { description: 'Help', prompt });
    model.on('look', tool('Read', { file_path: `${cwd}/notes.txt` }), finish('done'));
    model.on('work', [subagent('left'), subagent('right')], touch('c'));
    model.on('left', touch('a'));
    model.on('right', tool('Write', { file_path: `${cwd}/b`, content: '' }));
    const made = () => ['a', 'b', 'c'].filter((name) => existsSync(`${cwd}/${name}`));
    const seen: string[][] = [];
    await say('look', { ...WRITE, ...HOST }, { beforeWrite: async () => void seen.push(made()) });
    expect(seen).toEqual([]);

    let writes = 0;
    async function beforeWrite() {
      await until(() => writes === 2);
      seen.push(made());
    }
    const run = thread.run('work', { ...settings, ...WRITE }, { ...ALLOW, beforeWrite });
    for await (const event of run) {
      if (event.type === 'tool-use' && event.kind !== 'note') writes++;
    }
    expect([seen, made()]).toEqual([[[]], ['a', 'b', 'c']]);
  });

  test('refuses the call when it rejects, and is tried again for the next', async () => {
    const { model, say, cwd } = await setUp();
    model.on('work', touch('a'), touch('b'));
    let tries = 0;
    async function beforeWrite() {
      if (++tries === 1) throw new Error('The disk is full.');
    }
    await say('work', WRITE, { ...ALLOW, beforeWrite });

    expect(model.requests.at(-1)?.toolResults[0]?.text).toContain('The disk is full.');
    expect([existsSync(`${cwd}/a`), existsSync(`${cwd}/b`)]).toEqual([false, true]);
  });
});
