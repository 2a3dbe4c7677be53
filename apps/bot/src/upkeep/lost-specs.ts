import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from '@citadel/paths';
import { some } from '@citadel/plain-text';
import type { Spec } from '@citadel/spec-store';
import { count } from '../text/units';
import type { Home } from '../home/home';
import type { Project } from '../projects/project';

export interface Loss {
  ids: string[];
  /** The spec queue as it would be with them. */
  all: Spec[];
}

/** Remembers a queue's specs, so that those which vanish from it can still be had. */
export class LostSpecs {
  readonly #known = new Map<string, Spec>();
  #seen: readonly Spec[] | undefined;

  remember(spec: Spec): void {
    this.#known.set(spec.id, spec);
  }

  /** Gives a loss only when a second look finds the same: a save may delete first. */
  look(specs: readonly Spec[]): Loss | undefined {
    if (specs !== this.#seen) {
      this.#seen = specs;
      for (const spec of specs) this.remember(spec);
      return undefined;
    }
    if (this.#known.size === specs.length) return undefined;
    const present = new Set(specs.map(({ id }) => id));
    const all = [...this.#known.values()];
    const ids = all.flatMap(({ id }) => (present.has(id) ? [] : id));
    return { ids, all };
  }

  forget({ ids }: Loss): void {
    for (const id of ids) this.#known.delete(id);
  }
}

export const rescueDir = (home: Home): string => join(home.private, 'rescued');

/** Keeps a copy out of the project's way, and says where. */
export function rescue(home: Home, project: Project, { ids, all }: Loss): string {
  const text = `${JSON.stringify(all, null, 2)}\n`;
  const copy = join(rescueDir(home), `${project.slug}-${fingerprint(text, 6)}.json`);
  mkdirSync(rescueDir(home), { recursive: true, mode: 0o700 });
  writeFileSync(copy, text, { mode: 0o600, flush: true });
  return (
    `${project.name} has lost ${count(ids.length, 'spec')}: ${some(ids, 8)}. If that was not ` +
    `meant, copy ${copy} to ${project.specsFile}`
  );
}
