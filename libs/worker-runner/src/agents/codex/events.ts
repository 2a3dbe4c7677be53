import { resolve } from 'node:path';
import type { LimitWindow, ToolUse } from '../../run';
import { toolUseOf } from '../claude/events';
import { statsOf } from '../claude/outdated';

/** The items of a thread that the runner follows. It knows of commands and of its own tools already. */
export type Item = { id: string } & (
  | { type: 'userMessage'; clientId: string | null }
  | { type: 'agentMessage'; text: string }
  | { type: 'fileChange'; changes: Change[]; status: string }
  | { type: 'imageView'; path: string }
  | { type: 'webSearch'; query: string }
  | { type: 'contextCompaction' }
);

interface Change {
  path: string;
  kind: { type: 'add' | 'delete' | 'update'; move_path?: string | null };
  /** Hunks for an update, and else the whole file. */
  diff: string;
}

export interface TokenUsage {
  last: { totalTokens: number };
  modelContextWindow: number | null;
}

export type RateLimits = Record<
  'primary' | 'secondary',
  { usedPercent: number; windowDurationMins: number | null; resetsAt: number | null } | null
>;

const WORD = /(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\|&;<>()])+/g;
const ONE_FILE = new RegExp(`^(?:cat|nl -ba|sed -n '?[\\d,]+p'?) (?![-~])(${WORD.source})$`);
/** A longer command is a script or a text, and not a list of files. */
const MOST_READ = 4000;

const unquoted = (word: string) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3');

/** Codex reads with commands. One that only prints a file is shown as the reading of it. */
export function commandUse(id: string, command: string, cwd: string): ToolUse {
  const file = /[$`]/.test(command) ? undefined : ONE_FILE.exec(command)?.[1];
  return file
    ? toolUseOf(id, 'Read', { file_path: resolve(cwd, unquoted(file)) }, cwd)
    : toolUseOf(id, 'Bash', { command }, cwd);
}

/** The words of a command that are files, for which the project may have instructions. */
export function filesNamedIn(command: string, dir: string): string[] {
  const words = command.slice(0, MOST_READ).match(WORD) ?? [];
  const paths = words.map((word) => resolve(dir, unquoted(word)));
  return paths.filter((path) => statsOf(path)?.isFile());
}

function sideOf(diff: string, sign: '-' | '+'): string {
  const lines = diff.split('\n').filter((line) => line.startsWith(' ') || line.startsWith(sign));
  return lines.map((line) => line.slice(1)).join('\n');
}

function editOf({ path, kind, diff }: Change): [tool: string, input: object] {
  const file_path = kind.move_path ?? path;
  if (kind.type === 'add') return ['Write', { file_path, content: diff }];
  if (kind.type === 'delete') return ['Edit', { file_path, old_string: diff, new_string: '' }];
  return ['Edit', { file_path, old_string: sideOf(diff, '-'), new_string: sideOf(diff, '+') }];
}

/** An item as calls of Claude Code's tools. A patch is one for each file. */
export function usesIn(item: Item, cwd: string): ToolUse[] {
  const { id } = item;
  switch (item.type) {
    case 'fileChange':
      return item.changes.map((change, at) => toolUseOf(`${id}-${at}`, ...editOf(change), cwd));
    case 'imageView':
      return [toolUseOf(id, 'Read', { file_path: item.path }, cwd)];
    case 'webSearch':
      return [toolUseOf(id, 'WebSearch', { query: item.query }, cwd)];
    default:
      return [];
  }
}

function nameOfWindow(minutes: number | null): string {
  if (!minutes) return 'usage limit';
  const hours = Math.round(minutes / 60);
  if (hours === 7 * 24) return 'weekly limit';
  return hours < 48 ? `${hours}-hour limit` : `${Math.round(hours / 24)}-day limit`;
}

export const limitWindowsOf = ({ primary, secondary }: RateLimits): LimitWindow[] =>
  [primary, secondary].flatMap((window) =>
    window?.resetsAt
      ? {
          name: nameOfWindow(window.windowDurationMins),
          used: window.usedPercent / 100,
          resetsAt: window.resetsAt * 1000,
        }
      : [],
  );
