import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { JobError, prove as proveRange, type ProveResult } from '@citadel/job';
import { messageOf, visible } from '@citadel/plain-text';
import { loadConfig } from '@citadel/registry';
import type { ProofKind } from '@citadel/spec-store';
import { createRunner } from '@citadel/worker-runner';
import { BUILTIN_CONFIG_DIR, closedToChecks, homeDirOf } from '../../home/home';
import { isExpected, Refusal } from '../../refusal';
import { printJson } from '../print';
import { watchForShutdown } from '../start/shutdown';
import { describeResult } from './describe';

interface Options {
  proof: ProofKind;
  json?: boolean;
  check?: string[];
  setup?: string[];
  allowHost?: string[];
}

export async function prove(range: string | undefined, options: Options): Promise<void> {
  process.exitCode = 1;
  try {
    const result = await run(range, options);
    if (options.json) printJson(result);
    else console.log(`\n${describeResult(result)}`);
    if (result.proven) process.exitCode = 0;
  } catch (error) {
    if (!options.json || !isExpected(error)) throw error;
    printJson({ proven: false, reason: messageOf(error) });
  }
}

/** Progress goes to standard error, so that the result can be piped. */
const tell = (text: string) => console.error(visible(text));

/** The nearest folder that has a config or is the top of a repository. */
function projectAround(start: string): string {
  for (let dir = start; dir !== dirname(dir); dir = dirname(dir)) {
    if (['config/project_roles.json', '.git'].some((name) => existsSync(join(dir, name))))
      return dir;
  }
  return start;
}

async function run(range: string | undefined, options: Options): Promise<ProveResult> {
  // A check that is typed runs where it is typed.
  const projectDir = options.check ? process.cwd() : projectAround(process.cwd());
  const { settings } = loadConfig({
    dir: join(projectDir, 'config'),
    builtinDir: BUILTIN_CONFIG_DIR,
  });
  const runner = createRunner({ env: process.env });
  const { signal } = watchForShutdown(() => runner.close());
  try {
    const sandbox = await runner.sandbox();
    if (!sandbox.works) {
      throw new Refusal(
        `A branch's code runs only in the sandbox. ${sandbox.reason} ${sandbox.mend}`,
      );
    }
    const home = homeDirOf(process.env);
    return await proveRange(projectDir, {
      runner,
      range,
      signal,
      kind: options.proof,
      checks: options.check ?? settings.checks,
      setup: options.setup ?? settings.setup,
      // Where Citadel has no home, it leaves nothing behind.
      cacheDir: existsSync(home) ? join(home, 'cache/prove') : undefined,
      checkTimeoutMs: settings.checkTimeoutMinutes * 60_000,
      // Not the config's hosts: the branch that is checked out may have written those.
      confinement: {
        allowedHosts: options.allowHost,
        denyRead: closedToChecks(home),
      },
      onStep: tell,
      onPermission({ subject }) {
        tell(`Refused a connection to ${subject}. To allow it, add --allow-host ${subject}`);
        return Promise.resolve({ deny: `${subject} is not allowed.` });
      },
    });
  } catch (error) {
    if (signal.aborted) throw new Refusal('Stopped.');
    if (!(error instanceof JobError) || error.code !== 'no-checks') throw error;
    throw new Refusal(
      `${error.message} Name one with --check, or under "checks" in config/project_roles.json.`,
    );
  } finally {
    await runner.close();
  }
}
