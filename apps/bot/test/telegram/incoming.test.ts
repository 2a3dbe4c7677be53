import { stopData } from '../../src/chat/chat';
import { asTyped } from '../../src/chat/telegram/as-typed';
import { toRich } from '../../src/text/rich';
import { connect } from './connect';

async function listening() {
  const connection = await connect();
  connection.listen();
  return connection;
}

test('a message carries its sender, place and time, but an anonymous admin is nobody', async () => {
  const { telegram, received, place } = await listening();
  const { id } = telegram.say('hello', { date: 1_700_000_000_000 });
  telegram.say('/approve abc', { anonymous: true });
  const [owner, anonymous] = await received(2);
  expect(owner).toEqual({
    kind: 'message',
    place,
    senderId: telegram.ownerId,
    messageId: id,
    sentAt: 1_700_000_000_000,
    text: 'hello',
    attachments: [],
  });
  expect(anonymous.senderId).toBeUndefined();
});

test('a topic is a place, its implicit reply is no reply, and a reply in General is no topic', async () => {
  const { telegram, received } = await listening();
  const chatId = telegram.groupId;
  const first = telegram.say('one two', { topic: 7 });
  telegram.say('answer', { replyTo: first, quote: 'two' });
  telegram.say('answer', { replyTo: telegram.say('general', { topic: 1 }) });
  const [plain, quoting, , inGeneral] = await received(4);
  expect([plain.place, plain.replyTo]).toEqual([{ chatId, topicId: 7 }, undefined]);
  expect(quoting.replyTo).toEqual({ messageId: first.id, text: 'one two', quote: 'two' });
  expect([inGeneral.place, inGeneral.replyTo.text]).toEqual([{ chatId }, 'general']);
});

test('every kind of forward is marked with its author', async () => {
  const { telegram, received } = await listening();
  const origins = [
    { sender_user: { first_name: 'First', last_name: 'Last' } },
    { chat: { title: 'Channel' } },
    { sender_chat: { title: 'Group' } },
    { type: 'yet to be invented' },
  ];
  telegram.say('/run all', { forwardedFrom: 'Hidden' });
  for (const forward_origin of origins) telegram.say('/run all', { fields: { forward_origin } });
  const authors = (await received(5)).map(({ forwardedFrom }) => forwardedFrom);
  expect(authors).toEqual(['Hidden', 'First Last', 'Channel', 'Group', 'someone']);
});

test('files are told apart, and service messages are dropped', async () => {
  const { telegram, chat, received } = await listening();
  const bytes = Buffer.from([0, 255, 128]);
  telegram.say('', { fields: { new_chat_title: 'Renamed' } });
  telegram.say('/c look', { photo: bytes, albumId: 'a' });
  telegram.say('', { document: { name: 'a.png', bytes, mimeType: 'image/png' } });
  telegram.say('', { document: { name: 'a.svg', bytes, mimeType: 'image/svg+xml' } });
  telegram.say('', { voice: bytes });
  telegram.say('', { fields: { video: { file_id: 'v', mime_type: 'video/mp4' } } });
  telegram.say('', { sticker: true });
  const messages = await received(6);
  const files = messages.map(({ attachments }) => attachments[0]);
  expect(messages[0]).toMatchObject({ text: '/c look', albumId: 'a' });
  expect(files.map(({ kind }) => kind).join(' ')).toBe('file file file voice file unsupported');
  expect(files.map(({ name }) => name).join(' ')).toBe(
    'image.jpg a.png a.svg voice.ogg video.mp4 ',
  );
  expect(files[5].what).toBe('a sticker');
  expect(files[2]).toMatchObject({ name: 'a.svg', bytes: 3 });
  expect(await chat.download(files[0].fileId, new AbortController().signal)).toEqual(bytes);
});

test('a download that is too big is refused, and an error page is never taken for the file', async () => {
  const { telegram, chat, received } = await listening();
  telegram.say('', { document: { name: 'big', bytes: 'x', size: 21 * 2 ** 20 } });
  telegram.say('', { document: { name: 'small', bytes: 'x' } });
  const [big, small] = (await received(2)).map(({ attachments }) => attachments[0].fileId);
  const { signal } = new AbortController();
  await expect(chat.download(big, signal)).rejects.toMatchObject({ code: 'refused' });
  telegram.fail('download', { status: 502, html: true });
  await expect(chat.download(small, signal)).rejects.toMatchObject({ code: 'unavailable' });
  telegram.fail('download', { status: 403 });
  await expect(chat.download(small, signal)).rejects.toMatchObject({ code: 'refused' });
});

test('a press names the presser, and an edit comes without its text', async () => {
  const { telegram, chat, place, received } = await listening();
  await chat.send(place, { text: toRich('Card'), keyboard: [[{ label: 'Approve', data: 'a:1' }]] });
  const card = await telegram.next('Card');
  const { id: pressId } = telegram.press(card, 'Approve', { from: 666 });
  const said = telegram.say('hello');
  telegram.editMessage(said, '/run all');
  const [press, , edit] = await received(3);
  expect(press).toEqual({
    kind: 'press',
    pressId,
    place,
    senderId: 666,
    messageId: card.id,
    data: 'a:1',
  });
  expect(edit).toEqual({
    kind: 'edit',
    place,
    senderId: telegram.ownerId,
    messageId: said.id,
    fingerprint: expect.stringMatching(/^[\w-]+$/),
  });
  await chat.acknowledge(pressId);
  expect(telegram.acknowledged).toEqual([pressId]);
});

test("a stopped draft is a press by the chat's user, whether its id comes as a number or as text", async () => {
  const { telegram, chat, place, received } = await listening();
  await chat.draft(place, 5, toRich('So far'));
  telegram.stopDraft();
  telegram.push({
    stopped_message_generation: { chat: { id: place.chatId, type: 'private' }, draft_id: '5' },
  });
  const press = { kind: 'press', place, senderId: telegram.ownerId, data: stopData(5) };
  expect(await received(2)).toEqual([press, press]);
});

test.each([
  ['😀 fix parse now', 'parse', { type: 'code' }, '😀 fix `parse` now'],
  [
    'see the docs',
    'docs',
    { type: 'text_link', url: 'https://a.example/' },
    'see the [docs](https://a.example/)',
  ],
  ['run a `b`', 'a `b`', { type: 'code' }, 'run `` a `b` ``'],
  [
    '/d try x = 1 please',
    'x = 1',
    { type: 'pre', language: 'js' },
    '/d try \n```js\nx = 1\n```\n please',
  ],
  ['x = 1', 'x = 1', { type: 'pre' }, '```\nx = 1\n```'],
  ['/C@some_bot parse is slow', 'parse', { type: 'code' }, '/C@some_bot `parse` is slow'],
  ['/w:ui-designer fix Nav', 'Nav', { type: 'code' }, '/w:ui-designer fix `Nav`'],
  ['/usr/bin/env fails', '/usr/bin/env', { type: 'code' }, '`/usr/bin/env` fails'],
  ['/w ui-designer hello', 'ui-designer', { type: 'code' }, '/w ui-designer hello'],
  ['/approve a1, b2', 'b2', { type: 'code' }, '/approve a1, b2'],
  ['/reject a1 too big', 'a1', { type: 'code' }, '/reject a1 too big'],
  ['/run a1', '/run a1', { type: 'code' }, '/run a1'],
  ['/d fix init.py', 'init', { type: 'italic' }, '/d fix __init__.py'],
  ['if a  b  c', ' b ', { type: 'spoiler' }, 'if a || b || c'],
  ['use Redis SQLite', 'Redis', { type: 'strikethrough' }, 'use ~~Redis~~ SQLite'],
  ['/stop', '/stop', { type: 'bold' }, '/stop'],
  ['see a.example', 'a.example', { type: 'url' }, 'see a.example'],
])('%j with %j as %j reads %j', (text, part, style, typed) => {
  expect(asTyped(text, [{ ...style, offset: text.indexOf(part), length: part.length }])).toBe(
    typed,
  );
});

test('marks within each other, or side by side, are put back in their order', () => {
  const entities = [
    { type: 'code', offset: 4, length: 1 },
    { type: 'bold', offset: 0, length: 5 },
    { type: 'italic', offset: 5, length: 1 },
  ];
  expect(asTyped('fix ab', entities)).toBe('**fix `a`**__b__');
});
