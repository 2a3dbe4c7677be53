import { searchPathOutside } from '@citadel/paths';
import { readProjects } from '@citadel/registry';
import { claudeLoginSaved, storedLogins } from '@citadel/worker-runner';
import { openBot } from '../../bot';
import { loadAccount } from '../../home/account';
import { Database } from '../../home/database';
import { createLog } from '../../home/log';
import { Secrets } from '../../home/secrets';
import { Forges } from '../../projects/forges';
import { chooseProjects, type ProjectOptions } from '../../projects/locate';
import { openRunners, redisUrlFrom } from '../../runners/address';
import { capacityFrom } from '../../runners/capacity';
import { transcriptionFrom } from '../../workers/input/transcribe';
import { launchDashboard, tunnelAddress } from '../dashboard/launch';
import { enterHome } from '../enter-home';
import { version } from '../manifest';
import { markServed } from '../project-list';
import { openChat } from './open-chat';
import { prepareWorkers, startedAheadFrom } from './prepare-workers';
import { watchForShutdown } from './shutdown';

export async function start(options: ProjectOptions): Promise<void> {
  const home = enterHome();
  const env = { ...process.env };
  const db = new Database(home);
  const account = loadAccount(home, env);
  const secrets = new Secrets(account, env);
  for (const login of storedLogins(env)) secrets.addVariables(login);
  const log = createLog(secrets);
  secrets.removeFrom(process.env);
  // Whoever read the log may leave, as `head` does, or its disk may fill up.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  process.on('uncaughtException', (error) => {
    log.error(error);
    process.exit(1);
  });

  const locations = chooseProjects(readProjects(home.dir), options);
  const dirs = locations.map(({ dir }) => dir);
  const commandPath = env.PATH;
  // With a project's `.venv/bin` on it, a worker could supply the next `git`, `gh` or `du`.
  env.PATH = process.env.PATH = searchPathOutside(dirs, commandPath);
  for (const dir of dirs) secrets.addProject(dir, [home.work, home.cache]);
  const transcription = transcriptionFrom(env);
  const startedAhead = startedAheadFrom(env);
  const capacity = capacityFrom(env);
  const redisUrl = redisUrlFrom(env);
  const { signal, quit } = watchForShutdown(() => claudeLoginSaved(env));
  const onInterrupt = () => void bot.stopEverything().then((stopped) => stopped || quit());
  const opened = await openChat({ home, account, env, log, signal, onInterrupt });
  if (!opened) process.exit();

  const forges = new Forges(env, secrets);
  const runners = redisUrl && (await openRunners(redisUrl, version));
  const parts = { home, db, forges, log, secrets, transcription, locations, startedAhead };
  const dashboard = { home, token: account.dashboardToken, env, log };
  const tunnel = tunnelAddress(dashboard);
  const bot = await openBot({
    ...parts,
    ...opened,
    capacity,
    runners,
    tunnel,
    env: { ...process.env },
    commandPath,
  });
  markServed(home, locations);
  for (const { name, registry } of bot.projects) {
    log.info(
      `Serving ${name}, and watching:\n${registry.watched.map((path) => `  ${path}`).join('\n')}`,
    );
  }
  const endDashboard = launchDashboard(dashboard);

  try {
    await Promise.all([bot.serve(signal), prepareWorkers(bot, log)]);
  } finally {
    endDashboard();
    await bot.close();
  }
  db.close();
  process.exit();
}
