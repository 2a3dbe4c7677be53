import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import { evidenceDir, openSpecStore, readEvidence, type Spec } from '@citadel/spec-store';
import type { SpecView } from '../../api';
import { jobOf, mayHaveJob, specView, type Job } from './spec-view';

/** Two writes this close may leave one and the same time on a folder. */
const SETTLE_MS = 2000;

/** A project's specs with the state of their jobs. Files that are unchanged are not read again. */
export class Board {
  readonly store;
  readonly #jobs = new Map<string, { changedMs: number; job?: Job }>();
  #queue?: { specs: readonly Spec[]; version: string };

  constructor(
    private readonly stateDir: string,
    private readonly botStopped: () => boolean,
  ) {
    this.store = openSpecStore(join(stateDir, 'spec_queue.json'));
  }

  async read(): Promise<{ specs: SpecView[]; version: string; problems: string[] }> {
    const specs = await this.store.list();
    if (this.#queue?.specs !== specs) this.#queue = { specs, version: fingerprint(specs) };
    const { version } = this.#queue;
    const problems: string[] = [];
    const jobs = new Map<string, Job>();
    for (const { id } of specs.filter(mayHaveJob)) {
      const job = await this.#job(id).catch((error: unknown) => {
        problems.push(messageOf(error));
      });
      if (job) jobs.set(id, job);
    }
    const botStopped = this.botStopped();
    return {
      specs: specs.map((spec) => specView(spec, jobs.get(spec.id), botStopped)),
      version: fingerprint([version, [...jobs], botStopped]),
      problems,
    };
  }

  close(): void {
    this.store.close();
  }

  async #job(id: string): Promise<Job | undefined> {
    const changedMs = statSync(evidenceDir(this.stateDir, id), { throwIfNoEntry: false })?.mtimeMs;
    if (changedMs === undefined) return undefined;
    const known = this.#jobs.get(id);
    if (known?.changedMs === changedMs) return known.job;
    const settled = Date.now() - changedMs > SETTLE_MS;
    const evidence = await readEvidence(this.stateDir, id);
    const job = evidence && jobOf(evidence);
    if (settled) this.#jobs.set(id, { changedMs, job });
    return job;
  }
}
