import { existsSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { readable, visible } from '@citadel/plain-text';
import { confirm, intro, log, outro } from '@clack/prompts';
import { loadAccount } from '../../home/account';
import { Secrets } from '../../home/secrets';
import { Forges } from '../../projects/forges';
import { Refusal } from '../../refusal';
import { examineChecks, OFFER } from '../doctor/checks';
import { examineWorkers } from '../doctor/machine';
import { examineConfig } from '../doctor/project';
import { enterHome } from '../enter-home';
import { register, withProject } from '../project-list';
import { setUpConfig } from './config';
import { answer, type InitOptions } from './options';
import { setUpOwner } from './owner';
import { setUpToken } from './token';

const isUsersHome = (dir: string) => existsSync(homedir()) && realpathSync(homedir()) === dir;

export async function init(options: InitOptions): Promise<void> {
  const home = enterHome();
  const env = { ...process.env };
  const secrets = new Secrets(loadAccount(home, env), env);
  secrets.removeFrom(process.env);
  const hasTerminal = process.stdin.isTTY && process.stdout.isTTY && options.token !== '-';
  const forges = new Forges(env, secrets);
  const setUp = { ...options, home, forges, env, interactive: hasTerminal && !options.yes };
  // A folder that will not do is refused before anyone has fetched a token.
  const {
    location: { dir },
  } = await withProject(home, options.project ?? '.', options.stateDir);
  if (options.project === undefined && isUsersHome(dir)) {
    throw new Refusal(
      `${dir} is your home folder, and workers could change all of it. Run this in your project's folder, or name that with --project.`,
    );
  }

  intro('Citadel');
  const bot = options.telegram ? await setUpToken(setUp) : undefined;
  if (bot) await setUpOwner(setUp, bot);
  const location = await register(home, dir, options.stateDir);
  log.success(`Registered ${location.name} (${location.dir}).`);
  await setUpConfig(setUp, location.dir);

  const config = await examineConfig(location);
  const findings = [config, ...(await examineWorkers(process.env, [location.dir], home.agents))];
  for (const { level, topic, text } of findings) if (level !== 'ok') log.warn(`${topic}: ${text}`);
  const offers = setUp.interactive && config.level === 'ok';
  if (options.runChecks ?? (offers && (await answer(confirm({ message: OFFER }))))) {
    const tried = await examineChecks(home, location, (command) => log.step(visible(command)));
    for (const { level, text } of tried) {
      log[level === 'ok' ? 'success' : 'warn'](readable(secrets.redact(text)));
    }
  }
  outro(`Next: citadel start${bot ? ', or to keep it running: citadel service --install' : ''}`);
}
