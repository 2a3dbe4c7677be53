import { join } from 'node:path';
import { onCleanUp, scratchDir } from '@citadel/test-kit';
import { createRunner, type Agent, type RunEvent } from '../src';

const TURN = { input: 100_000, cached: 0, output: 0 };

/** Takes as many turns as its prompt says, and reports tokens but no dollars. */
const counting = (name: string): Agent => ({
  name,
  loggedIn: async () => true,
  start: async (_, { resume = `${name}-1`, home }) => ({
    threadId: resume,
    alive: true,
    async run({ text }, { afterTurn }) {
      for (let turn = 1; ; turn++) {
        const tokens = { ...TURN, input: turn * TURN.input };
        if (turn >= (Number(text) || 1)) return { outcome: 'answered', text: home(), tokens };
        const stop = await afterTurn({ tokens });
        if (stop) return { ...stop, text: '' };
      }
    },
    close: async () => undefined,
  }),
});

function setUp() {
  const [cwd, HOME] = [scratchDir(), scratchDir()];
  const agents = { ant: counting('Ant'), bee: counting('Bee') };
  const runner = createRunner({ env: { HOME }, agents });
  onCleanUp(() => runner.close());
  const as = (agent: string, more = {}) => ({ cwd, access: 'write' as const, agent, ...more });
  return { runner, HOME, as, thread: runner.thread(join(cwd, 'thread.json')) };
}

test('a thread remembers its agent, and another agent begins a new one and says so', async () => {
  const { thread, as } = setUp();
  await thread.run('1', as('ant'));
  await thread.run('1', as('ant'));
  expect(thread.info()).toMatchObject({ threadId: 'Ant-1', agent: 'ant', messageCount: 2 });

  const events: RunEvent[] = [];
  for await (const event of thread.run('1', as('bee'))) events.push(event);
  expect(events.slice(0, -1)).toEqual([
    { type: 'start', threadId: 'Bee-1' },
    { type: 'agent-changed', from: 'Ant', to: 'Bee' },
  ]);
  expect(thread.info()).toMatchObject({ agent: 'bee', messageCount: 1 });
});

test('an unknown agent fails the run by name, and leaves the thread as it was', async () => {
  const { thread, as } = setUp();
  await thread.run('1', as('ant'));
  expect(await thread.run('1', as('wasp'))).toMatchObject({
    failure: { code: 'cannot-start', message: expect.stringMatching(/no agent "wasp".*ant, bee/) },
  });
  expect(thread.info()?.agent).toBe('ant');
});

test("no worker reads an agent's login, or another agent's home", async () => {
  const { runner, thread, as, HOME } = setUp();
  const { text: home } = await thread.run('1', as('ant'));
  expect(runner.canRead(join(home, 'history'), as('bee'))).toBe(false);
  for (const login of ['.codex/auth.json', '.gemini/oauth_creds.json']) {
    expect(runner.canRead(join(HOME, login), as('ant'))).toBe(false);
  }
});

test('a budget and maxTurns hold an agent that reports no dollars', async () => {
  const { thread, as } = setUp();
  const withinBudget = (usd: number) => usd < 1.2;
  expect(await thread.run('9', as('ant'), { withinBudget })).toMatchObject({
    outcome: 'budget',
    costUsd: 0,
    estimatedUsd: 1.5,
    tokens: { input: 300_000 },
  });
  const price = { input: 1, cached: 0, output: 0 };
  expect(await thread.run('9', as('ant', { price }), { withinBudget })).toMatchObject({
    outcome: 'answered',
    estimatedUsd: 0.9,
  });
  expect(await thread.run('9', as('ant', { maxTurns: 2 }))).toMatchObject({
    outcome: 'max-turns',
    tokens: { input: 200_000 },
  });
});
