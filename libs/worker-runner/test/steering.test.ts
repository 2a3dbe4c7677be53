import { join } from 'node:path';
import { tool } from '@citadel/test-kit';
import { collect, setUp, WRITE } from './setup';

test('a message reaches a run at its next step, once, and as plain text', async () => {
  const { model, cwd, say, history } = await setUp();
  const look = tool('Glob', { pattern: '*.md' });
  model.on('Paint', look, look, 'Painted.');
  const steer = async () => [{ id: 'm1', text: `/clear use blue @${join(cwd, 'notes.txt')}` }];

  const { events, text } = await say('Paint it', {}, { steer });

  expect(text).toBe('Painted.');
  expect(events.filter(({ type }) => type === 'steered')).toEqual([{ type: 'steered', id: 'm1' }]);
  expect(JSON.stringify(model.requests[1].messages)).toContain('use blue');
  expect(history().match(/use blue/g)).toHaveLength(1);
  expect(history()).not.toContain('a note');
});

test('a message for which no turn is left starts none of its own', async () => {
  const { model, say } = await setUp();
  model.on('Paint', tool('Glob', { pattern: '*.md' }));
  model.on('Next', 'The next answer.');
  const steer = async () => [{ id: 'm1', text: 'use blue' }];

  const cut = await say('Paint it', { maxTurns: 1 }, { steer });
  const next = await say('Next', { maxTurns: 1 });

  expect(cut.outcome).toBe('max-turns');
  expect(next.text).toBe('The next answer.');
  // Whatever was reported as taken is in the thread.
  const wasTaken = cut.events.some(({ type }) => type === 'steered');
  expect(!wasTaken || JSON.stringify(model.requests.at(-1)).includes('use blue')).toBe(true);
});

test('a run says how full its thread is, and compacting replaces the history with a summary', async () => {
  const { model, thread, settings, say, history } = await setUp();
  model.on('TEXT ONLY', '<summary>We chose blue.</summary>');

  expect(await thread.compact(settings)).toMatchObject({ failure: { code: 'not-compacted' } });
  model.on('Which colour', 'Blue.');
  const { fullness } = await say('Which colour?');
  expect(fullness).toEqual({ tokens: 1100, maxTokens: 1_000_000 });
  await say('Thanks');

  const compacted = await collect(thread.compact(settings));
  expect(compacted.outcome).toBe('answered');
  expect(compacted.costUsd).toBeGreaterThan(0);
  expect(compacted.fullness.tokens).not.toBe(1100);
  expect(thread.info().messageCount).toBe(2);
  await say('Go on');
  expect(history()).toContain('We chose blue.');
  expect(history()).not.toContain('Which colour?');
});

test("a request for permission has the worker's reason: the call's own, or the words before it", async () => {
  const { model, state, say } = await setUp();
  const write = tool('Write', { file_path: join(state, 'out.txt'), content: 'x' });
  const outside = { command: 'true', dangerouslyDisableSandbox: true };
  model.on(
    'Go',
    ['First this.', tool('Bash', { ...outside, description: 'Reach the printer' })],
    ['The log belongs there.', write],
    tool('Bash', outside),
  );
  const reasons = [];
  const onPermission = async ({ reason }) => (reasons.push(reason), { deny: 'No.' });

  await say('Go', WRITE, { onPermission });

  expect(reasons).toEqual(['Reach the printer', 'The log belongs there.', undefined]);
});
