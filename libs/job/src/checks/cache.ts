import { mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fingerprint } from '@citadel/paths';
import writeFile from 'write-file-atomic';
import { inTurn } from '../in-turn';

const fileOf = (dir: string, key: unknown) => join(dir, `${fingerprint(key)}.json`);

/** Computes a JSON value once for each key, also when two jobs ask at the same time. */
export function cached<T>(
  dir: string,
  key: unknown,
  compute: () => Promise<T>,
  worthKeeping: (value: T) => boolean,
  signal?: AbortSignal,
): Promise<T> {
  const file = fileOf(dir, key);
  return inTurn(
    file,
    async () => {
      try {
        return JSON.parse(await readFile(file, 'utf8')) as T;
      } catch {
        const value = await compute();
        if (!worthKeeping(value)) return value;
        await mkdir(dir, { recursive: true, mode: 0o700 });
        await writeFile(file, JSON.stringify(value), { mode: 0o600 });
        return value;
      }
    },
    signal,
  );
}
