import { heldStep, startCitadel, tool, until } from '@citadel/test-kit';
import { question, standing, stream } from './parts';

const onAndroid = () => startCitadel({ files: { 'a.txt': 'a' }, telegram: { app: 'android' } });

test('no draft stands once tools run, so /stop can be typed on Android', async () => {
  const { telegram, model } = await onAndroid();
  const read = tool('Read', { file_path: 'a.txt' });
  const [first, second] = [stream('Let me look'), stream('And once more')];
  const [thinking, stuck] = [heldStep([second.step, read]), heldStep()];
  model.on('dig', [first.step, read], thinking.step, stuck.step);
  // A draft also expires by itself after 30 s, which must not pass for clearing it.
  const cleared = () => telegram.messages.at(-1)?.sentAt > telegram.drafts.at(-1).sentAt;

  telegram.say('/c dig');
  await until(() => telegram.shownDraft());
  expect(() => telegram.say('/stop')).toThrow('Send is disabled');
  first.end('here.');
  await thinking.reached;
  await until(cleared);

  // Now there is a progress message already, and an edit of it would clear nothing.
  thinking.release();
  await until(() => telegram.shownDraft());
  second.end('there.');
  await stuck.reached;
  await until(cleared);
  expect(standing(telegram)).toMatchObject([{ text: expect.stringContaining('⏳') }]);

  const stopped = await telegram.ask('/stop', 'Stopped');
  await until(() => standing(telegram).length === 1, telegram.transcript);
  expect(standing(telegram)).toEqual([stopped]);
});

test('no draft comes back while a question waits, so its answer can be typed', async () => {
  const { telegram, model } = await onAndroid();
  const words = stream('One thing first');
  model.on('plan', [words.step, question('Which store?', ['Redis', 'SQLite'])], 'Noted.');
  telegram.say('/c plan');
  await until(() => telegram.drafts.length >= 2);
  words.end('now.');
  const card = await telegram.next('❓ Which store?');

  // Drafts of one chat take turns, so two in another topic outlast any that was left waiting.
  const elsewhere = stream('Meanwhile');
  model.on('elsewhere', elsewhere.step);
  telegram.say('/d elsewhere', { chat: telegram.ownerId, topic: 7 });
  await until(() => telegram.drafts.filter(({ topicId }) => topicId === 7).length >= 2);
  elsewhere.end('over.');
  await telegram.ask('Postgres', 'Noted.', { replyTo: card });
  const later = telegram.drafts.filter(({ sentAt }) => sentAt > card.sentAt);
  expect(later.filter(({ text }) => text.includes('One thing'))).toEqual([]);
});

test("a draft's Stop button ends that run alone, and only for the owner", async () => {
  const { telegram, model } = await startCitadel();
  const [drafted, other] = [stream('Alpha begins'), stream('Beta begins')];
  model.on('one', drafted.step);
  model.on('two', other.step);
  telegram.say('/c one');
  const { draftId } = await until(() => telegram.shownDraft());
  await telegram.ask('/d two', 'Beta begins');

  const stop = (chat) => telegram.push({ stopped_message_generation: { chat, draft_id: draftId } });
  stop({ id: 666, type: 'private' });
  stop({ id: telegram.groupId, type: 'supergroup' });
  expect((await telegram.ask('/status', 'Status')).text.match(/running for/g)).toHaveLength(2);

  await until(() => telegram.shownDraft() && telegram.stopDraft());
  expect((await telegram.next('Stopped')).text).toContain('Consultant\nAlpha begins');
  other.end('Beta ends.');
  await telegram.next(({ text, silent }) => !silent && text.endsWith('Beta ends.'));

  // A late second press must not reach the worker's next run.
  const next = stream('Gamma begins');
  model.on('three', next.step);
  telegram.say('/c three');
  await until(() => telegram.shownDraft()?.text.includes('Gamma'));
  stop({ id: telegram.ownerId, type: 'private' });
  await telegram.next('already been dealt with');
  next.end('Gamma ends.');
  await telegram.next(({ text, silent }) => !silent && text.endsWith('Gamma ends.'));
});
