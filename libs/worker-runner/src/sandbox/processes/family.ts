import type { ProcessRow } from './process-table';

function withDescendants(table: ProcessRow[], roots: ProcessRow[]): Set<ProcessRow> {
  const found = new Set(roots);
  // A set's iterator also visits what is added on the way.
  for (const { pid } of found) for (const row of table) if (row.parent === pid) found.add(row);
  return found;
}

/**
 * The marked processes and, since a command may clear its environment, their descendants and the
 * groups that they lead. `spare` is left out, with its group and all that still descends from it.
 */
export function familyOf(table: ProcessRow[], spare?: number): number[] {
  const marked = new Set(table.filter((row) => row.marked).map(({ pid }) => pid));
  const roots = table.filter(({ pid, group }) => marked.has(pid) || marked.has(group));
  const spared = withDescendants(
    table,
    table.filter(({ group }) => group === spare),
  );
  return [...withDescendants(table, roots)].filter((row) => !spared.has(row)).map(({ pid }) => pid);
}

/** The marked programs that no other one started. The sandbox around a program does not count. */
export function headsOf(table: ProcessRow[]): number[] {
  const programs = table.filter(({ marked, isWrapper }) => marked && !isWrapper);
  return programs
    .filter(({ parent }) => !programs.some(({ pid }) => pid === parent))
    .map(({ pid }) => pid);
}
