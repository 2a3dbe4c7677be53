import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { searchPathOutside, stampOf } from '@citadel/paths';
import { secretsInEnvFile } from './env-file';
import { EnvFileSearch } from './env-file-search';
import { issuedKeysIn, looksGenerated } from './rule';

const TEMPLATE = /(^|[._-])(example|sample|template|tmpl|tpl|dist|defaults?|schema)([._-]|$)/i;
const LARGEST_FILE = 1_000_000;

/** The secrets in the env files of a project, and of the repository that it lies in. */
export class ProjectSecrets {
  readonly #repository: string | undefined;
  readonly #search: EnvFileSearch;
  readonly #stamps = new Map<string, string | undefined>();
  /** Values that everyone with the repository has, also where a private file repeats them. */
  readonly #shared = new Set<string>();

  constructor(dir: string, skipped: string[]) {
    this.#repository = repositoryAround(dir);
    // A home folder that is kept in git is not the project's.
    const top = this.#repository === homedir() ? dir : (this.#repository ?? dir);
    this.#search = new EnvFileSearch(foldersUpTo(top, dir), skipped);
  }

  /** The secrets of the files that are new or changed since the last call. */
  readChanged(): string[] {
    const found: string[] = [];
    for (const file of this.#search.files()) {
      const stamp = stampOf(file);
      if (stamp && stamp === this.#stamps.get(file)) continue;
      this.#stamps.set(file, stamp);
      found.push(...this.#read(file));
    }
    return found.filter((value) => !this.#shared.has(value));
  }

  /** A committed `.env` may still hold a real key, and so may a template that is not committed. */
  #read(file: string): string[] {
    const values = secretsInEnvFile(contentOf(file));
    if (values.length === 0) return [];
    const isTemplate = TEMPLATE.test(basename(file));
    for (const value of secretsInEnvFile(this.#committed(file))) {
      if (isTemplate || !looksGenerated(value)) this.#shared.add(value);
    }
    return isTemplate ? values.flatMap(issuedKeysIn) : values;
  }

  /** This git command runs no hook or filter, and reads no repository that a worker has made. */
  #committed(file: string): Buffer {
    const top = this.#repository;
    if (!top) return Buffer.alloc(0);
    const args = [
      '--git-dir',
      join(top, '.git'),
      'cat-file',
      'blob',
      `HEAD:${relative(top, file)}`,
    ];
    const env = { PATH: searchPathOutside([top], process.env.PATH), GIT_NO_LAZY_FETCH: '1' };
    const { status, stdout } = spawnSync('git', args, { env, timeout: 5000 });
    return status === 0 ? stdout : Buffer.alloc(0);
  }
}

function repositoryAround(dir: string): string | undefined {
  if (existsSync(join(dir, '.git'))) return dir;
  return dirname(dir) === dir ? undefined : repositoryAround(dirname(dir));
}

const foldersUpTo = (top: string, dir: string): string[] =>
  dir === top ? [dir] : [dir, ...foldersUpTo(top, dirname(dir))];

/** A password manager may serve `.env` as a pipe, which would block whoever reads it. */
function contentOf(file: string): Buffer {
  try {
    const stats = statSync(file);
    if (stats.isFile() && stats.size <= LARGEST_FILE) return readFileSync(file);
  } catch {
    // It is gone, or closed to this user and so to every worker.
  }
  return Buffer.alloc(0);
}
