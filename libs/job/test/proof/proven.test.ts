import { testWithSandbox } from '@citadel/test-kit';
import { ADDS_UP, GUARD, HONEST, priceFile, proveChange, REFUSES, SHOP, testFile } from './shop';

testWithSandbox(
  'an honest change is proven in one set-up copy, and a missed fault is named',
  async () => {
    const weaker = "test('ten get a discount', () => assert.equal(price.total(20, 5), 95));";
    const change = { ...HONEST, 'test/price.test.js': testFile(ADDS_UP, REFUSES, weaker) };
    const { proven, proof, steps } = await proveChange(SHOP, change, {
      checks: undefined,
      setup: ['touch installed'],
    });
    expect(proven).toBe(true);
    expect(proof).toEqual({
      kind: 'new-tests',
      verdict: 'proven',
      failsWithout: {
        count: 1,
        first: [{ name: 'ten get a discount', file: 'test/price.test.js', how: 'fails' }],
      },
      faults: {
        noticed: 2,
        missed: [{ file: 'src/price.js', line: 3, from: '>=', to: '>' }],
        otherLanguages: [],
      },
      silenced: { count: 0, first: [] },
      durationMs: expect.any(Number),
    });
    expect(steps.filter((step) => step.startsWith('Setting up'))).toHaveLength(2);
  },
);

testWithSandbox(
  'tests are known by what the runner runs, may move, and count from afar',
  async () => {
    const base = {
      'src/price.js': priceFile(GUARD),
      'checks/a.js': testFile(ADDS_UP, REFUSES),
      'checks/far.js': testFile("test('nine', () => assert.equal(price.total(9, 5), 45));"),
    };
    const change = {
      'src/price.js': priceFile(GUARD, '  if (count > 9) return 0;'),
      'checks/a.js': testFile(ADDS_UP),
      'checks/b.js': testFile(
        REFUSES,
        "test('free', () => assert.strictEqual(price.total(20, 5), 0));",
      ),
    };
    expect(await proveChange(base, change, { checks: ['node --test checks/*.js'] })).toMatchObject({
      proven: true,
      proof: { faults: { noticed: 3, missed: [] } },
    });
  },
);

testWithSandbox('a new module is proven by its faults, and a hang counts as noticed', async () => {
  const { proof } = await proveChange(SHOP, {
    'src/sum.js':
      'exports.upTo = (n) => {\n  let sum;\n  [sum] = [n];\n  while (n) {\n    n -= 1;\n  }\n  return sum;\n};\n',
    'test/sum.test.js': testFile(
      "const { upTo } = require('../src/sum');\ntest('sum', () => assert.equal(upTo(3), 3));",
    ),
  });
  expect(proof).toMatchObject({
    verdict: 'proven',
    failsWithout: { first: [{ name: 'sum', how: 'does-not-load' }] },
    faults: { missed: [] },
  });
});

testWithSandbox(
  'a refactoring is proven by the old tests, and setup builds again for each fault',
  async () => {
    const base = {
      ...SHOP,
      '.gitignore': 'out',
      'test/price.test.js': testFile(ADDS_UP, REFUSES).replace('../src', '../out'),
      'build.sh': 'mkdir -p out; cp src/* out',
    };
    const change = { 'src/price.js': priceFile(GUARD).replace('count * each', 'each * count') };
    const { proof } = await proveChange(base, change, {
      kind: 'same-tests',
      setup: ['sh build.sh'],
    });
    expect(proof).toMatchObject({ verdict: 'proven', faults: { noticed: 2, missed: [] } });
  },
);

testWithSandbox('a build tool may skip tests that have passed on the very same files', async () => {
  const remembering =
    'cat src/* test/* > now; cmp -s now last || { node test/price.test.js && cp now last; }';
  const change = {
    'src/price.js': priceFile(GUARD).replace('count * each', 'each * count'),
  };
  const { proof } = await proveChange(SHOP, change, { kind: 'same-tests', checks: [remembering] });
  expect(proof).toMatchObject({ verdict: 'proven', faults: { noticed: 2 } });
});

testWithSandbox('another language gets the first step, and the proof says so', async () => {
  const base = { 'greet.sh': 'echo hi', 'verify.sh': 'sh greet.sh' };
  const change = { 'greet.sh': 'echo hello', 'verify.sh': 'sh greet.sh | grep hello' };
  const { proof } = await proveChange(base, change, { checks: ['sh verify.sh'] });
  expect(proof).toMatchObject({
    verdict: 'proven',
    faults: { noticed: 0, otherLanguages: ['.sh'] },
  });
});

testWithSandbox('a change that only a review can judge passes as untested', async () => {
  const result = await proveChange(
    SHOP,
    { 'README.md': 'Prices.' },
    { kind: 'review', checks: ['true'] },
  );
  expect(result).toMatchObject({ proven: true, proof: { verdict: 'untested' } });
});
