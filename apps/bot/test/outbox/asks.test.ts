import { until } from '@citadel/test-kit';
import { Asks } from '../../src/workers/asks/asks';
import { toRich } from '../../src/text/rich';
import { fillDisk, openOutbox } from './open';

async function onAFullDisk() {
  const { telegram, db, outbox, place } = await openOutbox();
  const asks = new Asks({ db, outbox });
  const ask = (more = {}) =>
    asks.ask({
      place,
      about: { project: '/shop' },
      text: toRich('May I?'),
      choices: [[{ label: 'Yes', value: 'yes' }]],
      signal: new AbortController().signal,
      closing: ({ kind }) => kind,
      ...more,
    });
  return { telegram, asks, ask, makeRoom: fillDisk(db) };
}

test('an ask waits for room on a full disk, and can then be answered', async () => {
  const { telegram, asks, ask, makeRoom } = await onAFullDisk();
  const answer = ask();
  makeRoom();
  expect((await telegram.next('May I?')).buttons).toMatchObject([{ label: 'Yes' }]);
  asks.answer(asks.open('/shop')[0].id, { kind: 'chosen', value: 'yes' });
  expect(await answer).toEqual({ kind: 'chosen', value: 'yes' });
});

test('an ask ends in time on a full disk, and its card says so once there is room', async () => {
  const { telegram, ask, makeRoom } = await onAFullDisk();
  expect(await ask({ timeoutMs: 1 })).toEqual({ kind: 'timed-out' });
  makeRoom();
  await until(() => telegram.messages.length);
  expect(telegram.messages).toMatchObject([{ text: 'May I?\n\ntimed-out', buttons: [] }]);
});
