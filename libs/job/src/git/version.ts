/** The first version with `merge-tree --write-tree`, which merges without a checkout. */
const OLDEST_GIT = '2.38';

/** Compares dotted numbers. A numeric `localeCompare` would load 2 MB of collation tables. */
export function isOlder(version: string, than: string): boolean {
  const parts = version.split('.').map((part) => parseInt(part));
  const gaps = than.split('.').map((part, at) => (parts[at] ?? 0) - Number(part));
  return (gaps.find((gap) => gap !== 0) ?? 0) < 0;
}

/** Why the git that printed `said` for `git version` cannot run jobs, if it cannot. */
export function gitTooOld(said: string): string | undefined {
  const version = /\d+\.\d+/.exec(said)?.[0] ?? '0';
  if (!isOlder(version, OLDEST_GIT)) return undefined;
  return `Jobs need git ${OLDEST_GIT} or later, and this is ${version}. Upgrade git.`;
}
