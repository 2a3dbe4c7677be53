import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { LogEntry } from '@citadel/jsonl-logger';
import type { Spec } from '@citadel/spec-store';
import { startFakeTelegram, type FakeTelegramOptions } from './fake-telegram';
import { onCleanUp, scratchDir, until, writeFiles, type Files } from './scratch';
import { startScriptedModel, type OtherAgent } from './scripted-model';

/** The built command. `CITADEL_TEST_BIN` points the tests at another build. */
export const CITADEL_BIN =
  process.env.CITADEL_TEST_BIN ??
  fileURLToPath(new URL('../../apps/bot/dist/citadel.js', import.meta.url));

type Env = Record<string, string | undefined>;

export interface CitadelProcess {
  child: ChildProcessWithoutNullStreams;
  /** Standard output and error so far, as they came. */
  output: () => string;
  /** Resolves once the output holds `text`. */
  prints: (text: string | RegExp) => Promise<void>;
  /** The exit code, or `null` after a signal. */
  exited: Promise<number | null>;
  kill: (signal?: NodeJS.Signals) => Promise<number | null>;
}

interface SpawnOptions {
  env: Env;
  cwd?: string;
  bin?: string;
  /** A command that runs the rest of the line. */
  within?: string[];
}

/** Runs the built `citadel` with exactly this environment. `cleanUp` ends it. */
export function spawnCitadel(
  args: string[],
  { env, cwd, bin = CITADEL_BIN, within = [] }: SpawnOptions,
): CitadelProcess {
  const [program = '', ...rest] = [...within, process.execPath, bin, ...args];
  const child = spawn(program, rest, { env, cwd });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output += text));
  }
  const exited = once(child, 'close').then(([code]) => code as number | null);
  const kill = (signal: NodeJS.Signals = 'SIGTERM') => {
    child.kill(signal);
    return exited;
  };
  onCleanUp(kill);
  const prints = async (text: string | RegExp) => {
    const found = () => (typeof text === 'string' ? output.includes(text) : text.test(output));
    await until(found, () => `${String(text)} in:\n${output}`);
  };
  return { child, output: () => output, prints, exited, kill };
}

/** Has the bots of this test file start their workers ahead, as they do outside tests. */
export function startWorkersAhead(): void {
  delete process.env.CITADEL_START_AHEAD;
}

export interface StageOptions {
  /** The files of a new project outside git, unless `dir` names a project. */
  files?: Files;
  dir?: string;
  /** After `start --project <dir>`. */
  args?: string[];
  env?: Env;
  /** The agents that are installed and have a key, beside Claude Code. */
  agents?: OtherAgent[];
  bin?: string;
  telegram?: FakeTelegramOptions;
  /** Whether the model keeps its requests. */
  record?: boolean;
}

export type Stage = Awaited<ReturnType<typeof setStage>>;

/** A project, a home, the fake Telegram and the scripted model, for a bot that is yet to start. */
export async function setStage(options: StageOptions = {}) {
  const root = scratchDir();
  const [userHome, home] = [join(root, 'user'), join(root, 'home')];
  const dir = options.dir ?? join(root, 'shop');
  for (const folder of [userHome, dir]) mkdirSync(folder, { recursive: true });
  writeFiles(dir, options.files ?? {});
  const telegram = await startFakeTelegram(options.telegram);
  const model = await startScriptedModel({ record: options.record });
  const env: Env = {
    ...model.env(userHome, ...(options.agents ?? [])),
    CITADEL_HOME: home,
    CITADEL_OWNER_ID: String(telegram.ownerId),
    CITADEL_DASHBOARD_PORT: 'off',
    CITADEL_START_AHEAD: process.env.CITADEL_START_AHEAD,
    CITADEL_MAX_JOBS: process.env.CITADEL_MAX_JOBS,
    CITADEL_MAX_CHECKS: process.env.CITADEL_MAX_CHECKS,
    TELEGRAM_BOT_TOKEN: telegram.token,
    TELEGRAM_API_ROOT: telegram.url,
    ...options.env,
  };
  const args = ['start', '--project', dir, ...(options.args ?? [])];
  const read = (path: string) => readFileSync(join(dir, path), 'utf8');
  const has = (path: string) => existsSync(join(dir, path));
  const spawnBot = (more: Env = {}) =>
    spawnCitadel(args, { env: { ...env, ...more }, bin: options.bin });

  return {
    dir,
    home,
    userHome,
    env,
    telegram,
    model,
    read,
    has,
    write: (files: Files) => writeFiles(dir, files),
    spawn: spawnBot,

    /** Starts the bot, and resolves once it asks for updates. */
    async start(more?: Env): Promise<CitadelProcess> {
      const bot = spawnBot(more);
      await new Promise<void>((resolve, reject) => {
        const unhook = telegram.before('getUpdates', () => {
          unhook();
          resolve();
        });
        void bot.exited.then(() => reject(new Error(`Citadel ended:\n${bot.output()}`)));
      });
      return bot;
    },

    specs: () =>
      has('state/spec_queue.json') ? (JSON.parse(read('state/spec_queue.json')) as Spec[]) : [],

    log: (category: string) =>
      (has('state/logs') ? readdirSync(join(dir, 'state/logs')) : [])
        .filter((name) => name.slice(0, -'-0000-00-00.log'.length) === category)
        .flatMap((name) => read(`state/logs/${name}`).split('\n').slice(0, -1))
        .map((line) => JSON.parse(line) as LogEntry),
  };
}

/** `setStage`, with the bot running. */
export async function startCitadel(options: StageOptions = {}) {
  const stage = await setStage(options);
  return { ...stage, bot: await stage.start() };
}
