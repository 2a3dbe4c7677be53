import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { gitTooOld, isOlder } from '@citadel/job';
import { createRunner } from '@citadel/worker-runner';
import { about, type Finding } from './finding';

export function examineNode(version: string, range: string): Finding {
  const { ok, problem } = about('Node');
  const oldest = range.replace('>=', '');
  return isOlder(version, oldest)
    ? problem(`${version} is too old. Install Node ${oldest} or later.`)
    : ok(version);
}

export function examineGit(): Promise<Finding> {
  const { ok, warning } = about('git');
  return promisify(execFile)('git', ['version']).then(
    ({ stdout }) => {
      const tooOld = gitTooOld(stdout);
      return tooOld ? warning(tooOld) : ok(stdout.replace('git version', '').trim());
    },
    () => warning('Not found, so jobs get no work copy, diff or undo. Install git.'),
  );
}

/** The login and the sandbox, as a worker would meet them. */
export async function examineWorkers(env: NodeJS.ProcessEnv): Promise<Finding[]> {
  const runner = createRunner({ env });
  const [claude, sandbox] = [about('Claude'), about('Sandbox')];
  const findings = await Promise.all([
    claude.examine(async () =>
      (await runner.loggedIn())
        ? claude.ok('Has a login or a key.')
        : claude.problem('Not logged in. Run `citadel login`, or set ANTHROPIC_API_KEY.'),
    ),
    sandbox.examine(async () => {
      const status = await runner.sandbox();
      if (status.works) return sandbox.ok('Works.');
      return sandbox.warning(`${status.reason} You are asked before each command. ${status.mend}`);
    }),
  ]);
  await runner.close();
  return findings;
}
