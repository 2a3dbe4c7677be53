import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { isPlaceholderFile } from '@citadel/paths';
import type { Boundary } from './boundary';
import { isInsideAny } from './paths';
import { leftRecords, readRecord, record } from './placeholder-records';

/*
 * On Linux the sandbox protects a path by mounting over it, so something must be there. Its own
 * stand-ins are devices, which break `git add -A`, and it removes them when one command ends even
 * if another still relies on them. Empty folders are invisible to git, and these are counted.
 */

/** Marks a placeholder as ours, so that one left by a crash is cleared by the next command. */
const STICKY = 0o1000;

/** Git takes configuration from these and fails on a stand-in, so they are removed afterwards. */
const GIT_READS = ['commondir', 'config.worktree'];

/** Put in a placeholder at `.git`, so that it is not empty. */
const FILLER = 'placeholder';

/** How many running commands rely on each placeholder. */
const holders = new Map<string, number>();

const running = new Set<{ cwd: string }>();

/** The folders in which a sandboxed command is running. */
export const busyFolders = (): string[] => [...running].map(({ cwd }) => cwd);

/** Counts `cwd` among the busy folders. Gives the function that ends it. */
export function markBusy(cwd: string): () => void {
  const command = { cwd };
  running.add(command);
  return () => void running.delete(command);
}

/** Keeps something at every protected path while a command runs. Gives the function that ends it. */
export function holdPlaceholders(boundary: Boundary, recordsDir?: string): () => void {
  const takeAway = placePlaceholders(boundary, recordsDir);
  const release = markBusy(boundary.cwd);
  return () => {
    release();
    takeAway();
  };
}

/** The same for a sandbox that also stands idle, and so does not make its folder busy. */
export function placePlaceholders(
  { cwd, write, gitDir }: Boundary,
  recordsDir?: string,
): () => void {
  const roots = gitDir ? [cwd, gitDir] : [cwd];
  const withParents = (path: string): string[] =>
    isInsideAny(roots, path) && !roots.includes(path) ? [...withParents(dirname(path)), path] : [];
  // Claude Code would replace an empty `.git` with a file, at which the owner's git stops.
  const filled = write.denied.map((path) =>
    path === join(cwd, '.git') ? join(path, FILLER) : path,
  );
  const paths = process.platform === 'linux' ? [...new Set(filled.flatMap(withParents))] : [];
  const absent = gitDir
    ? GIT_READS.map((name) => join(gitDir, name)).filter((path) => !existsSync(path))
    : [];

  let forget: () => void = () => undefined;
  if (recordsDir) attempt(() => (forget = record(recordsDir, { cwd, roots, paths, absent })));
  for (const path of paths) {
    holders.set(path, (holders.get(path) ?? 0) + 1);
    attempt(() => mkdirSync(path, { mode: 0o777 | STICKY }));
  }
  return () => {
    absent.forEach(remove);
    for (const path of paths.toReversed()) {
      const left = (holders.get(path) ?? 1) - 1;
      if (left > 0) holders.set(path, left);
      else if (holders.delete(path)) attempt(() => clear(path));
    }
    tidyClaudeFolder(cwd);
    attempt(forget);
  };
}

/** Clears up after the commands of a process that died. They must have been ended first. */
export function clearLeftPlaceholders(recordsDir: string): void {
  for (const file of leftRecords(recordsDir)) {
    attempt(() => {
      const { cwd, roots, paths, absent, sinceMs } = readRecord(file);
      absent.forEach(remove);
      for (const root of roots) attempt(() => removeStandIns(root, sinceMs));
      for (const path of paths.toReversed()) if (!holders.has(path)) attempt(() => clear(path));
      tidyClaudeFolder(cwd);
    });
    remove(file);
  }
}

/** A killed sandbox leaves its own stand-ins as empty read-only files. `config.lock` blocks git. */
function removeStandIns(dir: string, sinceMs: number): void {
  for (const path of readdirSync(dir).map((name) => join(dir, name))) {
    const stats = lstatSync(path);
    if (isPlaceholderFile(stats) && stats.mtimeMs >= sinceMs) remove(path);
  }
}

const remove = (path: string) => attempt(() => rmSync(path, { force: true, recursive: true }));

/** Claude Code stages its writes in `.claude`, and leaves the empty folders behind. */
export function tidyClaudeFolder(cwd: string): void {
  const dir = join(cwd, '.claude');
  if (holders.has(dir) || !existsSync(dir)) return;
  attempt(() => rmdirSync(join(dir, '.cc-writes')));
  attempt(() => rmdirSync(dir));
}

/** Removes a placeholder. One in which a command has put files stays, as an ordinary folder. */
function clear(path: string): void {
  const stats = lstatSync(path);
  if (!stats.isDirectory() || !(stats.mode & STICKY)) return;
  chmodSync(path, stats.mode & ~STICKY);
  rmdirSync(path);
}

/** Each of these steps fails when there is nothing for it to do. */
function attempt(step: () => unknown): void {
  try {
    step();
  } catch {
    // The sandbox protects the path either way.
  }
}
