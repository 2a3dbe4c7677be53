import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { keepComments } from '@citadel/jsonc';
import { fingerprint } from '@citadel/paths';
import { some } from '@citadel/plain-text';
import { openSpecStore, type Spec } from '@citadel/spec-store';
import writeFileAtomic from 'write-file-atomic';
import type { Home } from '../home/home';
import type { Project } from '../projects/project';
import { SPECS_FILE } from '../projects/state-backup';
import { count } from '../text/units';

export const rescueDir = (home: Home): string => join(home.private, 'rescued');

const asFile = (specs: readonly Spec[]) => `${JSON.stringify(specs, null, 2)}\n`;

/** Backs up a project's spec queue, and never over specs that have vanished from it unnoticed. */
export class LostSpecs {
  #saved: readonly Spec[] = [];
  #suspect: readonly Spec[] | undefined;

  constructor(
    private readonly home: Home,
    private readonly project: Project,
  ) {}

  async load(): Promise<void> {
    const store = openSpecStore(join(this.project.backup.dir, SPECS_FILE));
    this.#saved = await store.list().catch(() => []);
  }

  /** Backs up the queue, which was just read as `specs`, if it lacks nothing. */
  save(specs: readonly Spec[]): void {
    if (specs === this.#saved || this.#missingFrom(specs).length > 0) return;
    this.project.backup.save(SPECS_FILE);
    this.#saved = specs;
  }

  /** Adds what is missing to a queue that another program began anew in an emptied folder. */
  putBack(specs: readonly Spec[]): boolean {
    const missing = this.#missingFrom(specs);
    if (missing.length === 0) return false;
    const { specsFile } = this.project;
    const whole = keepComments(readFileSync(specsFile, 'utf8'), asFile([...missing, ...specs]));
    writeFileAtomic.sync(specsFile, whole);
    return true;
  }

  /**
   * The owner may have removed specs on purpose, so they go to a copy and not back into the queue.
   * They must be missing twice in a row, since an editor may be in mid-save. Gives the warning.
   */
  keepAside(specs: readonly Spec[]): string | undefined {
    const missing = specs === this.#saved ? [] : this.#missingFrom(specs);
    const isSecondLook = specs === this.#suspect;
    this.#suspect = specs;
    if (missing.length === 0 || !isSecondLook) return undefined;

    const { name, slug, specsFile } = this.project;
    const text = asFile([...missing, ...specs]);
    const copy = join(rescueDir(this.home), `${slug}-${fingerprint(text, 6)}.json`);
    mkdirSync(rescueDir(this.home), { recursive: true, mode: 0o700 });
    writeFileSync(copy, text, { mode: 0o600, flush: true });
    this.#saved = [];
    const ids = some(
      missing.map(({ id }) => id),
      8,
    );
    return `${name} has lost ${count(missing.length, 'spec')}: ${ids}. If that was not meant, copy ${copy} to ${specsFile}`;
  }

  #missingFrom(specs: readonly Spec[]): Spec[] {
    const present = new Set(specs.map(({ id }) => id));
    return this.#saved.filter(({ id }) => !present.has(id));
  }
}
