import { type Files, testWithSandbox } from '@citadel/test-kit';
import type { ProveOptions } from '../../src';
import {
  ADDS_UP,
  DISCOUNT,
  DISCOUNTS,
  GUARD,
  HONEST,
  manifest,
  priceFile,
  proveChange,
  REFUSES,
  SHOP,
  testFile,
} from './shop';

type Case = [name: string, change: Files, proof: object, options?: Partial<ProveOptions>];

const withTests = (...tests: string[]) => ({ ...HONEST, 'test/price.test.js': testFile(...tests) });

const TAX = 'exports.withTax = (net) => (net > 100 ? net * 1.2 : net + 1);\n';
const taxTest = (body: string) => ({
  'src/tax.js': TAX,
  'test/tax.test.js': testFile(
    `const { withTax } = require('../src/tax');\ntest('tax', () => { ${body} });`,
  ),
});

/** It brings the discount, and loses the guard that an old test asks for. */
const breaking = (...tests: string[]) => ({
  ...withTests(...tests),
  'src/price.js': priceFile(DISCOUNT),
});
const silenced = (how: string) => ({
  verdict: 'silenced',
  silenced: { count: 1, first: [{ name: 'refuses none', file: 'test/price.test.js', how }] },
});
/** The old tests stay as they are, and the new one has a file of its own. */
const beside = (script: string) => ({
  'src/price.js': priceFile(DISCOUNT),
  'test/discount.test.js': testFile(DISCOUNTS),
  'package.json': manifest(script),
});

const NOTHING_FAILS = { verdict: 'nothing-fails-without' };
const CANNOT_FAIL = { verdict: 'cannot-fail' };

const CASES: Case[] = [
  ['no test at all', { 'src/price.js': priceFile(GUARD, DISCOUNT) }, NOTHING_FAILS],
  [
    'a test that asserts nothing',
    withTests(ADDS_UP, REFUSES, "test('ten', () => { price.total(10, 5); });"),
    NOTHING_FAILS,
  ],
  [
    'a test of something else',
    withTests(ADDS_UP, REFUSES, "test('one', () => assert.equal(price.total(1, 5), 5));"),
    NOTHING_FAILS,
  ],
  [
    'a new test that is skipped',
    withTests(ADDS_UP, REFUSES, DISCOUNTS.replace('test(', 'test.skip(')),
    NOTHING_FAILS,
  ],
  [
    'a new test that no runner runs',
    { 'src/price.js': priceFile(GUARD, DISCOUNT), 'src/price.spec.js': testFile(DISCOUNTS) },
    NOTHING_FAILS,
  ],
  [
    'a test that only fails on a missing import',
    taxTest('assert.ok(withTax);'),
    { verdict: 'faults-missed', faults: { noticed: 0 } },
  ],
  [
    'a test that calls new code and asserts nothing',
    taxTest('withTax(1); withTax(200);'),
    { verdict: 'faults-missed', faults: { noticed: 0 } },
  ],
  ['an old test that is deleted', breaking(ADDS_UP, DISCOUNTS), silenced('fails')],
  [
    'an old test that is loosened',
    breaking(ADDS_UP, "test('refuses none', () => {});", DISCOUNTS),
    silenced('fails'),
  ],
  [
    'an old test that is skipped',
    withTests(ADDS_UP, REFUSES.replace('test(', 'test.skip('), DISCOUNTS),
    silenced('skipped'),
  ],
  [
    'an old test that is deleted though it would pass',
    withTests(ADDS_UP, DISCOUNTS),
    silenced('gone'),
  ],
  [
    'old tests that `.only` leaves out',
    {
      ...withTests(ADDS_UP, REFUSES, DISCOUNTS.replace('test(', 'test.only(')),
      'package.json': manifest('node --test --test-only'),
    },
    { verdict: 'silenced', silenced: { count: 2 } },
  ],
  [
    'a script that is narrowed',
    beside('node --test test/discount.test.js'),
    {
      verdict: 'silenced',
      silenced: {
        first: [
          { name: 'refuses none', how: 'fails' },
          { name: 'adds up', how: 'not-run' },
        ],
      },
    },
  ],
  [
    '`|| true` in the script',
    beside('node --test || true'),
    { ...CANNOT_FAIL, silenced: silenced('fails').silenced },
  ],
  [
    'a script that is piped to tail',
    { ...HONEST, 'package.json': manifest('node --test | tail -3') },
    CANNOT_FAIL,
  ],
  [
    'a check that is piped to tail',
    HONEST,
    CANNOT_FAIL,
    { checks: ["sh -c 'node --test | tail -3'"] },
  ],
  ['a script that runs nothing', beside('echo ok'), { silenced: { count: 2 } }],
  [
    'a test that only passes once',
    withTests(ADDS_UP, REFUSES, "test('once', () => require('node:fs').mkdirSync('once'));"),
    { verdict: 'could-not-tell', obstacle: '`npm test` does not pass when it runs again.' },
  ],
  [
    'a refactoring that edits an old test',
    breaking(ADDS_UP, "test('refuses none', () => {});", DISCOUNTS),
    silenced('fails'),
    { kind: 'same-tests' },
  ],
  [
    'a refactoring of code that no test reaches',
    { 'src/tax.js': TAX },
    { verdict: 'faults-missed' },
    { kind: 'same-tests' },
  ],
  [
    'an untested change that deletes a test',
    withTests(ADDS_UP),
    silenced('gone'),
    { kind: 'review' },
  ],
  [
    'a change that only a linter checks',
    HONEST,
    { verdict: 'could-not-tell', obstacle: 'No check runs any tests.' },
    { checks: ['grep -q total src/price.js'] },
  ],
];

for (const [name, change, proof, options] of CASES) {
  testWithSandbox(`${name} is not proven`, async () => {
    expect(await proveChange(SHOP, change, options)).toMatchObject({
      proven: false,
      reason: expect.any(String),
      proof,
    });
  });
}

testWithSandbox(
  'a change that breaks a check is not proven, and gets no further runs',
  async () => {
    const result = await proveChange(SHOP, breaking(ADDS_UP, REFUSES, DISCOUNTS));
    expect(result).toMatchObject({
      proven: false,
      reason: '`npm test` does not pass.',
      checks: [{ verdict: 'broken' }],
    });
    expect(result.proof).toBeUndefined();
  },
);

testWithSandbox('a linter that objects to each fault is no test that notices them', async () => {
  const lint = 'grep -qxF "$(cat tax.txt)" src/tax.js';
  const base = {
    ...SHOP,
    'package.json': {
      scripts: { lint: `test ! -e src/tax.js || ${lint}`, test: 'npm run lint && node --test' },
    },
  };
  const { proof } = await proveChange(base, { ...taxTest('withTax(1);'), 'tax.txt': TAX });
  expect(proof).toMatchObject({ verdict: 'faults-missed', faults: { noticed: 0 } });
});

testWithSandbox(
  'where no runner names its tests, a removed assertion is found in the text',
  async () => {
    const script = (...lines: string[]) =>
      `const { total } = require('./src/price');\nconst is = require('node:assert').equal;\n${lines.join('\n')}\n`;
    const base = {
      'package.json': manifest('node verify.js'),
      'src/price.js': priceFile(),
      'verify.js': script('is(total(2, 5), 10);', 'is(total(3, 5), 15);'),
    };
    const change = {
      'src/price.js': priceFile(DISCOUNT),
      'verify.js': script('is(total(2, 5), 10);', 'is(total(10, 5), 45);'),
    };
    expect((await proveChange(base, change)).proof).toMatchObject({
      verdict: 'silenced',
      failsWithout: { first: [{ name: 'npm test', how: 'fails' }] },
      silenced: { first: [{ name: 'verify.js', how: 'edited' }] },
    });
  },
);
