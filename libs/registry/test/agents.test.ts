import { errorOf, find, load, workers } from './fixtures';

const developer = (fields: object) =>
  find(load(workers({ id: 'developer', ...fields })), 'developer');

test("a worker on another agent takes that agent's model, and keeps the rest of the built-in", () => {
  expect(developer({ agent: 'codex' })).toMatchObject({ model: 'default', max_turns: 200 });
  expect(developer({ agent: 'codex', model: 'gpt-5' }).model).toBe('gpt-5');
  expect(developer({ agent: 'claude' }).model).toBe('opus');
});

test("a fallback is of the worker's own agent unless it names one, and inherits no model or effort", () => {
  expect(developer({ effort: 'max', fallback: { agent: 'gemini' } }).fallback).toEqual({
    agent: 'gemini',
    model: 'default',
  });
  expect(developer({ agent: 'codex', fallback: { model: 'gpt-5' } }).fallback).toEqual({
    agent: 'codex',
    model: 'gpt-5',
  });
});

test.each([
  [{ agent: 'openai' }, '"agent" is "openai", but must be "claude", "codex" or "gemini"'],
  [{ agent: 'codex', model: 'opus[1m]' }, `"model" is "opus[1m]", which is Claude's`],
  [{ fallback: { model: 'gpt-5' } }, 'so it would run on claude. Add "agent": "codex"'],
  [{ fallback: 'codex' }, 'such as {"agent": "codex"}'],
  [{ fallback: { model: 'opus' } }, `"fallback" is the worker's own agent and model`],
])('%j is refused with its mend', (fields, message) => {
  expect(errorOf(() => developer(fields)).message).toContain(message);
});
