import { mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { Depot } from '@citadel/job';
import { messageOf, oneLine } from '@citadel/plain-text';
import { createRunner } from '@citadel/worker-runner';
import Sqlite from 'libsql';
import { loadAccount } from '../home/account';
import { closedToChecks, given } from '../home/home';
import { createLog } from '../home/log';
import { Secrets } from '../home/secrets';
import { HOUR_MS } from '../limits';
import { Refusal } from '../refusal';
import { redisUrlFrom } from '../runners/address';
import { capacityFrom } from '../runners/capacity';
import { examineGit, examineSandbox } from './doctor/machine';
import { enterHome, envFile } from './enter-home';
import { version } from './manifest';
import { watchForShutdown } from './start/shutdown';

export async function runner(): Promise<void> {
  const home = enterHome();
  const env = { ...process.env };
  const url = redisUrlFrom(env);
  if (!url) {
    throw new Refusal(
      `A runner needs the bot's CITADEL_REDIS_URL. Set it, or put it in ${envFile(home)}.`,
    );
  }
  const places = capacityFrom(env).check;
  const name = oneLine(given(env.CITADEL_RUNNER_NAME) ?? hostname(), 60);
  // A bot may live in the same home.
  const secrets = new Secrets(loadAccount(home, env), env);
  const log = createLog(secrets);
  secrets.removeFrom(process.env);
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);

  const records = join(home.private, 'runner');
  const lock = holdAlone(records, home.dir);
  const commands = createRunner({ env: { ...process.env }, dir: join(records, 'processes') });
  const { signal } = watchForShutdown(() => commands.close());
  await commands.endOrphans();
  const sandbox = await commands.sandbox();
  if (!sandbox.works) {
    throw new Refusal(
      `A runner runs commands only in the sandbox. ${sandbox.reason} ${sandbox.mend}`,
    );
  }
  const [git, trial] = await Promise.all([examineGit(), examineSandbox(commands)]);
  if (git.level !== 'ok') throw new Refusal(`A runner needs git. ${git.text}`);
  if (trial.level === 'problem') throw new Refusal(`A runner needs the sandbox. ${trial.text}`);
  if (trial.level === 'warning') log.warn(`The sandbox: ${trial.text}`);

  const depot = new Depot(join(home.dir, 'runner'));
  const tidy = () => void depot.tidy().catch((error: unknown) => log.error(error));
  tidy();
  setInterval(tidy, HOUR_MS);
  const confinement = {
    denyRead: closedToChecks(home.dir),
    denyWrite: [home.dir],
  };
  const machine = { runner: commands, confinement, redact: secrets.redact };
  const { CheckServer } = await import('../runners/redis/check-server');
  await new CheckServer({ url, name, version, places, depot, machine, log }).serve(signal);
  await commands.close();
  lock.close();
  process.exit();
}

/** SQLite's lock ends with the process, however that ends. */
function holdAlone(dir: string, homeDir: string): Sqlite.Database {
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  const lock = new Sqlite(join(dir, 'lock'), { timeout: 0 });
  try {
    lock.exec('BEGIN EXCLUSIVE');
    return lock;
  } catch (error) {
    if (!/locked|busy/i.test(messageOf(error))) throw error;
    throw new Refusal(
      `A runner is already running on ${homeDir}. Raise its CITADEL_MAX_CHECKS, or give this one another CITADEL_HOME.`,
    );
  }
}
