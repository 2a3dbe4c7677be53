import { spawnSync } from 'node:child_process';
import { scratchDir } from '@citadel/test-kit';
import { allowingForUnwritten, ranNoTest } from '../../src/checks/unwritten';

test.each([
  ['node --test test/new.test.js', 'could-not-run'],
  ['node ./new.js', 'could-not-run'],
  ['npm run prove', 'could-not-run'],
  ['sh prove.sh', 'could-not-run'],
  ['node old.js', 'failed'],
  ['test -e new.js', 'failed'],
])('on a base without the new files, `%s` counts as %s', (command, result) => {
  const cwd = scratchDir({ 'package.json': {}, 'old.js': "require('./feature.js')" });
  const env = { PATH: process.env.PATH, HOME: cwd, npm_config_update_notifier: 'false' };
  const { stdout, stderr } = spawnSync(command, { cwd, env, shell: true, encoding: 'utf8' });
  const run = { result: 'failed', output: stdout + stderr, durationMs: 0 } as const;
  expect(allowingForUnwritten(command, run).result).toBe(result);
});

const CARGO_NONE = 'test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 1 filtered out\n';
const GO_NONE = '?   \tshop/cmd\t[no test files]\nok  \tshop\t0.006s [no tests to run]\n';

test.each([
  [GO_NONE, true],
  [`${GO_NONE}ok  \tshop/cart\t(cached)\n`, false],
  [`${GO_NONE}FAIL\tshop/cart [build failed]\n`, false],
  [`${GO_NONE}ok  \tshop/api\t0.01s\tcoverage: [no statements]\n`, false],
  [CARGO_NONE, true],
  [`test result: ok. 10 passed; 0 failed\n${CARGO_NONE}`, false],
  [`[70000 characters left out]\n${CARGO_NONE}`, false],
  ['# tests 1\n# pass 0\n# fail 1\n', false],
  ['Tests:       5 skipped, 5 total', true],
  ['Tests:       4 skipped, 1 passed, 5 total', false],
  ['=== 1 deselected in 0.01s ===', true],
  ['=== 1 deselected, 2 errors in 0.97s ===', false],
  ['', false],
])('whether the output %j is of a run of no test is %s', (output, expected) => {
  expect(ranNoTest(output)).toBe(expected);
});
