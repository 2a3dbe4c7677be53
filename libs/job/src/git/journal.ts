import { appendFileSync, readFileSync, rmSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BranchMove } from './in-the-way';
import { busy } from './locks';
import type { Repository } from './repository';

/** How far a step of a branch has come. Each fact is on disk before what it announces begins. */
export interface JournalNotes {
  step?: BranchMove;
  /** The files that git is about to write or remove. */
  paths?: string[];
  /** Git may hold locks on refs. */
  movingBranch?: boolean;
  pid?: number;
  gitPid?: number;
}

/** After this long, a process with a noted id is taken for another that has been given that id. */
const LONGEST_STEP_MS = 120_000;

export const journalFile = ({ commonDir }: Repository) => join(commonDir, 'citadel-journal');

/** Begins the journal, of which a repository has one at a time. Gives a way to add to it. */
export function beginJournal(
  repository: Repository,
  step: BranchMove,
): (notes: JournalNotes) => void {
  const file = journalFile(repository);
  const write = (notes: JournalNotes, flag = 'a') =>
    // A process id means nothing after a loss of power.
    appendFileSync(file, `${JSON.stringify(notes)}\n`, { flag, flush: !notes.gitPid });
  try {
    write({ step, pid: process.pid }, 'ax');
  } catch (error) {
    throw (error as NodeJS.ErrnoException).code === 'EEXIST' ? busy(file) : error;
  }
  return (notes) => write(notes);
}

export function endJournal(repository: Repository): void {
  rmSync(journalFile(repository), { force: true });
}

/**
 * The journal of a step that was cut, with the time of its last note. It waits for whoever is still
 * at work: another program that uses this library, or a git that has outlived its parent.
 */
export async function abandonedJournal(repository: Repository) {
  for (;;) {
    const journal = readJournal(journalFile(repository));
    if (!journal) return undefined;
    const age = Date.now() - journal.at;
    const isRecent = Math.abs(age) < Math.min(LONGEST_STEP_MS, uptime() * 1000);
    if (!isRecent || ![journal.pid, journal.gitPid].some(isAnotherProcess)) return journal;
    await sleep(50);
  }
}

function readJournal(file: string): (JournalNotes & { at: number }) | undefined {
  try {
    const at = statSync(file).mtimeMs;
    // A line that was cut short announced nothing.
    const lines = readFileSync(file, 'utf8').match(/^\{[^\0\n]*\}\n/gm) ?? [];
    return lines.reduce((all, line) => ({ ...all, ...(JSON.parse(line) as JournalNotes) }), { at });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

function isAnotherProcess(pid?: number): boolean {
  if (!pid || pid === process.pid) return false;
  try {
    process.kill(pid, 0);
    // In a container with no init, a dead process stays listed for ever.
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
