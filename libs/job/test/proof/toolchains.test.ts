import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { testWithSandbox } from '@citadel/test-kit';
import { proveChange } from './shop';

const testWithPytest = spawnSync('pytest', ['--version']).error ? test.skip : testWithSandbox;

testWithPytest('a test that the configuration of pytest now leaves out is named', async () => {
  const testOf = (name: string, claim: string) =>
    `from price import total\ndef test_${name}():\n    assert ${claim}\n`;
  const config = (options: string) => `[tool.pytest.ini_options]\naddopts = "${options}"\n`;
  const base = {
    'pyproject.toml': config('-q'),
    'price.py': 'def total(n):\n    return n\n',
    'test_old.py': testOf('many', 'total(20) == 20'),
  };
  const change = {
    'pyproject.toml': config('-q --ignore test_old.py'),
    'price.py': 'def total(n):\n    return min(n, 10)\n',
    'test_new.py': testOf('capped', 'total(20) == 10'),
  };
  // The machine's plugins can take far longer to load than pytest itself.
  const checks = ['PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest'];
  expect((await proveChange(base, change, { checks })).proof).toMatchObject({
    verdict: 'silenced',
    failsWithout: { first: [{ name: 'test_capped', file: 'test_new.py', how: 'fails' }] },
    faults: { noticed: 1, missed: [] },
    silenced: { first: [{ name: 'test_many', file: 'test_old.py', how: 'fails' }] },
  });
});

testWithSandbox('tests inside a TypeScript file prove it, in a package below the top', async () => {
  const source = (
    value: string,
    claim: string,
  ) => `export const total = (n: number): number => ${value};
if (import.meta.vitest) {
  const { test, expect } = import.meta.vitest;
  test('few', () => expect(total(2)).toBe(2));${claim}
}
`;
  const base = {
    'web/package.json': { type: 'module', scripts: { test: 'vitest run --pool threads' } },
    'web/vitest.config.js':
      "export default { cacheDir: '.cache', test: { includeSource: ['*.ts'] } };",
    'web/price.ts': source('n', ''),
  };
  const change = {
    'web/price.ts': source(
      'Math.min(n, 10)',
      "\n  test('many', () => expect(total(20)).toBe(10));",
    ),
  };
  const setup = [
    `mkdir -p web/node_modules/.bin && ln -s '${join(process.cwd(), 'node_modules/.bin/vitest')}' web/node_modules/.bin`,
  ];
  expect(await proveChange(base, change, { checks: ['cd web && npm test'], setup })).toMatchObject({
    proven: true,
    proof: {
      failsWithout: { first: [{ name: 'many', file: 'web/price.ts', how: 'fails' }] },
      faults: { noticed: 1 },
    },
  });
});
