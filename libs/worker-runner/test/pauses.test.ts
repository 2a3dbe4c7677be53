import { apiError, heldStep, scratchDir, startSubscription, tool } from '@citadel/test-kit';
import { REQUEST_USD, setUp } from './setup';

const HOUR = 3_600_000;
const withSubscription = async () => setUp({ env: (await startSubscription(scratchDir())).env });

/** Pauses that end as soon as a run has come to wait, after `meanwhile`. */
function shortPauses(meanwhile = () => undefined) {
  const pauses = {
    isOn: false,
    reported: [],
    holds: () => pauses.isOn,
    report(_, failure) {
      pauses.reported.push(failure);
      pauses.isOn = true;
    },
    async wait() {
      meanwhile();
      pauses.isOn = false;
    },
  };
  return pauses;
}

test("a subscription's run tells what is left, and at a limit its reset and its models", async () => {
  const { model, say } = await withSubscription();
  const resetsAt = Math.ceil(Date.now() / 1000) * 1000 + HOUR;
  model.reportUsage({ '5h': { used: 0.3, resetsAt } });
  expect((await say('hello')).events).toContainEqual({
    type: 'limits',
    windows: [{ name: '5-hour limit', used: 0.3, resetsAt }],
  });

  const limit = model.limit({ until: resetsAt, kind: 'seven_day_sonnet' });
  expect(await say('again')).toMatchObject({
    failure: { code: 'rate-limited', temporary: true, resetsAt, models: ['sonnet'] },
  });
  expect(limit.refused).toHaveLength(1);
});

test("a key's cap and a dead network are temporary, and an empty balance is not", async () => {
  const { model, say } = await setUp({ env: { CLAUDE_CODE_MAX_RETRIES: '0' } });
  const failureAt = async (prompt) => ((await say(prompt)) as any).failure;
  model.on('poor', apiError(400, 'Your credit balance is too low to access the Anthropic API.'));
  expect(await failureAt('poor')).toEqual({ code: 'no-credit', message: expect.any(String) });
  model.on('capped', apiError(400, 'You will regain access on 2099-02-01 at 00:00 UTC.'));
  expect(await failureAt('capped')).toMatchObject({ resetsAt: Date.UTC(2099, 1, 1) });
  await model.close();
  expect(await failureAt('anyone?')).toMatchObject({ code: 'api-error', temporary: true });
});

test('one run outlasts an outage, and does not fill its thread with the prompt', async () => {
  const { model, say, history } = await setUp({ env: { CLAUDE_CODE_MAX_RETRIES: '0' } });
  const pauses = shortPauses();
  model.on(/./, () => (pauses.reported.length < 3 ? apiError(529) : 'Through.'));
  const end = await say('walnut', {}, { pauses });
  expect(end).toMatchObject({ outcome: 'answered', text: 'Through.' });
  expect(end.events.map(({ type }) => type)).not.toContain('thread-lost');
  expect(history().match(/walnut/g)).toHaveLength(2);
});

test("a run stops short of a limit that another has met, and its tries' costs add up", async () => {
  const { model, say, cwd } = await setUp();
  const held = heldStep(tool('Read', { file_path: `${cwd}/notes.txt` }));
  let sentBeforeTheEnd;
  const pauses = shortPauses(() => void (sentBeforeTheEnd = model.requests.length));
  model.on('read', held.step);
  model.on('held you up', 'Read it.');
  const end = say('read', {}, { pauses });
  await held.reached;
  pauses.isOn = true;
  held.release();
  expect(await end).toMatchObject({ text: 'Read it.', costUsd: 2 * REQUEST_USD });
  expect([sentBeforeTheEnd, pauses.reported]).toEqual([1, []]);
  expect(JSON.stringify(model.requests.at(-1).messages)).toContain('a note');
});
