import {
  copyFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
} from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { evidenceDir } from '@citadel/spec-store';

export const SPECS_FILE = 'spec_queue.json';
const IGNORE_FILE = '.gitignore';
/** Citadel deletes none of these, so one that is missing was lost. */
const LASTING = [IGNORE_FILE, SPECS_FILE, 'evidence', 'costs'];
/** Saved as they are. The spec queue is saved only when it is valid, and `jobs.json` is written anew. */
const SMALL_FILE = /^(\.gitignore|active_role\.json|.+_thread\.json)$/;

/** What came back. With `wiped`, the whole folder had been deleted. */
export interface RestoredFiles {
  files: string[];
  wiped: boolean;
}

/**
 * A copy of a project's state folder, logs aside, in the home. Git ignores that folder, so `git clean`
 * deletes it. All is synchronous, so that the bot never works on a folder that is half restored.
 */
export class StateBackup {
  #restored: RestoredFiles | undefined;

  constructor(
    private readonly stateDir: string,
    readonly dir: string,
  ) {}

  restoreIfLost(): void {
    const isLost = (name: string) =>
      !existsSync(join(this.stateDir, name)) && existsSync(join(this.dir, name));
    if (LASTING.some(isLost)) this.restore('.', { wiped: isLost(IGNORE_FILE) });
  }

  /** Puts back the files under `entry` that are missing, and replaces none. */
  restore(entry = '.', { wiped = false } = {}): void {
    // Nothing may take the place of a project that was moved.
    if (!existsSync(dirname(this.stateDir))) return;
    const missing = filesUnder(this.dir, entry).filter(
      (file) => !existsSync(join(this.stateDir, file)),
    );
    for (const file of missing) copy(join(this.dir, file), join(this.stateDir, file));
    const files = [
      ...(this.#restored?.files ?? []),
      ...missing.filter((file) => file !== IGNORE_FILE),
    ];
    if (missing.length > 0) this.#restored = { files, wiped: wiped || !!this.#restored?.wiped };
  }

  /** What has come back since the last call. */
  takeRestored(): RestoredFiles | undefined {
    const restored = this.#restored;
    this.#restored = undefined;
    return restored;
  }

  /** Copies the files under `entry` that have changed. */
  save(entry: string): void {
    this.restoreIfLost();
    for (const file of filesUnder(this.stateDir, entry)) this.#saveIfChanged(file);
  }

  /** Saves a spec's evidence, or puts it back. */
  keepEvidence(specId: string): void {
    const entry = relative(this.stateDir, evidenceDir(this.stateDir, specId));
    this.restore(entry);
    this.save(entry);
  }

  /** Saves the file that the ledger writes now. It has one for each day. */
  saveLatestCosts(): void {
    const latest = readdirSync(join(this.stateDir, 'costs'))
      .sort()
      .findLast((name) => name.endsWith('.log'));
    if (latest) this.save(join('costs', latest));
  }

  /** Saves the threads and the active worker. A thread that was reset is forgotten here too. */
  saveSmallFiles(): void {
    const [present, saved] = [this.stateDir, this.dir].map((dir) =>
      existsSync(dir) ? readdirSync(dir).filter((name) => SMALL_FILE.test(name)) : [],
    ) as [string[], string[]];
    if (!present.includes(IGNORE_FILE)) return;
    this.restoreIfLost();
    for (const name of present) this.#saveIfChanged(name);
    for (const name of saved) if (!present.includes(name)) rmSync(join(this.dir, name));
  }

  #saveIfChanged(file: string): void {
    const [original, saved] = [join(this.stateDir, file), join(this.dir, file)];
    if (differs(original, saved)) copy(original, saved);
  }
}

function filesUnder(root: string, entry: string): string[] {
  const stats = statSync(join(root, entry), { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() && !entry.endsWith('.tmp') ? [entry] : [];
  return readdirSync(join(root, entry)).flatMap((name) => filesUnder(root, join(entry, name)));
}

function differs(original: string, saved: string): boolean {
  const [a, b] = [original, saved].map((path) => statSync(path, { throwIfNoEntry: false }));
  return !!a?.isFile() && (a.size !== b?.size || Math.abs(a.mtimeMs - b.mtimeMs) > 0.01);
}

/** The copy appears whole, and has the original's time, by which a later change is noticed. */
function copy(from: string, to: string): void {
  const { mtimeMs } = statSync(from);
  const temporary = `${to}.tmp`;
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  copyFileSync(from, temporary);
  utimesSync(temporary, mtimeMs / 1000, mtimeMs / 1000);
  renameSync(temporary, to);
}
