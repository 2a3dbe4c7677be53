import { randomUUID } from 'node:crypto';
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';

/** The placeholders of one running command. */
export interface PlaceholderRecord {
  cwd: string;
  /** `cwd` and the git folder. */
  roots: string[];
  paths: string[];
  /** Paths that must not exist. Whatever the command puts there is removed. */
  absent: string[];
}

const PREFIX = 'placeholders-';
const live = new Set<string>();

/** Notes in `dir` what a crash would leave behind. Gives the function that forgets it. */
export function record(dir: string, placeholders: PlaceholderRecord): () => void {
  const file = join(dir, PREFIX + randomUUID());
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  writeFileSync(file, JSON.stringify(placeholders));
  live.add(file);
  return () => {
    live.delete(file);
    rmSync(file, { force: true });
  };
}

/** The records in `dir` that an earlier process left. */
export function leftRecords(dir: string): string[] {
  return (existsSync(dir) ? readdirSync(dir) : [])
    .filter((name) => name.startsWith(PREFIX))
    .map((name) => join(dir, name))
    .filter((file) => !live.has(file));
}

export function readRecord(file: string): PlaceholderRecord & { sinceMs: number } {
  return {
    ...(JSON.parse(readFileSync(file, 'utf8')) as PlaceholderRecord),
    sinceMs: statSync(file).mtimeMs,
  };
}
