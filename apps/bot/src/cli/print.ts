import { visible } from '@citadel/plain-text';

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

/** One line for each row, in columns. No cell can steer the terminal. */
export function printRows(rows: string[][]): void {
  const cells = rows.map((row) => row.map((cell) => visible(cell).replaceAll(/[\n\t]/g, ' ')));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]?.length ?? 0), 0),
  );
  for (const row of cells) {
    const padded = row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
    console.log(padded.join('  ').trimEnd());
  }
}
