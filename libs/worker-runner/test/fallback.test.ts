import { join } from 'node:path';
import { onCleanUp, scratchDir } from '@citadel/test-kit';
import { createRunner, type Agent } from '../src';
import { collect } from './setup';

const LIMIT = { code: 'rate-limited', message: 'At its limit.', temporary: true } as const;
const BAD_KEY = { code: 'bad-key', message: 'Refused.' } as const;

/** Two agents that note what they are sent. One that is `limited` does a step, and then fails. */
function setUp() {
  const sent = [];
  const limited = new Set<string>();
  const broken = new Set<string>();
  const agent = (name: string): Agent => ({
    loggedIn: async () => true,
    start: async ({ model = name }, { resume = `${name}-${sent.length}` }) => ({
      threadId: resume,
      alive: true,
      async run({ text }, _, emit) {
        sent.push({ model, thread: resume, text });
        if (broken.has(model)) return { outcome: 'failed', failure: BAD_KEY, text: '' };
        emit({ type: 'text', text: `${model} did step ${sent.length}` });
        const tokens = { input: 10, cached: 0, output: 0 };
        return limited.has(model)
          ? { outcome: 'failed', failure: LIMIT, text: '', tokens }
          : { outcome: 'answered', text: 'Done.', tokens };
      },
      close: async () => undefined,
    }),
  });
  const cwd = scratchDir();
  const agents = { ant: agent('ant'), bee: agent('bee') };
  const runner = createRunner({ env: { HOME: scratchDir() }, agents });
  onCleanUp(() => runner.close());
  const say = (prompt, fallback, options = {}, agent = 'ant') =>
    collect(
      runner
        .thread(join(cwd, 'thread.json'))
        .run(prompt, { cwd, access: 'write', agent, fallback }, options),
    );
  return { sent, limited, broken, say };
}

test('a fallback gets the task and the work so far, and the own agent later gets what it missed', async () => {
  const { sent, limited, say } = setUp();
  const options = { reminder: () => 'The spec.', recap: async () => 'The talk.' };
  await say('Hello.', { agent: 'bee' }, options);
  limited.add('ant');
  expect(await say('Build it.', { agent: 'bee' }, options)).toMatchObject({
    outcome: 'answered',
    tokens: { input: 20 },
    shares: [{ agent: 'ant' }, { agent: 'bee', fallback: true }],
  });
  expect(sent[2].text).toMatch(/The talk.*The spec.*ant did step 2.*Build it\.$/s);

  limited.clear();
  const back = await say('More.', { agent: 'bee' }, options);
  expect(back.events).toContainEqual({ type: 'fallback-over', own: 'ant' });
  expect(sent[3]).toMatchObject({ thread: 'ant-0', text: expect.stringContaining('The talk.') });
  await say('And more.', { agent: 'bee' }, options);
  expect(sent[4].text).toBe('And more.');
});

test("a thread's first prompt goes to the fallback with no reminder of it", async () => {
  const { sent, limited, say } = setUp();
  limited.add('ant');
  await say('Build the spec.', { agent: 'bee' }, { reminder: () => 'The spec again.' });
  expect(sent[1].text).toMatch(/ant did step 1.*Build the spec\.$/s);
  expect(sent[1].text).not.toContain('The spec again');
});

test('a change to an agent that is paused begins one new thread, and says so', async () => {
  const { sent, say } = setUp();
  await say('Hello.', undefined);
  const options = { pauses: { holds: ({ agent }) => agent === 'bee' }, recap: async () => 'Old.' };
  const first = await say('First.', { agent: 'ant' }, options, 'bee');
  await say('Second.', { agent: 'ant' }, options, 'bee');
  expect(first.events).toContainEqual({ type: 'agent-changed', from: 'ant', to: 'bee' });
  expect(sent.slice(1)).toMatchObject([
    { thread: 'ant-1', text: 'First.' },
    { thread: 'ant-1', text: 'Second.' },
  ]);
});

test('a fallback that never got to work is not handed back from', async () => {
  const { sent, limited, broken, say } = setUp();
  limited.add('ant');
  broken.add('bee');
  await say('Build it.', { agent: 'bee' });
  limited.clear();
  const { events } = await say('Again.', { agent: 'bee' }, { recap: async () => 'The talk.' });
  expect(events).not.toContainEqual({ type: 'fallback-over', own: 'ant' });
  expect(sent.at(-1).text).toBe('Again.');
});

test('another model of the same agent goes on in the same thread', async () => {
  const { sent, limited, say } = setUp();
  limited.add('ant');
  await say('Build it.', { model: 'small' });
  expect(sent[1]).toEqual({
    model: 'small',
    thread: 'ant-0',
    text: expect.stringMatching(/^A usage limit/),
  });
});

test.each(['wasp', 'bee'])('a run whose fallback %s fails too waits for its own', async (agent) => {
  const { sent, limited, say } = setUp();
  limited.add('ant').add('bee');
  const held = new Set<string>();
  const pauses = {
    report: (settings) => held.add(settings.agent),
    holds: (settings) => held.has(settings.agent),
    wait: async () => void (held.delete('ant'), limited.delete('ant')),
  };
  const end = await say('Build it.', { agent }, { pauses });
  expect([end.outcome, sent.at(-1).model]).toEqual(['answered', 'ant']);
  expect(end.events.some(({ type }) => type === 'fallback-failed')).toBe(agent === 'wasp');
  expect(sent.at(-1).text.includes('bee did step 2')).toBe(agent === 'bee');
});
