import { createRequire } from 'node:module';

let loaded: typeof import('jsonc-parser') | undefined;

/** Loaded at first use, since plain JSON is read without it. */
export function parser(): typeof import('jsonc-parser') {
  return (loaded ??= createRequire(import.meta.url)('jsonc-parser') as NonNullable<typeof loaded>);
}
