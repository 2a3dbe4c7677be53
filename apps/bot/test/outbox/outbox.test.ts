import { until } from '@citadel/test-kit';
import { jest } from '@jest/globals';
import { markdown } from '../../src/text/markdown';
import { fillDisk, openOutbox } from './open';

const saying = (text) => (call) => call.params.text === text;
const NOTICE = expect.stringContaining('A message was not delivered');

test('5xx, a proxy page, a reset and silence are retried, in order and with no repeat', async () => {
  const { telegram, post, arrived } = await openOutbox(1500);
  const faults = [{ status: 500 }, { status: 502, html: true }, 'reset', 'hang'] as const;
  faults.forEach((fault, index) => telegram.fail(saying(`${index}`), fault));
  post('0', '1', '2', '3', '4');
  expect(await arrived()).toEqual(['0', '1', '2', '3', '4']);
  expect(telegram.tally.faults).toBe(4);
});

test('nothing is sent to a chat before its retry_after is over', async () => {
  const { telegram, post, arrived } = await openOutbox();
  telegram.fail('sendMessage', { retryAfter: 1 });
  post('a', 'b');
  expect(await arrived()).toEqual(['a', 'b']);
  expect(telegram.calls[1].at - telegram.calls[0].at).toBeGreaterThan(990);
});

const photo = (n: number) => ({
  name: `${n}.png`,
  caption: `Picture ${n}`,
  bytes: Buffer.from(`\x89PNG ${'sk-chance-match-12345 '.repeat(n)}`, 'latin1'),
});

test('pictures follow their text in silent albums of ten, byte for byte, also on a retry', async () => {
  const { telegram, outbox, place, secrets, arrived } = await openOutbox();
  secrets.add(['sk-chance-match-12345']);
  telegram.fail('sendMediaGroup', { status: 500 });
  const album = Array.from({ length: 11 }, (_, n) => photo(n));
  const about = { project: '/shop', job: 's1' };
  outbox.post(place, { text: 'Pictures', album, about });

  expect(await arrived()).toEqual(['Pictures', ...album.map(({ caption }) => caption)]);
  const photos = telegram.messages.slice(1);
  expect(photos.map(({ file }) => file.bytes)).toEqual(album.map(({ bytes }) => bytes));
  expect(photos.filter(({ albumId }) => albumId)).toHaveLength(10);
  for (const { id, silent, file } of photos) {
    expect([silent, file.kind, outbox.sent.about(place.chatId, id)]).toEqual([
      true,
      'photo',
      about,
    ]);
  }
});

test('an album that is refused arrives picture by picture', async () => {
  const { telegram, outbox, place, arrived } = await openOutbox();
  outbox.post(place, { text: '', album: [photo(1), { ...photo(2), bytes: Buffer.from('odd') }] });
  await arrived();
  expect(telegram.messages.map(({ file }) => file.kind)).toEqual(['photo', 'document']);
});

test('a message repeats when its acknowledgement is lost', async () => {
  const { telegram, post, arrived } = await openOutbox();
  telegram.fail('sendMessage', 'lost-ack');
  post('a', 'b');
  expect(await arrived()).toEqual(['a', 'a', 'b']);
});

test('refused formatting falls back to plain text, with links written out', async () => {
  const { telegram, post, arrived } = await openOutbox();
  const refusal = { status: 400, description: "Bad Request: can't parse entities" };
  telegram.fail(({ params }) => params.entities?.length > 0, refusal, Infinity);
  post(markdown('**See** [this](https://example.com/a)'));
  expect(await arrived()).toEqual([expect.stringMatching(/^See this.*https:\/\/example.com\/a/)]);
});

test('a refused message blocks no other, is reported once, and arrives when it can', async () => {
  const { telegram, outbox, post, arrived } = await openOutbox();
  const mend = telegram.fail(saying('bad'), { status: 400 }, Infinity);
  post('bad', 'good');
  await arrived();
  outbox.resume();
  expect(await arrived()).toEqual([NOTICE, 'good']);
  expect(outbox.undelivered).toBe(1);
  mend();
  outbox.resume();
  expect(await arrived()).toEqual([NOTICE, 'good', 'bad']);
  expect(outbox.undelivered).toBe(0);
});

test('a long outage keeps the order, while a message that alone draws 500s steps aside', async () => {
  const [outage, poisoned] = [await openOutbox(), await openOutbox()];
  // It ends just after the first message has failed once more.
  outage.telegram.fail('sendMessage', { status: 502 }, 7);
  poisoned.telegram.fail(saying('a'), { status: 500 }, Infinity);
  for (const { post } of [outage, poisoned]) post('a', 'b', 'c');
  expect(await poisoned.arrived()).toEqual(['b', NOTICE, 'c']);
  expect(await outage.arrived()).toEqual(['a', 'b', 'c']);
  const times = outage.telegram.calls.filter(saying('a')).map(({ at }) => at);
  expect(times[5] - times[4]).toBeGreaterThan(3000);
});

test('what was sent while the bot was blocked arrives in order, however long that took', async () => {
  const { telegram, outbox, post, arrived } = await openOutbox();
  const unblock = telegram.fail('*', { status: 403, description: 'bot was blocked' }, Infinity);
  post('a', 'b');
  for (let hour = 0; hour < 35; hour++) {
    await arrived();
    outbox.resume({ hopeless: true });
  }
  await arrived();
  unblock();
  outbox.resume({ hopeless: true });
  expect(await arrived()).toEqual(['a', 'b']);
});

test("one chat's flood limit holds up no other, and a lost group's messages go to the owner", async () => {
  const { telegram, outbox, post } = await openOutbox();
  telegram.say('hello', { topic: 7 });
  telegram.fail(saying('flooded'), { retryAfter: 3600 });
  outbox.post({ chatId: telegram.groupId }, { text: 'flooded' });
  outbox.post({ chatId: -42 }, { text: 'for a group that is gone' });
  post('private');
  await telegram.next('private');
  expect((await telegram.next('that is gone')).chatId).toBe(telegram.ownerId);
});

test('a message is sent only if the transaction that posts it commits', async () => {
  const { db, post, arrived } = await openOutbox();
  const fail = () => {
    post('never');
    throw new Error('undone');
  };
  expect(() => db.transaction(fail)).toThrow('undone');
  post('kept');
  expect(await arrived()).toEqual(['kept']);
});

test('a message whose arrival cannot be stored is not sent again', async () => {
  const { db, post, arrived } = await openOutbox();
  let refusals = 0;
  db.onCannotStore = () => refusals++;
  post('a', 'b');
  const makeRoom = fillDisk(db);
  await until(() => refusals >= 2);
  makeRoom();
  expect(await arrived()).toEqual(['a', 'b']);
});

test('progress that was shown on a full disk is still taken away', async () => {
  const { telegram, db, outbox, place } = await openOutbox();
  let refusals = 0;
  db.onCannotStore = () => refusals++;
  const makeRoom = fillDisk(db);
  outbox.showLive(place, 'progress', () => ({ text: 'Thinking' }));
  await until(() => refusals > 0);
  makeRoom();
  outbox.remove(place, 'progress');
  await until(() => !outbox.busy);
  expect(telegram.messages).toMatchObject([{ text: 'Thinking', deleted: true }]);
});

test('a view that ends on a full disk troubles nobody, and is cleared once there is room', async () => {
  const { telegram, db, outbox, place, arrived } = await openOutbox();
  outbox.showLive(place, 'progress', () => ({ text: 'Working' }));
  await arrived();
  const makeRoom = fillDisk(db);
  outbox.whenThereIsRoom(() => outbox.remove(place, 'progress'));
  makeRoom();
  await until(() => telegram.messages[0].deleted);
});

test('a message that fails in a way that nobody foresaw holds up no other', async () => {
  const { chat, post, arrived } = await openOutbox();
  jest.spyOn(chat, 'send').mockRejectedValueOnce(new TypeError('A bug'));
  post('a', 'b');
  expect(await arrived()).toEqual([NOTICE, 'b']);
});
