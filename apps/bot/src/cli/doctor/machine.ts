import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gitTooOld, isOlder } from '@citadel/job';
import { oneLine } from '@citadel/plain-text';
import { createRunner, type Runner } from '@citadel/worker-runner';
import { agentsInUse, examineAgent, workersIn } from './agents';
import { about, type Finding } from './finding';

const TRIAL_LIMIT_MS = 60_000;
const TRIAL = 'touch written';
const LINUX_TRIAL = `${TRIAL} || exit
  perl -e 'socket(S, 1, 1, 0) or print "no-sockets"'
  [ -w /tmp ] || echo no-overlay`;

/** What it means when the trial prints one of these words. */
const LACKS = {
  'no-sockets':
    "But this machine cannot tell a command's Unix sockets from its own, so all are closed, and tests that need one fail. That takes Linux 5.9, kernel.yama.ptrace_scope below 3, and on WSL no mirrored networking.",
  'no-overlay':
    'But /tmp and the home folder are read-only in it. Private ones take Linux 5.11, with overlayfs.',
};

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

/** The agents of the projects in `dirs`, and the sandbox, as a worker would meet them. */
export async function examineWorkers(
  env: NodeJS.ProcessEnv,
  dirs: string[],
  homes?: string,
): Promise<Finding[]> {
  const runner = createRunner({ env, homes });
  const workers = dirs.length > 0 ? dirs.flatMap((dir) => workersIn(dir)) : workersIn();
  const findings = await Promise.all([
    ...agentsInUse(workers).map(([agent, users]) => examineAgent(runner, agent, users)),
    about('Sandbox').examine(() => examineSandbox(runner)),
  ]);
  await runner.close();
  return findings;
}

/** Runs a command the way a job runs a check: through the launcher, the proxies and every layer. */
export async function examineSandbox(runner: Runner): Promise<Finding> {
  const { ok, warning, problem } = about('Sandbox');
  const status = await runner.sandbox();
  if (!status.works) {
    return warning(`${status.reason} You are asked before each command. ${status.mend}`);
  }
  const cwd = await mkdtemp(join(tmpdir(), 'citadel-doctor-'));
  const trial = await runner.exec(process.platform === 'linux' ? LINUX_TRIAL : TRIAL, {
    cwd,
    timeoutMs: TRIAL_LIMIT_MS,
  });
  await rm(cwd, { recursive: true, force: true });
  if (trial.outcome === 'exited' && trial.exitCode === 0) {
    const lacks = Object.entries(LACKS).flatMap(([word, text]) =>
      trial.output.includes(word) ? text : [],
    );
    return lacks.length > 0 ? warning(`Works. ${lacks.join(' ')}`) : ok('Works.');
  }
  const complaint = oneLine(trial.output, 300) || trial.outcome;
  return problem(`It starts, but no check can run in it (${complaint}). See docs/deployment.md.`);
}
