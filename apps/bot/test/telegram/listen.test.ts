import { until } from '@citadel/test-kit';
import { PollHealth } from '../../src/chat/telegram/poll-health';
import { TelegramRefusal } from '../../src/chat/telegram/failure';
import { connect } from './connect';

const texts = (messages: { text: string }[]) => messages.map(({ text }) => text);

test('messages sent while the bot was down arrive in order, after it has learnt its name', async () => {
  const { telegram, chat, listen } = await connect();
  const sent = Array.from({ length: 250 }, (_, n) => telegram.say(`message ${n}`).text);
  telegram.fail('getMe', { status: 502, html: true }, 2);
  const got: string[] = [];
  listen((updates) => {
    for (const { incoming } of updates) got.push(`${chat.username} ${(incoming as any).text}`);
  });
  await telegram.drained();
  expect(got).toEqual(sent.map((text) => `${telegram.botName} ${text}`));
});

test('a batch that cannot be stored stays at Telegram until it can', async () => {
  const { telegram, listen, stored, warnings } = await connect();
  let failures = 3;
  telegram.say('keep me');
  listen((updates) => {
    if (failures-- > 0) throw new Error('disk full');
    stored.push(...updates);
  });
  await telegram.drained();
  expect(stored).toMatchObject([{ incoming: { text: 'keep me' } }]);
  expect(warnings).toEqual([expect.stringContaining('disk full')]);
});

test('polling goes on when update ids start anew at a lower number', async () => {
  const { telegram, listen, received } = await connect();
  listen();
  for (const text of ['before', 'after', 'later']) {
    telegram.say(text);
    await telegram.drained();
    if (text === 'before') telegram.jumpUpdateIds();
  }
  expect(texts(await received(3))).toEqual(['before', 'after', 'later']);
});

test('a run of faults loses nothing, and is reported once, as is its end', async () => {
  const { telegram, listen, received, warnings, notes } = await connect();
  telegram.say('hello');
  for (const fault of ['reset', 'lost-ack', { status: 500 }, { status: 200, html: true }] as const)
    telegram.fail('getUpdates', fault);
  listen();
  expect(texts(await received(1))).toEqual(['hello']);
  expect(warnings).toEqual([expect.stringContaining('cannot be reached')]);
  expect(notes).toEqual(['Receiving messages from Telegram again.']);
});

test('a webhook is named with its mend, and polling resumes once it is gone', async () => {
  const { telegram, listen, received, warnings, notes } = await connect();
  listen();
  await telegram.polling();
  telegram.setWebhook('https://example.com/hook');
  await until(() => telegram.calls.filter(({ error }) => error).length >= 3);
  telegram.setWebhook('');
  telegram.say('hello');
  await received(1);
  expect(warnings).toEqual([expect.stringContaining('deleteWebhook')]);
  expect(notes).toHaveLength(1);
});

test('a second poller is reported once, though updates arrive between the conflicts', async () => {
  const { telegram, listen, received, warnings, notes } = await connect();
  listen();
  for (const round of [1, 2, 3]) {
    await telegram.polling();
    const stop = telegram.after('getUpdates', ({ result }) =>
      (result as unknown[]).length > 0 ? (stop(), 'conflict') : undefined,
    );
    telegram.say(`round ${round}`);
    await received(round);
  }
  expect(warnings).toEqual([expect.stringContaining('Another program is polling')]);
  expect(notes).toEqual([]);
});

test('pauses grow to a cap, obey retry_after, and start over after a success', () => {
  const notes: string[] = [];
  const health = new PollHealth({ info: (line) => notes.push(line), warn: () => undefined });
  const conflict = new TelegramRefusal(409, 'Conflict');
  const pauses = Array.from({ length: 2000 }, () => health.failed(conflict));
  expect([pauses[0], pauses[1], pauses.at(-1)]).toEqual([100, 200, 10_000]);
  health.succeeded(0);
  expect(notes).toHaveLength(1);
  expect(health.failed(conflict)).toBe(100);
  expect(health.failed(new TelegramRefusal(429, 'Too Many Requests', 30))).toBe(30_000);
});

test('a token that Telegram refuses ends listening, with the mend', async () => {
  const { telegram, listen } = await connect();
  const { ended } = listen();
  await telegram.polling();
  telegram.configure({ token: '1:revoked' });
  telegram.say('hello');
  await expect(ended).rejects.toMatchObject({
    code: 'refused',
    message: expect.stringContaining('@BotFather'),
  });
});

test.each(['hang', { retryAfter: 3600 }] as const)(
  'an abort ends the wait after %j',
  async (fault) => {
    const { telegram, listen, warnings } = await connect();
    telegram.fail('getMe', fault);
    const { ended, quit } = listen();
    await until(() => (fault === 'hang' ? telegram.tally.faults : warnings.length));
    await quit();
    await expect(ended).resolves.toBeUndefined();
  },
);

test('a malformed update holds up no other', async () => {
  const { telegram, listen, received, warnings } = await connect();
  telegram.push({ message: { text: 'no chat' } });
  telegram.say('hello');
  listen();
  expect(texts(await received(1))).toEqual(['hello']);
  expect(warnings).toEqual([expect.stringContaining('malformed')]);
});
