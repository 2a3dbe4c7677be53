import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '@citadel/plain-text';
import { RunnerError } from '../runner-error';

export interface ThreadInfo {
  threadId: string;
  /** Whose thread it is. Absent for Claude Code's. */
  agent?: string;
  /** ISO 8601. */
  startedAt: string;
  /** The prompts sent so far. */
  messageCount: number;
}

export type StoredThread = ThreadInfo | 'missing' | 'damaged';

/** Fields that are not ours come along, so that they survive the next write. */
export function readThreadFile(file: string): StoredThread {
  try {
    // `trim` also drops a byte-order mark.
    const stored = JSON.parse(readFileSync(file, 'utf8').trim()) as Record<string, unknown>;
    const { threadId, startedAt, messageCount } = stored;
    if (typeof threadId !== 'string' || typeof startedAt !== 'string') return 'damaged';
    const count = typeof messageCount === 'number' ? messageCount : 0;
    return { ...stored, threadId, startedAt, messageCount: count };
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ENOENT' ? 'missing' : 'damaged';
  }
}

/** Synchronous, or a first prompt would wait behind all else that its host has to do. */
export function writeThreadFile(file: string, info: ThreadInfo): void {
  // A thread has one writer. With one fixed name, crashes leave no heap of drafts.
  const draft = `${file}.tmp`;
  try {
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(draft, `${JSON.stringify(info, null, 2)}\n`, { mode: 0o600, flush: true });
    renameSync(draft, file);
  } catch (cause) {
    const message = `${file} cannot be written (${messageOf(cause)}).`;
    throw new RunnerError('cannot-start', message, { cause });
  }
}
