import { appendFileSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { until } from '@citadel/test-kit';
import { coded, DAY_MS, fixture, numbers, take } from './fixture';

/** Does `action` while the follower waits, so that only a file event can wake it. */
async function wokenBy(stream: Parameters<typeof take>[0], action: () => unknown) {
  const next = take(stream, 1);
  await nextTurn();
  await action();
  return numbers(await next)[0];
}

const watchers = () => process.getActiveResourcesInfo().filter((it) => it === 'FSEventWrap').length;

test('following starts at the end as of the call, not of the first pull', async () => {
  const { logs } = fixture();
  logs.append('chat', { n: 1 });
  const stream = logs.follow();
  logs.append('chat', { n: 2 });
  expect(numbers(await take(stream, 1))).toEqual([2]);
});

test('a follower wakes for a new folder, a new line, a new day and a new category', async () => {
  const { logs, open, clock, root } = fixture();
  const stream = open().follow();
  const first = wokenBy(stream, async () => {
    expect(readdirSync(root)).toEqual([]);
    mkdirSync(`${root}/state`);
    await nextTurn();
    logs.append('chat', { n: 1 });
  });
  expect(await first).toBe(1);
  expect(await wokenBy(stream, () => logs.append('chat', { n: 2 }))).toBe(2);
  clock.ms += DAY_MS;
  expect(await wokenBy(stream, () => logs.append('chat', { n: 3 }))).toBe(3);
  expect(await wokenBy(stream, () => logs.append('specs', { n: 4 }))).toBe(4);
});

test('a line that arrives in two halves is given once, when it is whole', async () => {
  const { logs, today } = fixture();
  logs.append('chat', { n: 1 });
  appendFileSync(today('chat'), '{"n":');
  const stream = logs.follow();
  expect(await wokenBy(stream, () => appendFileSync(today('chat'), '2}'))).toBe(2);
  appendFileSync(today('chat'), '\n');
  expect(await wokenBy(stream, () => logs.append('chat', { n: 3 }))).toBe(3);
});

test.each<[string, (dir: string) => void]>([
  ['deleted', (dir) => rmSync(dir, { recursive: true })],
  ['deleted with its parent', (dir) => rmSync(dirname(dir), { recursive: true })],
  ['moved', (dir) => renameSync(dir, `${dir}.old`)],
  ['moved with its parent', (dir) => renameSync(dirname(dir), `${dirname(dir)}.old`)],
])('a follower goes on after the folder is %s', async (_, remove) => {
  const { logs, dir } = fixture();
  logs.append('chat', { n: 1 });
  const stream = logs.follow();
  const afterRemoval = wokenBy(stream, async () => {
    remove(dir);
    await nextTurn();
    logs.append('chat', { n: 2 });
  });
  expect(await afterRemoval).toBe(2);
  expect(await wokenBy(stream, () => logs.append('chat', { n: 3 }))).toBe(3);
});

test('a follower that is behind goes on when its file starts anew', async () => {
  const { logs, today } = fixture();
  const stream = logs.follow();
  for (const n of [1, 2, 3]) logs.append('chat', { n, pad: 'x'.repeat(70_000) });
  await take(stream, 1);
  rmSync(today('chat'));
  logs.append('chat', { n: 4 });
  expect(numbers(await take(stream, 1))).toEqual([4]);
  expect(await wokenBy(stream, () => logs.append('specs', { n: 5 }))).toBe(5);
});

test("a late line in yesterday's file is not lost to a follower that resumes", async () => {
  const { logs, clock } = fixture();
  logs.append('chat', { n: 1 });
  clock.ms += DAY_MS;
  logs.append('chat', { n: 2 });
  const from = logs.cursor();
  clock.ms -= DAY_MS;
  logs.append('chat', { n: 3 });
  expect(numbers((await logs.read('chat', { before: from })).records)).toEqual([1, 2]);
  expect(numbers(await take(logs.follow({ from }), 1))).toEqual([3]);
});

test('a cursor into pruned days goes on with what is left', async () => {
  const { logs, clock } = fixture();
  logs.append('chat', { n: 1 });
  const from = logs.cursor();
  clock.ms += DAY_MS;
  logs.append('chat', { n: 2 });
  logs.prune(0);
  expect(numbers(await take(logs.follow({ from }), 1))).toEqual([2]);
});

test('following some categories keeps the place in the others', async () => {
  const { logs } = fixture();
  logs.append('a', { n: 1 });
  const stream = logs.follow({ categories: ['a-b'] });
  logs.append('a', { n: 2 });
  logs.append('a-b', { n: 3 });
  const [{ entry, cursor }] = await take(stream, 1);
  expect(entry.n).toBe(3);
  expect(numbers(await take(logs.follow({ from: cursor }), 1))).toEqual([2]);
});

test.each(['', 'nonsense', '2', '1~', '1~chat.1.2', '1~../a.1.2.3', '1~chat.1.-2.3'])(
  'the cursor %j is refused at once',
  async (cursor) => {
    const { logs } = fixture();
    expect(() => logs.follow({ from: cursor })).toThrow(coded('bad-cursor'));
    await expect(logs.read('chat', { before: cursor })).rejects.toEqual(coded('bad-cursor'));
  },
);

test.each(['abort', 'close'])('%s ends waiting and stalled followers alike', async (way) => {
  await until(() => watchers() === 0);
  const { logs } = fixture();
  const stop = new AbortController();
  const follow = () => logs.follow({ signal: stop.signal });
  const [stalled, unstarted] = [follow(), follow()];
  logs.append('chat', { n: 1 });
  logs.append('chat', { n: 2 });
  await take(stalled, 1);
  const waiting = follow().next();
  await nextTurn();
  expect(watchers()).toBeGreaterThan(0);

  if (way === 'abort') stop.abort();
  else logs.close();
  await until(() => watchers() === 0);
  for (const next of [waiting, stalled.next(), unstarted.next()]) {
    expect(await next).toMatchObject({ done: true });
  }
});

test('leaving the loop stops the watching', async () => {
  const { logs } = fixture();
  const stream = logs.follow();
  logs.append('chat', { n: 1 });
  for await (const { entry } of stream) {
    expect(entry.n).toBe(1);
    break;
  }
  await until(() => watchers() === 0);
});
