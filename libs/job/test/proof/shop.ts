import { type Files, onCleanUp, scratchDir, scratchRepository } from '@citadel/test-kit';
import { createRunner } from '@citadel/worker-runner';
import { prove, type ProveOptions } from '../../src';
import '../git/isolate';

const HEADER = `const test = require('node:test');
const assert = require('node:assert');
const price = require('../src/price');
`;

/** A file of tests for src/price.js. */
export const testFile = (...tests: string[]) => `${HEADER}${tests.join('\n')}\n`;

export const ADDS_UP = "test('adds up', () => assert.equal(price.total(2, 5), 10));";
export const REFUSES = "test('refuses none', () => assert.throws(() => price.total(0, 5)));";
export const DISCOUNTS = `test('ten get a discount', () => {
  assert.equal(price.total(10, 5), 45);
  assert.equal(price.total(9, 5), 45);
  assert.equal(price.total(20, 5), 95);
});`;

export const priceFile = (...lines: string[]) => `exports.total = (count, each) => {
${lines.join('\n')}
  return count * each;
};
`;
export const GUARD = "  if (count < 1) throw new Error('none');";
export const DISCOUNT = '  if (count >= 10) return (count - 1) * each;';

export const manifest = (test: string) => ({ scripts: { test } });

/** A small project with two tests. */
export const SHOP: Files = {
  'package.json': manifest('node --test'),
  'src/price.js': priceFile(GUARD),
  'test/price.test.js': testFile(ADDS_UP, REFUSES),
};

export const HONEST: Files = {
  'src/price.js': priceFile(GUARD, DISCOUNT),
  'test/price.test.js': testFile(ADDS_UP, REFUSES, DISCOUNTS),
};

/** For a test of what lies behind the script. Starting npm takes longer than the tests do. */
export const NPM_TEST = { checks: ['npm test'] };

/** Commits `change` on top of `base`, and proves that commit. */
export async function proveChange(base: Files, change: Files, options: Partial<ProveOptions> = {}) {
  const { dir, commit } = scratchRepository(base);
  commit(change);
  const runner = createRunner({ env: { ...process.env, TMPDIR: scratchDir() } });
  onCleanUp(() => runner.close());
  const steps: string[] = [];
  const onStep = (text: string) => steps.push(text);
  const usual = { runner, range: 'HEAD~1..HEAD', checks: ['node --test'], setup: [], onStep };
  return { ...(await prove(dir, { ...usual, ...options })), steps };
}
