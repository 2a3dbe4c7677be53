import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector/promises';
import { onCleanUp, scratchDir, until, writeFiles } from '@citadel/test-kit';
import { createRunner, type Agent } from '../src';
import { collect, REQUEST_USD, setUp } from './setup';

const stored = (threadId: string) =>
  JSON.stringify({ threadId, startedAt: '2026-04-05T10:00:00Z', messageCount: 12 });

test('a thread is one private file, from which a new runner continues it', async () => {
  const { say, file, runner, newRunner, thread, settings, history } = await setUp();
  expect(runner.thread(`${file}/../thread.json`)).toBe(thread);
  expect(thread.info()).toBeUndefined();
  await say('My word is walnut.');
  const first = thread.info();
  expect(first).toEqual({
    threadId: expect.any(String),
    startedAt: expect.any(String),
    messageCount: 1,
  });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  await runner.close();

  writeFileSync(file, `\ufeff${JSON.stringify({ ...first, note: 'mine' })}\r\n`);
  const next = await collect(newRunner().thread(file).run('Which word?', settings));
  expect(next).toMatchObject({ outcome: 'answered', costUsd: REQUEST_USD });
  expect(history()).toContain('walnut');
  expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({
    ...first,
    messageCount: 2,
    note: 'mine',
  });
});

test('new settings bring a new prompt, model, tools and folder to the same history', async () => {
  const { model, say, history, workers } = await setUp();
  await say('My word is walnut.', { systemPrompt: 'Speak Latin.', tools: ['Read'] });
  const changes = { systemPrompt: 'Speak Greek.', tools: ['Grep'], model: 'opus' };
  expect(await say('Again.', changes)).toMatchObject({ costUsd: 2 * REQUEST_USD });

  const request = model.requests[1];
  expect(request).toMatchObject({ model: expect.stringContaining('opus'), tools: ['Grep'] });
  expect(request?.system).toContain('Speak Greek.');
  expect(request?.system).not.toContain('Speak Latin.');
  expect(workers()).toHaveLength(1);

  await say('And elsewhere.', { cwd: scratchDir() });
  expect(history()).toContain('walnut');
});

test.each([
  ['an id of another kind', stored('thread_abc123'), 'thread_abc123'],
  ['an unknown id', ...((id) => [stored(id), id])(randomUUID())],
  ['half a file', '{"threadId": "a', ''],
  ['no object', 'null', ''],
])('%s is reported as lost, once, and a new thread begins', async (_, content, threadId) => {
  const { say, file, thread, settings } = await setUp();
  writeFileSync(file, content);
  thread.warm(settings);
  const { events, outcome } = await say('hello');

  expect(outcome).toBe('answered');
  expect(events[1]).toEqual({ type: 'thread-lost', threadId });
  expect(events[0]).toEqual({ type: 'start', threadId: thread.info()?.threadId });
  expect((await say('again')).events.map(({ type }) => type)).not.toContain('thread-lost');
  expect(thread.info()?.messageCount).toBe(2);
});

test('a reset, or removing the file, begins a new thread', async () => {
  const { say, file, thread, history, workers } = await setUp();
  await say('walnut');
  await thread.reset();
  expect([existsSync(file), workers()]).toEqual([false, []]);
  await say('hazel');
  expect(history()).not.toContain('walnut');
  rmSync(file);
  await say('pecan');
  expect(history()).not.toContain('hazel');
});

test('a thread that cannot be stored is not begun', async () => {
  const { model, runner, cwd, settings } = await setUp();
  const end = await collect(runner.thread(`${cwd}/notes.txt/thread.json`).run('hello', settings));
  const failure = { code: 'cannot-start', message: expect.stringContaining('notes.txt') };
  expect(end).toMatchObject({ failure });
  expect(model.requests).toEqual([]);
});

describe('idle processes', () => {
  test('a warmed one stores nothing, and serves the first run', async () => {
    const { say, thread, settings, workers } = await setUp();
    thread.warm(settings);
    const warmed = await until(() => workers()[0]);
    expect(thread.info()).toBeUndefined();
    await say('hello');
    expect(workers()).toEqual([warmed]);
  });

  test('the one that waited longest makes room', async () => {
    const { say, runner, state, settings, workers } = await setUp({ maxIdleProcesses: 1 });
    await say('hello');
    const [oldest] = workers();
    runner.thread(`${state}/other.json`).warm(settings);
    await until(() => workers().length === 1 && workers()[0] !== oldest);
    expect(await say('again')).toMatchObject({ outcome: 'answered', costUsd: REQUEST_USD });
  });

  test('one retires in time, and its thread goes on', async () => {
    const { say, workers, history } = await setUp({ idleMs: 1 });
    await say('walnut');
    await until(() => workers().length === 0);
    await say('again');
    expect(history()).toContain('walnut');
  });
});

test('another agent can stand in for Claude Code', async () => {
  const agent: Agent = {
    loggedIn: async () => true,
    start: async (_, { resume = 'echo-1' }) => ({
      threadId: resume,
      alive: true,
      run: async ({ text }) => ({ outcome: 'answered', text, costUsd: 0 }),
      close: async () => undefined,
    }),
  };
  const cwd = scratchDir();
  const runner = createRunner({ env: {}, agent });
  const thread = runner.thread(`${cwd}/thread.json`);
  expect(await collect(thread.run('echo', { cwd, access: 'write' }))).toMatchObject({
    text: 'echo',
  });
  expect(thread.info()).toMatchObject({ threadId: 'echo-1', messageCount: 1 });
  await runner.close();
});

test('a thread that is closed and let go is forgotten', async () => {
  const { runner, state, settings } = await setUp();
  async function job(file: string) {
    const thread = runner.thread(file);
    await thread.run('hello', settings);
    await thread.close();
    return new WeakRef(thread);
  }
  const closed = await job(`${state}/a.json`);
  const inspector = new Session();
  inspector.connect();
  onCleanUp(() => inspector.disconnect());
  await until(() => inspector.post('HeapProfiler.collectGarbage').then(() => !closed.deref()));
  expect(runner.thread(`${state}/a.json`).info()?.messageCount).toBe(1);
});

test('an edited CLAUDE.md reaches the next run, with the history intact', async () => {
  const { model, say, cwd, history } = await setUp();
  writeFiles(cwd, { 'CLAUDE.md': 'Indent with tabs.' });
  await say('walrus');
  writeFiles(cwd, { 'CLAUDE.md': 'Indent with spaces.' });
  await say('again');
  expect(model.requests.at(-1).system).toContain('Indent with spaces.');
  expect(history()).toContain('walrus');
});
