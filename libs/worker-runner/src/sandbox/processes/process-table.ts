import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Its environment holds the mark that was asked for. */
  marked: boolean;
  /** It is part of the sandbox around a program. */
  isWrapper: boolean;
}

/** The value of a wrapper's mark. */
export const WRAPPER = 'wrapper';

const LINUX = process.platform === 'linux';

function readProc(pid: string, name: string): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'latin1');
  } catch {
    return ''; // It has just ended, or it is another user's.
  }
}

function statOf(pid: string) {
  const stat = readProc(pid, 'stat');
  // The name before the last bracket may hold anything.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return {
    zombie: fields[0] === 'Z',
    parent: Number(fields[1]),
    group: Number(fields[2]),
    startedAt: Number(fields[19]),
  };
}

/** A time, on the system's own scale, before which this process can have started no other. */
export const ownStart = (): number => (LINUX ? statOf('self').startedAt : 0);

const markIn = (environment: string, mark: string) => ({
  marked: environment.includes(`${mark}=`),
  isWrapper: environment.includes(`${mark}=${WRAPPER}`),
});

function fromProc(mark: string, since: number): ProcessRow[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      const { zombie, parent, group, startedAt } = statOf(pid);
      if (zombie || !(startedAt >= since)) return [];
      return { pid: Number(pid), parent, group, ...markIn(readProc(pid, 'environ'), mark) };
    });
}

function fromPs(mark: string): ProcessRow[] {
  const args = ['-xEww', '-o', 'pid=,ppid=,pgid=,command='];
  const table = execFileSync('/bin/ps', args, { encoding: 'latin1', maxBuffer: Infinity });
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) (.*)$/gm)].map(
    ([line, pid, parent, group]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      ...markIn(line, ` ${mark}`),
    }),
  );
}

/** The live processes. Those that started before `since` may be left out. */
export function processTable(mark: string, since: number): ProcessRow[] {
  return LINUX ? fromProc(mark, since) : fromPs(mark);
}
