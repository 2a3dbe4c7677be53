import { oneLine, some } from '@citadel/plain-text';

/** How the usual tools name one thing that fails, without its number, position or duration. */
const NAMES_A_FAILURE = [
  /^\s*not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)/, // TAP
  /^\s*✖ (.+) \([\d.]+ms\)$/, // node --test
  /^\s*● (?!Console$)(.+)/, // jest
  /^\s*FAIL +(.+?)(?: \([\d.]+ m?s.*\))?$/, // jest, vitest
  /^(?:FAILED|ERROR) (\S+\.py\S*)/, // pytest
  /^test (.+?)(?: \(line \d+\))? \.\.\. FAILED$/, // Cargo
  /^\s*--- FAIL: (\S+)/, // Go
  /^FAIL\t(\S+) \[(?:build|setup) failed\]/, // Go
  /^(\S+)\(\d+,\d+\): error (TS\d+)/, // tsc
];

/** What pnpm and Turborepo put before each line of a workspace's member. */
const MEMBER = /^\S+[ :](?:test|lint|typecheck): /;

/** The failures that a check's output names. `cwd` is left out, since it differs between jobs. */
export function failuresIn(output: string, cwd?: string): string[] {
  const names = (cwd ? output.replaceAll(`${cwd}/`, '') : output)
    .split(/\r?\n/)
    .map((line) => line.replace(MEMBER, ''))
    .flatMap((line) =>
      NAMES_A_FAILURE.flatMap((form) => form.exec(line)?.slice(1).join(' ') ?? []),
    );
  return [...new Set(names)];
}

/**
 * Where the base names none, as when it did not compile, there is nothing to compare with. Where
 * only the result names none, it fails in another way, and may not even have reached its tests.
 */
export function newFailures(before: string[] = [], after?: string[]): string[] {
  if (before.length === 0 || !after) return [];
  return after.length > 0 ? after.filter((name) => !before.includes(name)) : ['the error above'];
}

/** What ends the output of a check that was already failing, and now fails for more. */
export const noteOn = (added: string[]): string =>
  `\n[Did not fail on the base: ${oneLine(some(added, 8), 600)}]`;
export const NEW_FAILURES = /\n\[Did not fail on the base: .*\]$/;
