import { join } from 'node:path';
import { excerpt, isInRepository, type TrialRun, tryChecks } from '@citadel/job';
import { messageOf } from '@citadel/plain-text';
import { loadConfig } from '@citadel/registry';
import { createRunner } from '@citadel/worker-runner';
import { BUILTIN_CONFIG_DIR, type Home } from '../../home/home';
import type { Location } from '../../projects/locate';
import { count, duration } from '../../text/units';
import { confinementOf } from '../../workers/confinement';
import { about, type Finding } from './finding';

export const OFFER = 'Run the checks in the sandbox now, as a job would?';

const OUTPUT_SHOWN = 600;

/** Runs a project's setup and checks as a job would. `onCommand` hears of each as it starts. */
export async function examineChecks(
  home: Home,
  location: Location,
  onCommand: (command: string) => void,
): Promise<Finding[]> {
  const { name, dir } = location;
  const runner = createRunner({ env: { ...process.env }, homes: home.agents });
  try {
    const { settings } = loadConfig({ dir: join(dir, 'config'), builtinDir: BUILTIN_CONFIG_DIR });
    const { checks, setup, checkTimeoutMinutes } = settings;
    const project = { dir, served: [location], settings };
    const refused = new Set<string>();
    const runs = await tryChecks(dir, {
      runner,
      checks,
      setup,
      timeoutMs: checkTimeoutMinutes * 60_000,
      confinement: confinementOf(home, project, { type: 'terminal' }, await isInRepository(dir)),
      onCommand,
      onPermission: ({ kind, subject }) => {
        if (kind === 'host') refused.add(subject);
        return Promise.resolve({
          deny: 'This needs your permission, which only a job can ask for.',
        });
      },
    });
    const hosts = `A job would ask you about ${[...refused].join(', ')}, which was refused here. To allow it for good, add it to "allowedHosts".`;
    const found = runs.map((run) => findingOn(name, run));
    return refused.size > 0 ? [...found, about(`${name} checks`).warning(hosts)] : found;
  } catch (error) {
    return [about(`${name} checks`).problem(messageOf(error))];
  } finally {
    await runner.close();
  }
}

function findingOn(name: string, run: TrialRun): Finding {
  const { ok, warning, problem } = about(`${name} checks`);
  const { command, purpose, result, tests, cause, output, durationMs } = run;
  if (result === 'passed') {
    const counted = tests ? `, with ${count(tests.passed, 'test')}` : '';
    return ok(`${command} passes in ${duration(durationMs)}${counted}.`);
  }
  const shown = cause?.line ?? excerpt(output, OUTPUT_SHOWN);
  const told = (text: string) => `${text}\n${shown}`.trimEnd();
  if (cause) return problem(told(`${command} cannot work. ${cause.text}`));
  if (purpose === 'setup')
    return problem(told(`${command} fails, so no job can start. Mend it, or set "setup".`));
  return tests?.passed && tests.failed
    ? warning(
        told(
          `${command} fails in ${count(tests.failed, 'test')}. No job is ready to merge until that is mended.`,
        ),
      )
    : problem(told(`${command} fails. Until that is mended, a job can only be merged anyway.`));
}
