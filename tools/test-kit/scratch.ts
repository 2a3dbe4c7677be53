import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Relative paths and their content. Anything but text or bytes is written as JSON. */
export type Files = Record<string, unknown>;

const cleanups: (() => unknown)[] = [];

/** Registers something to close or remove. Under jest, that happens after each test. */
export function onCleanUp(cleanup: () => unknown): void {
  cleanups.push(cleanup);
}

/** Runs what `onCleanUp` registered, newest first. One that fails keeps no other from running. */
export async function cleanUp(): Promise<void> {
  const cleanup = cleanups.pop();
  if (!cleanup) return;
  try {
    await cleanup();
  } finally {
    await cleanUp();
  }
}

const scratchDirs: string[] = [];

/** A new temporary folder that holds `files`. `cleanUp` ends what still lives there, and removes it. */
export function scratchDir(files: Files = {}): string {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'citadel-')));
  if (scratchDirs.push(dir) === 1) onCleanUp(removeScratchDirs);
  writeFiles(dir, files);
  return dir;
}

async function removeScratchDirs(): Promise<void> {
  const dirs = scratchDirs.splice(0);
  await until(() => killTenants(dirs) === 0, `the processes in ${dirs.join(', ')} to end`);
  for (const dir of dirs) rmSync(dir, { recursive: true, force: true });
}

/**
 * Kills the processes whose home lies in `dirs`, and counts them. The workers of a bot that was killed
 * outlive it, and would write there while the folder is removed.
 */
function killTenants(dirs: string[]): number {
  const { stdout } = spawnSync('ps', ['xeww', '-o', 'pid=,command='], { maxBuffer: Infinity });
  const tenants = String(stdout)
    .split('\n')
    .filter((row) => dirs.some((dir) => row.includes(` HOME=${dir}`)))
    .map((row) => String(parseInt(row)));
  if (tenants.length > 0) spawnSync('kill', ['-KILL', ...tenants]);
  return tenants.length;
}

export function writeFiles(dir: string, files: Files): void {
  for (const [name, content] of Object.entries(files)) {
    const path = join(dir, name);
    const raw = typeof content === 'string' || content instanceof Uint8Array;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, raw ? content : JSON.stringify(content, null, 2));
  }
}

type Falsy = false | 0 | '' | null | undefined;

/** Polls until `probe` gives something truthy. The limit only ends a test that would hang. */
export async function until<T>(
  probe: () => T | Falsy | Promise<T | Falsy>,
  what: string | (() => string) = probe.toString(),
  limitMs = 45_000,
): Promise<T> {
  const deadline = Date.now() + limitMs;
  while (Date.now() < deadline) {
    const value = await probe();
    if (value) return value;
    await sleep(10);
  }
  throw new Error(`Gave up waiting for ${typeof what === 'string' ? what : what()}`);
}
