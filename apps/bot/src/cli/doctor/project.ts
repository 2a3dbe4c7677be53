import { accessSync, constants, existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findBrowser, inferChecks, inspectRepository, NO_BROWSER } from '@citadel/job';
import { messageOf } from '@citadel/plain-text';
import { loadConfig } from '@citadel/registry';
import { count } from '../../text/units';
import { BUILTIN_CONFIG_DIR } from '../../home/home';
import { checkStateDir, type Location } from '../../projects/locate';
import { readSpecs } from '../specs';
import { about, type Finding } from './finding';

export function examineProject(location: Location): Promise<Finding[]> {
  return Promise.all([examineRepository, examineConfig, examineState].map((of) => of(location)));
}

function examineRepository({ name, dir }: Location): Promise<Finding> {
  const { ok, warning, problem, examine } = about(name);
  return examine(async () => {
    const found = await inspectRepository(dir);
    if (found.kind === 'ready') return ok(`${dir}, on branch ${found.base.branch}.`);
    if (found.kind === 'refused') return problem(found.reason);
    return warning(`${dir} is not in git, so jobs change it in place. For undo, run: git init`);
  });
}

export function examineConfig({ name, dir }: Location): Promise<Finding> {
  const { ok, warning, examine } = about(`${name} config`);
  return examine(async () => {
    const config = loadConfig({ dir: join(dir, 'config'), builtinDir: BUILTIN_CONFIG_DIR });
    const workers = count(config.workers.length, 'worker');
    if (config.settings.preview && !findBrowser()) {
      return warning(`"preview" is set, but there will be no pictures. ${NO_BROWSER}`);
    }
    const checks = config.settings.checks ?? (await inferChecks(dir)).checks;
    return checks.length
      ? ok(`${workers}. Checks: ${checks.join('; ')}`)
      : warning(`${workers}, and no checks. Add "checks" to config/project_roles.json.`);
  });
}

function examineState(location: Location): Promise<Finding> {
  const { ok, problem, examine } = about(`${location.name} state`);
  return examine(async () => {
    await checkStateDir(location);
    try {
      accessSync(nearestExisting(location.stateDir), constants.W_OK | constants.X_OK);
    } catch (error) {
      return problem(`${messageOf(error)}. Make it writable, or give --state-dir another folder.`);
    }
    return ok(`${count((await readSpecs(location)).length, 'spec')}.`);
  });
}

const nearestExisting = (path: string): string =>
  existsSync(path) ? path : nearestExisting(dirname(path));
