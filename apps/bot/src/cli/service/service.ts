import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { readProjects } from '@citadel/registry';
import { readStored } from '../../home/account';
import { given, openHome, type Home } from '../../home/home';
import { chooseProjects, type ProjectOptions } from '../../projects/locate';
import { Refusal } from '../../refusal';
import { envFile, readEnvFile } from '../enter-home';
import type { Manager, Service } from './definition';
import { launchd } from './launchd';
import { systemd } from './systemd';

const MANAGERS = { systemd, launchd };
const READ_BY_THE_BOT =
  /^(TELEGRAM_|CITADEL_(?!HOME$)|ANTHROPIC_|CLAUDE_|OPENAI_|CODEX_|(GOOGLE_)?GEMINI_|(GH|GITHUB)_(ENTERPRISE_)?TOKEN$|GH_(HOST|CONFIG_DIR)$|(HTTPS?|NO)_PROXY$)/i;
const READ_BY_A_RUNNER = /^(CITADEL_(MAX_CHECKS|RUNNER_NAME)|(HTTPS?|NO)_PROXY)$/i;

interface ServiceOptions extends ProjectOptions {
  manager: keyof typeof MANAGERS;
  runner?: boolean;
  install?: boolean;
  replace?: boolean;
}

export function service(options: ServiceOptions): void {
  const home = openHome(process.env);
  const manager = MANAGERS[options.manager];
  const defined = define(home, options);
  if (options.install) install(manager, defined, options.replace);
  else process.stdout.write(manager.render(defined));
  for (const gap of gaps(home, options)) console.error(`warning: ${gap}`);
}

function startArguments(home: Home, options: ProjectOptions): string[] {
  const known = readProjects(home.dir);
  const chosen = chooseProjects(known, options);
  // Left unnamed, the registered projects are looked up at each start.
  const named = options.project || !known.some(({ registered }) => registered) ? chosen : [];
  return [
    'start',
    ...named.flatMap(({ dir }) => ['--project', dir]),
    ...(options.stateDir ? ['--state-dir', options.stateDir] : []),
  ];
}

function define(home: Home, options: ServiceOptions): Service {
  const args = options.runner ? ['runner'] : startArguments(home, options);
  // Node's folder goes last: in front, /usr/bin would hide the tools of a version manager.
  const path = [...(process.env.PATH ?? '').split(delimiter), dirname(process.execPath)];
  return {
    name: options.runner ? 'citadel-runner' : 'citadel',
    command: [process.execPath, realpathSync(process.argv[1] ?? ''), ...args],
    env: { CITADEL_HOME: home.dir, PATH: [...new Set(path.filter(isAbsolute))].join(delimiter) },
    logFile: join(home.private, options.runner ? 'runner.log' : 'service.log'),
  };
}

function install(manager: Manager, defined: Service, replace = false): void {
  const [file, text] = [manager.file(defined, process.env), manager.render(defined)];
  if (!replace && existsSync(file) && readFileSync(file, 'utf8') !== text) {
    throw new Refusal(`${file} exists, and differs. To replace it, add --replace.`);
  }
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  console.log([`Wrote ${file}. Start it with:`, ...manager.enable(defined)].join('\n  '));
}

/** What this shell has, or the command needs, and the service would lack. */
function gaps(home: Home, { runner }: ServiceOptions): string[] {
  const [stored, filed] = [readStored(home), readEnvFile(home)];
  const kept: NodeJS.ProcessEnv = {
    TELEGRAM_BOT_TOKEN: stored.botToken,
    CITADEL_OWNER_ID: stored.ownerId?.toString(),
    ...filed,
  };
  const isRead = runner ? READ_BY_A_RUNNER : READ_BY_THE_BOT;
  const missing = Object.keys(process.env).filter(
    (name) => isRead.test(name) && given(process.env[name]) && !kept[name],
  );
  return [
    runner === true &&
      !kept.CITADEL_REDIS_URL &&
      `The service would end. Put CITADEL_REDIS_URL=<the bot's> in ${envFile(home)}.`,
    !runner &&
      !kept.TELEGRAM_BOT_TOKEN &&
      'No bot token is stored, so the service would end. Run: citadel init',
    missing.length > 0 &&
      `The service does not get ${missing.join(', ')} from this shell. Put those that it needs in ${envFile(home)}, as NAME=value.`,
  ].filter((gap) => gap !== false);
}
