import { spawnSync } from 'node:child_process';
import { scratchDir } from '@citadel/test-kit';
import { allowingForUnwritten } from '../../src/checks/unwritten';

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
