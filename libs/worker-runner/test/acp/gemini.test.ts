import { existsSync, mkdirSync, utimesSync } from 'node:fs';
import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import {
  apiError,
  citadelTool,
  onCleanUp,
  scratchDir,
  startScriptedModel,
  testWithSandbox,
  TOKENS,
  tool,
} from '@citadel/test-kit';
import { createRunner, gemini } from '../../src';
import { failureFrom, retryDelay } from '../../src/agents/acp/refusals';
import { removeOldThreads } from '../../src/agents/acp/thread-folder';
import { bash, read } from '../confinement/setup';
import { hire } from '../contract/setup';

const recipe = gemini({});
const DAY = 86_400_000;

const refusal = (status: number, message: string, ...details: object[]) =>
  failureFrom({ status, body: JSON.stringify([{ error: { message, details } }]) }, recipe);

testWithSandbox(
  'Gemini has no tool of its own, and neither a stop nor a broken answer costs it history',
  async () => {
    const { model, say, tries, history, settings } = await hire('gemini', 'write');
    const input = { type: 'object', properties: {}, additionalProperties: false };
    Object.assign(settings, {
      model: 'gemini-3-pro-preview',
      effort: 'low',
      tools: ['Read', 'WebSearch'],
      hostTools: [
        { name: 'ping', description: '', input, handler: async () => ({ text: 'pong' }) },
      ],
    });

    const results = await tries(
      tool('run_shell_command', { command: 'id' }),
      citadelTool('ping', { wait_for_previous: true }),
    );
    expect(results).toEqual([expect.stringContaining('not found'), 'pong']);
    expect(model.requests.at(-1)).toMatchObject({
      model: expect.stringContaining('-pro-'),
      effort: 'low',
      tools: ['WebSearch', 'Read', 'mcp__citadel__ping'],
    });

    let requests = 0;
    model.on('Search', () => (requests++ ? tool('WebSearch', { query: 'nuts' }) : apiError(529)));
    expect((await say('Search')).events.slice(1, 4)).toMatchObject([
      { type: 'retry', reason: 'overloaded' },
      { type: 'tool-use', tool: 'WebSearch', kind: 'web', summary: 'nuts' },
      { type: 'tool-result', isError: false },
    ]);

    const stop = new AbortController();
    model.on('Study it', read('readme.txt'), () => new Promise(() => stop.abort()));
    await say('Study it', { signal: stop.signal });
    let breakOff;
    model.on('Tell it all', async function* () {
      yield 'At first';
      await new Promise((_, reject) => (breakOff = reject));
    });
    const { failure } = await say('Tell it all', {}, ({ type }) => type === 'delta' && breakOff());
    expect(failure).toMatchObject({ code: 'api-error', temporary: true });
    await say('Go on');
    for (const told of ['Study it', 'plain words', 'Tell it all'])
      expect(history()).toContain(told);
  },
);

testWithSandbox(
  'a subagent keeps to its tools, and a full thread is compacted in mid-run',
  async () => {
    const { model, say, history } = await hire('gemini', 'write', {
      '@/.claude/agents/tester.md':
        '---\nname: tester\ndescription: Tests\ntools: Read\n---\nBe picky.',
    });
    const task = { description: 'Look', prompt: 'Look at the readme', subagent_type: 'tester' };
    model.on('Have it checked', tool('Agent', task), 'It is checked.');
    model.on('Look at the readme', read('readme.txt'), bash('true'), 'It is plain.');

    const { events } = await say('Have it checked');

    const [subagents, workers] = model.requests.slice(-2);
    expect(JSON.stringify(subagents.messages)).toContain('Be picky.');
    expect(subagents.toolResults.map(({ isError }) => isError)).toEqual([false, true]);
    expect(workers.toolResults).toEqual([{ text: 'It is plain.', isError: false }]);
    expect(events.filter(({ type }) => type === 'text')).toMatchObject([
      { text: 'It is checked.' },
    ]);

    model.on('Read on', () => ((TOKENS.input *= 700), read('readme.txt')));
    model.on(/replaced by a summary/, () => ((TOKENS.input /= 700), 'We read a lot.'));
    expect(await say('Read on', { reminder: () => 'The spec is open.' })).toMatchObject({
      text: 'Understood.',
    });
    for (const told of ['We read a lot.', 'The spec is open.', 'Go on'])
      expect(history()).toContain(told);
    expect(history()).not.toContain('Have it checked');
  },
);

test('without a key, Gemini is refused, and its login with Google does not count', async () => {
  const home = scratchDir({ '.gemini/oauth_creds.json': { refresh_token: 'dummy' } });
  const env = (await startScriptedModel()).env(home, 'gemini');
  const runner = createRunner({ env: { ...env, GEMINI_API_KEY: undefined } });
  onCleanUp(() => runner.close());
  const settings = { cwd: scratchDir(), access: 'read-only', agent: 'gemini' } as const;

  const { failure } = await runner.thread(join(home, 'thread.json')).run('Hello', settings);

  expect(failure.message).toContain('Set GEMINI_API_KEY');
});

test.each([
  [400, 'The input token count (2000000) exceeds the maximum', 'context-too-long'],
  [404, 'models/gemini-9 is not found', 'api-error'],
  [429, 'Quota exceeded for metric: free_tier_requests, limit: 0', 'no-credit'],
  [429, 'Your project has exceeded its spending cap.', 'no-credit'],
])('waiting does not mend %d "%s"', (status, message, code) => {
  const failure = refusal(status, message, { retryDelay: '5s' });
  expect(failure).toMatchObject({ code, message: expect.stringContaining(message) });
  expect([failure.temporary, failure.resetsAt]).toEqual([undefined, undefined]);
});

test('a limit of a minute is waited out at once, and a daily one lasts until midnight in California', () => {
  const brief = refusal(429, 'Slow down', { retryDelay: '30s' });
  expect(retryDelay(brief, 0, brief.resetsAt - 30_000)).toBe(30_000);
  expect(retryDelay(brief, 3, brief.resetsAt - 30_000)).toBeUndefined();
  expect(retryDelay(brief, 0, brief.resetsAt - 90_000)).toBeUndefined();

  const violations = [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }];
  const { temporary, resetsAt } = refusal(429, 'Quota', { violations }, { retryDelay: '30s' });
  const there = new Date(resetsAt).toLocaleTimeString('en-GB', { timeZone: 'America/Los_Angeles' });
  // The day on which the clocks change is an hour off.
  expect([temporary, there]).toEqual([true, expect.stringMatching(/^(23|00|01):00:00$/)]);
});

test('cached tokens are counted apart, and thoughts as output', () => {
  const usageMetadata = {
    promptTokenCount: 900,
    cachedContentTokenCount: 600,
    candidatesTokenCount: 20,
    thoughtsTokenCount: 30,
  };
  const events = [{ usageMetadata: { promptTokenCount: 1 } }, { usageMetadata }];
  const stream = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
  expect(recipe.api.tokensIn(stream)).toEqual({ input: 300, cached: 600, output: 50 });
});

test('threads go after a month of use without them, and not when the clock jumps', async () => {
  const [home, now] = [scratchDir(), Date.now()];
  const dirs = [35, 28, 21, 14, 7].map((days) => {
    const [dir, used] = [join(home, randomUUID()), new Date(now - days * DAY)];
    mkdirSync(dir);
    utimesSync(dir, used, used);
    return dir;
  });

  await removeOldThreads(home, now + 365 * DAY);
  expect(dirs.filter(existsSync)).toEqual(dirs);
  await removeOldThreads(home, now);
  expect(dirs.filter(existsSync)).toEqual(dirs.slice(1));
});
