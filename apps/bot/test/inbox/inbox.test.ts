import { setImmediate as nextTurn } from 'node:timers/promises';
import { onCleanUp, until } from '@citadel/test-kit';
import { Inbox } from '../../src/inbox/inbox';
import { DAY_MS } from '../../src/limits';
import { fillDisk, openDatabase } from '../outbox/open';

const update = (id, text) => ({
  id,
  incoming: { kind: 'message', senderId: 1, place: { chatId: 1 }, text, attachments: [] },
});

function openInbox({ db = openDatabase(), bot = 'one' } = {}) {
  const handled = [];
  const inbox = new Inbox({
    ...{ db, bot, ownerId: 1 },
    isCommand: () => false,
    onFailure: (_, error) => handled.push(`failed: ${error.message}`),
    async handle({ pieces: [{ text }] }) {
      return () => {
        if (text === 'poison') throw new Error('a bug');
        handled.push(text);
      };
    },
  });
  onCleanUp(() => inbox.close());
  async function take(...updates) {
    inbox.store(updates);
    await until(() => !inbox.busy);
    return handled;
  }
  return { db, inbox, take };
}

test('a duplicate is known by bot and update id, never by a highest id', async () => {
  const { db, take } = openInbox();
  await take(update(900, 'a'), update(900, 'a again'));
  expect(await take(update(5, 'lower'), update(900, 'a again'))).toEqual(['a', 'lower']);
  expect(await openInbox({ db, bot: 'two' }).take(update(900, 'b'))).toEqual(['b']);
});

test('what was stored and not handled is handled by the next start', async () => {
  const { db, inbox } = openInbox();
  inbox.store([update(2, 'a'), update(1, 'b')]);
  await inbox.close();
  expect(await openInbox({ db }).take()).toEqual(['a', 'b']);
});

test('a message that Citadel fails at is reported, and holds up no other', async () => {
  const { take } = openInbox();
  expect(await take(update(1, 'poison'), update(2, 'b'))).toEqual(['failed: a bug', 'b']);
});

test('on a full disk storing throws, so that the updates are not confirmed', async () => {
  const { db, inbox, take } = openInbox();
  const makeRoom = fillDisk(db);
  expect(() => inbox.store([update(1, 'a')])).toThrow(/citadel\.db: .*disk is full/);
  makeRoom();
  expect(await take(update(1, 'a'))).toEqual(['a']);
});

test('handled updates are pruned after two days, and waiting ones never', async () => {
  const { db, inbox, take } = openInbox();
  await take(update(1, 'old'), update(2, 'recent'));
  await inbox.close();
  inbox.store([update(3, 'waiting')]);
  db.run('UPDATE inbox SET received_at = ? WHERE update_id != 2', Date.now() - 3 * DAY_MS);
  inbox.prune(Date.now() - 2 * DAY_MS);
  expect(db.all('SELECT update_id AS id FROM inbox')).toEqual([{ id: 2 }, { id: 3 }]);
});

test('a paste that a restart cut in two waits for the first poll, and is one message', async () => {
  const piece = (id, text) => ({ id, incoming: { ...update(id, text).incoming, sentAt: 0 } });
  const { db, inbox } = openInbox();
  inbox.store([piece(1, 'x'.repeat(4000))]);
  await inbox.close();
  db.run('UPDATE inbox SET received_at = received_at - 60000');
  const restarted = openInbox({ db });
  restarted.inbox.wake();
  await nextTurn();
  expect(await restarted.take(piece(2, 'the rest'))).toHaveLength(1);
});
