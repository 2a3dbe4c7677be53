import { basename, dirname, join, relative, sep } from 'node:path';
import { isInside } from '@citadel/paths';
import { ENV_FILE_NAME } from '@citadel/secrets';
import type { SkippedFile } from '../run';
import { claudeDirOf, credentialPaths, homeOf } from '../sandbox/credentials';
import { isDenied } from '../sandbox/file-rules';
import {
  foldersDownTo,
  isInsideAny,
  KERNEL_DIRS,
  linkTarget,
  realPath,
  realPathBy,
} from '../sandbox/paths';
import type { Env, WorkerSettings } from '../settings';
import { namesIn, readText, stampOf, statsOf } from './files';

const MAX_DEPTH = 8;
const NO_INSTRUCTIONS = /\/(\.git|node_modules)$/;
const MARKDOWN = /\.md$/i;

/** A file's text, and where it lies once links are followed. */
export interface Source {
  path: string;
  text: string;
  /** Only the owner can have written it, and whatever led to it. */
  isOwners: boolean;
}

/**
 * The files from which a worker's instructions may come. A repository's own can lead only to that
 * repository and the worker's `readDirs`. The owner's can also lead to Markdown elsewhere.
 * Nothing leads to an env file, a credential or a denied path.
 */
export class Library {
  /** The project's folder. */
  readonly dir: string;
  /** The top of its repository. */
  readonly top: string;
  /** The owner's instructions for all projects. */
  readonly ownersDir: string;
  readonly home: string;
  readonly #standIns: Map<string, string>;
  readonly #roots: string[];
  readonly #denied: string[];
  readonly #stamps = new Map<string, string>();
  /** What became of each file that was wanted. */
  readonly #outcomes = new Map<string, SkippedFile['why'] | 'whole'>();
  #isWatching = false;

  constructor({ cwd, instructions, readDirs = [], confinement }: WorkerSettings, env: Env) {
    this.dir = realPath(instructions?.dir ?? cwd);
    this.top = foldersDownTo(this.dir).findLast(isTopOfRepository) ?? this.dir;
    this.ownersDir = realPath(claudeDirOf(env));
    this.home = homeOf(env);
    this.#standIns = new Map(Object.entries(instructions?.standIns ?? {}));
    this.#roots = [this.top, ...readDirs.map(realPath)];
    this.#denied = [
      ...credentialPaths(env)
        .map(realPath)
        .filter((path) => path !== this.ownersDir),
      ...(confinement?.denyRead ?? []).map(realPath),
      ...KERNEL_DIRS,
    ];
  }

  /** `hasChanged` then tells of every path that `load` looked at, found or not. */
  watching<T>(load: () => T): T {
    this.#isWatching = true;
    try {
      return load();
    } finally {
      this.#isWatching = false;
    }
  }

  hasChanged(): boolean {
    return [...this.#stamps].some(([path, stamp]) => stampOf(path) !== stamp);
  }

  get skipped(): SkippedFile[] {
    return [...this.#outcomes].flatMap(([path, why]) =>
      why === 'whole' ? [] : { path: this.nameOf(path), why },
    );
  }

  /** Nothing, where there is no text that the worker may have. `from` is the file that names it. */
  read(path: string, from?: Source): Source | undefined {
    const real = this.#resolve(path);
    const onDisk = this.#standIns.get(real) ?? real;
    const stats = statsOf(onDisk);
    // An `@name` may be no import at all, and a sandbox's placeholder is an empty file.
    if (!stats?.isFile() || stats.size === 0) return undefined;
    const mayLeave = (from?.isOwners ?? true) && this.#isOwners(path);
    const barred = this.#whyBarred(real, mayLeave, from);
    const found = barred ? undefined : readText(onDisk);
    if (!found) {
      this.#skip(real, barred ?? 'unreadable');
      return undefined;
    }
    this.#outcomes.set(real, found.isCut ? 'cut' : 'whole');
    const text = found.isCut
      ? `${found.text}\n\n[The file is longer, and is cut here.]`
      : found.text;
    return text ? { path: real, text, isOwners: mayLeave && this.#isOwners(real) } : undefined;
  }

  /** The names in a folder, in order. */
  list(dir: string): string[] {
    const real = this.#resolve(dir);
    if (!this.#isOwners(dir) && !isInsideAny(this.#roots, real)) {
      if (statsOf(real)?.isDirectory()) this.#skip(real, 'outside');
      return [];
    }
    const standingIn = [...this.#standIns.keys()]
      .filter((path) => path.startsWith(real + sep))
      .flatMap((path) => relative(real, path).split(sep, 1));
    return [...new Set([...namesIn(real), ...standingIn])].sort();
  }

  /** The paths of the Markdown files at any depth in a folder. Links may run in a circle. */
  markdownIn(dir: string, seen = new Set<string>(), depth = 0): string[] {
    const real = this.#resolve(dir);
    if (seen.has(real) || depth > MAX_DEPTH || NO_INSTRUCTIONS.test(real)) return [];
    seen.add(real);
    return this.list(dir).flatMap((name) =>
      MARKDOWN.test(name) ? join(dir, name) : this.markdownIn(join(dir, name), seen, depth + 1),
    );
  }

  /** A path as a worker is told it, which is the same in every copy of the project. */
  nameOf(path: string): string {
    if (!this.#isOwners(path)) return relative(this.dir, path);
    return isInside(this.home, path) ? join('~', relative(this.home, path)) : path;
  }

  #whyBarred(real: string, mayLeave: boolean, from?: Source): SkippedFile['why'] | undefined {
    const isEnvFile = relative(this.top, real)
      .split(sep)
      .some((name) => ENV_FILE_NAME.test(name));
    if (isEnvFile || isDenied(real, this.#denied)) return 'private';
    // All that lies beside the owner's skill belongs to it. Elsewhere it could be anything.
    const isWords = MARKDOWN.test(real) || (from !== undefined && isInSkillOf(from, real));
    const isInReach =
      (mayLeave && isWords) || (isInsideAny(this.#roots, real) && !isInside(this.ownersDir, real));
    return isInReach ? undefined : 'outside';
  }

  /** A file that has been read by another way is not missed. */
  #skip(path: string, why: SkippedFile['why']): void {
    if (!this.#outcomes.has(path)) this.#outcomes.set(path, why);
  }

  #isOwners(path: string): boolean {
    return isInside(this.ownersDir, path) || !isInside(this.top, path);
  }

  #resolve(path: string): string {
    const real = realPathBy((step) => linkTarget(this.#standIns.get(step) ?? step), path);
    if (this.#isWatching) for (const each of [path, real]) this.#stamps.set(each, stampOf(each));
    return real;
  }
}

const isInSkillOf = ({ path }: Source, file: string) =>
  basename(path) === 'SKILL.md' && isInside(dirname(path), file);

/** A sandbox's placeholder at `.git` is an empty folder. */
function isTopOfRepository(dir: string): boolean {
  const isFile = (name: string) => statsOf(join(dir, name))?.isFile();
  return ['.git', '.git/HEAD'].some(isFile);
}
