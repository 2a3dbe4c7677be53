import { readFileSync } from 'node:fs';
import { loadConfig } from '@citadel/registry';
import { openSpecStore } from '@citadel/spec-store';
import { scratchDir } from '@citadel/test-kit';
import { isExpected, Refusal } from '../src/refusal';

test("Citadel's own errors are expected, and a bug with a code is not", async () => {
  const store = openSpecStore(`${scratchDir()}/specs.json`);
  const acts = {
    refusal: () => Promise.reject(new Refusal('No.')),
    library: () => store.transition('nope', 'done', { by: 'me' }),
    config: async () => loadConfig({ dir: scratchDir({ 'project_roles.json': '{' }) }),
    strangersCode: () => Promise.reject(Object.assign(new Error('Oops'), { code: 'bad-state' })),
    fullDisk: () => Promise.reject(Object.assign(new Error('No space'), { code: 'ENOSPC' })),
    badArgument: async () => readFileSync(undefined),
    missingFile: async () => readFileSync(`${scratchDir()}/nothing`),
    badUrl: async () => new URL('nothing'),
  };
  const expected = [];
  for (const [name, act] of Object.entries(acts))
    if (await act().catch(isExpected)) expected.push(name);
  expect(expected).toEqual(['refusal', 'library', 'config', 'fullDisk']);
});
