import { stripVTControlCharacters } from 'node:util';
import { graphemeCut } from '@citadel/plain-text';

/** At most how many rows a text takes. Anything past ASCII is counted as wide. */
export function height(text: string, columns: number): number {
  const widths = stripVTControlCharacters(text)
    .split('\n')
    .map((line) => line.replace(/[^ -~]/g, '..').length);
  return widths.reduce((rows, width) => rows + Math.max(1, Math.ceil(width / columns)), 0);
}

/** The end of a text that fits in so many rows. */
export function lastRows(text: string, rows: number, columns: number): string {
  const kept: string[] = [];
  let left = rows;
  for (const line of text.split('\n').reverse()) {
    if (left < 1) break;
    const fitting = height(line, columns) <= left ? line : lineEnd(line, left, columns);
    kept.unshift(fitting);
    left = fitting === line ? left - height(line, columns) : 0;
  }
  return kept.join('\n');
}

function lineEnd(line: string, rows: number, columns: number): string {
  let rest = stripVTControlCharacters(line);
  while (height(rest, columns) > rows) rest = rest.slice(graphemeCut(rest, 0, columns + 1));
  return rest;
}
