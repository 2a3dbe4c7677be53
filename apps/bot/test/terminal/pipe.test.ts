import { readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { onCleanUp } from '@citadel/test-kit';
import { createTerminalChat, TERMINAL_OWNER } from '../../src/chat/terminal';
import { PassThrough } from 'node:stream';
import { markdown } from '../../src/text/markdown';
import { toRich } from '../../src/text/rich';
import { keys, open, place } from './open';

test('each line is a message from the owner, and answers still print after the input ends', async () => {
  const { chat, input, listening, incoming, seen, flush } = open(false);
  input.end('\ufeff/workers\r\n\n42\nlast');
  await listening;
  expect(incoming()).toMatchObject(
    ['/workers', '42', 'last'].map((text) => ({
      kind: 'message',
      text,
      place,
      senderId: TERMINAL_OWNER,
    })),
  );
  await chat.send(place, { text: markdown('**See** [this](https://a.com/)\n> quoted') });
  await flush();
  expect(seen.raw).toBe('See this (https://a.com/)\n\n│ quoted\n\n');
});

test('ids rise, from the clock, so that a restart repeats none', async () => {
  const before = Date.now() * 1000;
  const { type, seen, chat } = open(false);
  await type('a\nb\n');
  const ids = [...seen.updates.map(({ id }) => id), await chat.send(place, { text: toRich('c') })];
  expect(ids[0]).toBeGreaterThanOrEqual(before);
  expect([...new Set(ids)].sort()).toEqual(ids);
});

test('numbers count up across cards, and a withdrawn one presses nothing', async () => {
  const { chat, type, incoming, seen } = open(false);
  const first = await chat.send(place, { text: toRich('A'), keyboard: keys('Yes', 'No') });
  const second = await chat.send(place, { text: toRich('B'), keyboard: keys('Run') });
  await type('2\n 3 \n');
  await chat.edit(place, first, { text: toRich('A') });
  await type('1\n3 apples\n');
  expect(incoming()).toMatchObject([
    { kind: 'press', messageId: first, data: 'No' },
    { kind: 'press', messageId: second, data: 'Run' },
    { kind: 'message', text: '3 apples' },
  ]);
  expect(seen.raw).toBe('A\n[1] Yes   [2] No\n\nB\n[3] Run\n\nChoice 1 is no longer offered.\n\n');
});

test('drafts and progress do not flood a pipe, but news is printed', async () => {
  const { chat, seen, flush } = open(false);
  const progress = (text: string) => ({ text: toRich(text), keyboard: keys('Stop'), silent: true });
  const id = await chat.send(place, progress('0 s'));
  expect(await chat.draft(place, 1, toRich('So far'))).toBe(true);
  await chat.edit(place, id, progress('3 s'));
  await chat.edit(place, id, { text: toRich('Done') });
  await chat.edit(place, id, { text: toRich('Done') });
  await flush();
  expect(seen.raw).toBe('0 s\n[1] Stop\n\nDone\n\n');
});

test('a silent edit is printed when it answers a press or offers a new choice', async () => {
  const { chat, seen, type, flush } = open(false);
  const id = await chat.send(place, { text: toRich('Card'), keyboard: keys('Approve') });
  await type('1\n');
  await chat.edit(place, id, { text: toRich('Approved'), silent: true });
  await chat.edit(place, id, { text: toRich('Ready'), keyboard: keys('Merge'), silent: true });
  await flush();
  expect(seen.raw).toMatch(/Approved\n\nReady\n\[2] Merge\n\n$/);
});

test('an answered card is not printed again, only its heading and the answer', async () => {
  const { chat, seen, type, flush } = open(false);
  const card = 'Developer\nRun this?\n\nnpm test';
  const id = await chat.send(place, { text: toRich(card), keyboard: keys('Allow') });
  await chat.edit(place, id, { text: toRich(card), keyboard: keys('Allow', 'Always') });
  await type('1\n');
  await chat.edit(place, id, { text: toRich(`${card}\n\nAllowed once.`) });
  await flush();
  expect(seen.raw).toBe(
    `${card}\n[1] Allow\n\nDeveloper\n[1] Allow   [2] Always\n\nDeveloper\nAllowed once.\n\n`,
  );
});

test('a file is saved in a private folder, whatever its name', async () => {
  const { chat, seen, flush } = open(false);
  const file = { name: '../../my report.md', bytes: Buffer.from('text') };
  await chat.send(place, { text: toRich('Report'), file });
  await flush();
  const saved = /📎 (.*\/citadel-\w+\/my_report\.md)\n/.exec(seen.raw)![1]!;
  onCleanUp(() => rmSync(path.dirname(saved), { recursive: true }));
  expect(readFileSync(saved, 'utf8')).toBe('text');
  expect(statSync(path.dirname(saved)).mode & 0o777).toBe(0o700);
});

test('each picture of an album is saved, under its label', async () => {
  const { chat, seen, flush } = open(false);
  const photo = (caption) => ({ name: 'page.png', caption, bytes: Buffer.from(caption) });
  await chat.sendAlbum(place, [photo('before'), photo('after')]);
  await flush();
  const shown = [...seen.raw.matchAll(/(\w+)\n📎 (.*page\.png)\n/g)];
  for (const [, , file] of shown) onCleanUp(() => rmSync(path.dirname(file), { recursive: true }));
  expect(shown.map(([, label, file]) => [label, readFileSync(file, 'utf8')])).toEqual([
    ['before', 'before'],
    ['after', 'after'],
  ]);
});

test('/exit ends the input, and is no message', async () => {
  const { type, listening, incoming } = open(false);
  await type('/Exit\n');
  await listening;
  expect(incoming()).toEqual([]);
});

test('listening ends when the reader of the output has gone', async () => {
  const { output, listening } = open(false);
  output.destroy(new Error('EPIPE'));
  await expect(listening).resolves.toBeUndefined();
});

test('a failure to store a message reaches the caller', async () => {
  const input = new PassThrough().end('hello\n');
  const chat = createTerminalChat({ input, output: new PassThrough(), onInterrupt: () => {} });
  const store = () => {
    throw new Error('disk full');
  };
  await expect(chat.listen(store, new AbortController().signal)).rejects.toThrow('disk full');
});
