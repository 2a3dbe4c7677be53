import { fingerprint } from '@citadel/paths';
import { FAULT_KINDS, type PossibleFault } from './find';

const MOST_IN_A_LINE = 3;

/**
 * Picks up to `most` faults, in the order in which to try them. Each is from the function, then the
 * line, then the kind that has had the fewest. The same change always gets the same faults.
 */
export function spreadFaults(possible: PossibleFault[], most: number): PossibleFault[] {
  const preferred = possible.filter(({ lastResort }) => !lastResort);
  // Shuffled by content, so that the first lines of a long change do not take them all.
  let left = (preferred.length > 0 ? preferred : possible)
    .map((fault) => ({ fault, order: fingerprint([fault.file, fault.line, fault.from, fault.to]) }))
    .sort((a, b) => (a.order < b.order ? -1 : 1))
    .map(({ fault }) => fault);

  const picked: PossibleFault[] = [];
  const inLine = ({ file, line }: PossibleFault) =>
    picked.filter((other) => other.file === file && other.line === line).length;
  const crowding = (fault: PossibleFault) => [
    picked.filter(({ within }) => within === fault.within).length,
    inLine(fault),
    picked.filter(({ kind }) => kind === fault.kind).length,
    FAULT_KINDS.indexOf(fault.kind),
  ];
  while (picked.length < most && left.length > 0) {
    const next = least(left, crowding);
    picked.push(next);
    left = left.filter((fault) => fault !== next && inLine(fault) < MOST_IN_A_LINE);
  }
  return picked;
}

/** The first item with the lowest score. A later figure of a score only breaks a tie. */
function least<T>(items: T[], scoreOf: (item: T) => number[]): T {
  const isLower = (a: number[], b: number[]) =>
    (a.map((figure, at) => figure - (b[at] ?? 0)).find(Boolean) ?? 0) < 0;
  return items
    .map((item) => ({ item, score: scoreOf(item) }))
    .reduce((best, entry) => (isLower(entry.score, best.score) ? entry : best)).item;
}
