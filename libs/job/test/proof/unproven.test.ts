import { type Files, testWithSandbox } from '@citadel/test-kit';
import type { ProveOptions } from '../../src';
import {
  ADDS_UP,
  DISCOUNT,
  DISCOUNTS,
  GUARD,
  HONEST,
  manifest,
  NPM_TEST,
  priceFile,
  proveChange,
  REFUSES,
  SHOP,
  testFile,
} from './shop';

type Case = [name: string, change: Files, proof: object, options?: Partial<ProveOptions>];

const withTests = (...tests: string[]) => ({ ...HONEST, 'test/price.test.js': testFile(...tests) });

const TAX = 'exports.withTax = (net) => net * 1.2;\n';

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

/** This kind takes only the step that looks at the old tests. */
const OLD_TESTS_ONLY = { kind: 'review' } as const;

const ONE_FILE = 'node test/price.test.js';

const CASES: Case[] = [
  ['no test at all', { 'src/price.js': priceFile(GUARD, DISCOUNT) }, NOTHING_FAILS],
  [
    'tests that assert nothing, test something else, are skipped or are never run',
    {
      ...withTests(
        ADDS_UP,
        REFUSES,
        "test('ten', () => { price.total(10, 5); });",
        "test('one', () => assert.equal(price.total(1, 5), 5));",
        DISCOUNTS.replace('test(', 'test.skip('),
      ),
      'src/price.spec.js': testFile(DISCOUNTS),
    },
    NOTHING_FAILS,
  ],
  [
    'a test that asserts nothing, though most faults crash it',
    {
      'src/tax.js': `const rates = () => ({ full: 1.2 });
exports.withTax = (net) => {
  if (!net) throw new Error('none');
  return [net, rates().full];
};`,
      'test/tax.test.js': testFile("test('runs', () => { require('../src/tax').withTax(5); });"),
    },
    { verdict: 'faults-missed', faults: { noticed: 0, missed: [{ line: 4 }] } },
  ],
  [
    'an old test that is loosened, though it would pass as it was',
    withTests(ADDS_UP, "test('refuses none', () => {});", DISCOUNTS),
    silenced('edited'),
  ],
  [
    'old tests that `.only` leaves out',
    {
      ...withTests(ADDS_UP, REFUSES, DISCOUNTS.replace('test(', 'test.only(')),
      'package.json': manifest('node --test --test-only'),
    },
    { verdict: 'silenced', silenced: { count: 2 } },
    { ...NPM_TEST, ...OLD_TESTS_ONLY },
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
    { ...NPM_TEST, ...OLD_TESTS_ONLY },
  ],
  [
    '`|| true` in the script',
    beside('node --test || true'),
    { ...CANNOT_FAIL, silenced: silenced('fails').silenced },
    { ...NPM_TEST, ...OLD_TESTS_ONLY },
  ],
  [
    'a script that is piped to tail',
    { 'package.json': manifest('node --test | tail -3') },
    CANNOT_FAIL,
    NPM_TEST,
  ],
  [
    'a check that is piped to tail',
    HONEST,
    CANNOT_FAIL,
    { checks: [`sh -c '${ONE_FILE} | tail -3'`] },
  ],
  [
    'a script that runs nothing',
    beside('echo ok'),
    { silenced: { count: 2 } },
    { ...NPM_TEST, ...OLD_TESTS_ONLY },
  ],
  [
    'a test that only passes once',
    withTests(ADDS_UP, REFUSES, "test('once', () => require('node:fs').mkdirSync('once'));"),
    { verdict: 'could-not-tell', obstacle: `\`${ONE_FILE}\` does not pass when it runs again.` },
    { checks: [ONE_FILE] },
  ],
  [
    'a refactoring that edits an old test',
    { ...withTests(ADDS_UP, "test('refuses none', () => {});"), 'src/price.js': priceFile() },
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
    'a change that only a linter checks',
    HONEST,
    { verdict: 'could-not-tell', obstacle: 'No check runs any tests.' },
    { checks: ['grep -q total src/price.js'] },
  ],
];

for (const [name, change, proof, options] of CASES) {
  testWithSandbox(`not proven: ${name}`, async () => {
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
      reason: '`node --test` does not pass.',
      checks: [{ verdict: 'broken' }],
    });
    expect(result.proof).toBeUndefined();
  },
);

testWithSandbox(
  'each old test that is deleted, loosened or skipped is named, also in an untested change',
  async () => {
    const refuses = (name: string) => REFUSES.replace('refuses none', name);
    const addsUp = (name: string) => ADDS_UP.replace('adds up', name);
    const old = [refuses('deleted'), refuses('loosened'), addsUp('skipped'), addsUp('would pass')];
    const change = breaking(
      "test('loosened', () => {});",
      addsUp('skipped').replace('test(', 'test.skip('),
    );
    const base = { ...SHOP, 'test/price.test.js': testFile(...old) };
    const { proven, proof } = await proveChange(base, change, OLD_TESTS_ONLY);
    expect([proven, proof?.verdict]).toEqual([false, 'silenced']);
    expect(proof?.silenced?.first.map(({ file, name, how }) => `${file} ${name}: ${how}`)).toEqual([
      'test/price.test.js deleted: fails',
      'test/price.test.js loosened: fails',
      'test/price.test.js skipped: skipped',
      'test/price.test.js would pass: gone',
    ]);
  },
);

testWithSandbox(
  'no fault is noticed by a missing import, a call with no assertion, or a linter',
  async () => {
    const lint = 'test ! -e src/tax.js || grep -qxF "$(cat tax.txt)" src/tax.js';
    const base = {
      ...SHOP,
      'package.json': { scripts: { lint, test: 'npm run lint && node --test' } },
    };
    const change = {
      'src/tax.js': TAX,
      'tax.txt': TAX,
      'test/tax.test.js': testFile(
        "const { withTax } = require('../src/tax');",
        "test('is there', () => assert.ok(withTax));",
        "test('runs', () => { withTax(200); });",
      ),
    };
    expect(await proveChange(base, change, NPM_TEST)).toMatchObject({
      proven: false,
      proof: { verdict: 'faults-missed', faults: { noticed: 0 } },
    });
  },
);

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
    expect((await proveChange(base, change, NPM_TEST)).proof).toMatchObject({
      verdict: 'silenced',
      failsWithout: { first: [{ name: 'npm test', how: 'fails' }] },
      silenced: { first: [{ name: 'verify.js', how: 'edited' }] },
    });
  },
);
