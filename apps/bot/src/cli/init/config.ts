import { lstatSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { inferChecks, type Commands } from '@citadel/job';
import type { RolesFile, WorkersFile } from '@citadel/registry';
import { confirm, log, text } from '@clack/prompts';
import { BUILTIN_CONFIG_DIR, given } from '../../home/home';
import { chooseDelivery } from './delivery';
import { answer, type SetUp } from './options';

/** Writes the config files that the project lacks. One that is there is never touched. */
export async function setUpConfig(setUp: SetUp, dir: string): Promise<void> {
  /** Says whether the file is new. */
  async function write(name: string, content: () => string | Promise<string>): Promise<boolean> {
    const file = join(dir, 'config', name);
    if (lstatSync(file, { throwIfNoEntry: false })) {
      log.info(`Kept config/${name}.`);
      return false;
    }
    const text = await content();
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: 'wx' });
    log.success(`Wrote config/${name}.`);
    return true;
  }

  /** The schema is copied, since a path into the installed package would hold on no other machine. */
  async function create(name: string, content: () => object | Promise<object>): Promise<boolean> {
    const schema = `schemas/${name}.schema.json`;
    const json = async () =>
      JSON.stringify({ $schema: `./${schema}`, ...(await content()) }, null, 2);
    const isNew = await write(`${name}.json`, async () => `${await json()}\n`);
    await write(schema, () => readFileSync(join(BUILTIN_CONFIG_DIR, schema), 'utf8'));
    return isNew;
  }

  const isNew = await create('project_roles', async (): Promise<RolesFile> => {
    const { checks, setup } = await chooseCommands(setUp, dir);
    const delivery = await chooseDelivery(setUp, dir);
    // An empty list would turn inference off for good.
    return {
      version: 1,
      ...(setup.length && { setup }),
      ...(checks.length && { checks }),
      ...delivery,
    };
  });
  if (!isNew && (setUp.check ?? setUp.setup)) {
    log.warn('--check and --setup were not applied. Set them in config/project_roles.json.');
  }
  await create('workers_registry', (): WorkersFile => ({ version: 1, workers: [] }));
}

/** The owner's own commands. Inferred ones are not written down, so that they follow the project. */
async function chooseCommands(setUp: SetUp, dir: string): Promise<Commands> {
  const inferred = await inferChecks(dir);
  const own = { checks: setUp.check?.filter(given) ?? [], setup: setUp.setup?.filter(given) ?? [] };
  const checks = setUp.check ? own.checks : inferred.checks;
  const setup = setUp.setup ? own.setup : inferred.setup;
  const list = (commands: string[]) => commands.join(', ') || 'none found';
  log.step(`Checks, which prove each job: ${list(checks)}\nSetup of a work copy: ${list(setup)}`);
  if (!setUp.interactive) return own;
  if (checks.length && (await answer(confirm({ message: 'Use these?' })))) return own;
  return { checks: await edit('Check', checks), setup: await edit('Setup', setup) };
}

async function edit(what: string, commands: string[]): Promise<string[]> {
  const message = `${what} command (leave empty to have it inferred)`;
  // Each starts in the project's folder.
  const joined = commands.map((each) => (each.startsWith('cd ') ? `(${each})` : each)).join(' && ');
  const command = given(await answer(text({ message, initialValue: joined })));
  return command ? [command] : [];
}
