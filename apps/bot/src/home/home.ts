import { accessSync, constants, mkdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { messageOf } from '@citadel/plain-text';
import envPaths from 'env-paths';
import { Refusal } from '../refusal';

/** The folder of the installed package, seen from the built bot in apps/bot/dist. */
export const PACKAGE_DIR = resolve(fileURLToPath(new URL('../../..', import.meta.url)));
export const BUILTIN_CONFIG_DIR = join(PACKAGE_DIR, 'config');

/** The folders of `CITADEL_HOME`. */
export interface Home {
  dir: string;
  /** Tokens and queues. No worker reads it. */
  private: string;
  /** One folder for each job. */
  work: string;
  /** What the owner sent, for each project. */
  files: string;
  cache: string;
  /** Where Codex and Gemini keep their threads. */
  agents: string;
}

/** A variable's value. A blank one counts as not set. */
export const given = (value?: string): string | undefined =>
  value?.trim() ? value.trim() : undefined;

/** A path as typed, where no shell may have expanded its `~`. */
export const expandTilde = (path: string): string => path.replace(/^~(?=$|\/)/, () => homedir());

/** Where the home is, or would be. */
export const homeDirOf = (env: NodeJS.ProcessEnv): string =>
  resolve(expandTilde(given(env.CITADEL_HOME) ?? defaultHomeDir()));

export function openHome(env: NodeJS.ProcessEnv): Home {
  const named = homeDirOf(env);
  try {
    mkdirSync(join(named, 'private'), { recursive: true, mode: 0o700 });
    for (const folder of [named, join(named, 'private')]) accessSync(folder, constants.W_OK);
  } catch (error) {
    throw new Refusal(
      `Citadel cannot write to its home, ${named} (${messageOf(error)}). Set CITADEL_HOME to a folder of yours.`,
    );
  }
  const dir = realpathSync(named);
  return {
    dir,
    private: join(dir, 'private'),
    work: join(dir, 'work'),
    files: join(dir, 'files'),
    cache: join(dir, 'cache'),
    agents: join(dir, 'agents'),
  };
}

export const defaultHomeDir = (): string => envPaths('citadel', { suffix: '' }).data;

/** What no check may read, of this home and the default one: tokens, and the agents' threads. */
export const closedToChecks = (homeDir: string): string[] =>
  [...new Set([homeDir, defaultHomeDir()])].flatMap((dir) => [
    join(dir, 'private'),
    join(dir, 'agents'),
  ]);

export const databaseFile = (home: Home): string => join(home.private, 'citadel.db');

/** Holds the port on which the dashboard last listened. */
export const dashboardPortFile = (home: Home): string => join(home.private, 'dashboard.port');
