import { statSync } from 'node:fs';
import { join } from 'node:path';
import { fingerprint } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import {
  evidenceDir,
  openSpecStore,
  readEvidence,
  readJobs,
  type Evidence,
  type Spec,
} from '@citadel/spec-store';
import type { SpecView } from '../../api';
import { specView, workOn, type ProjectFacts, type Work } from './spec-view';

/** Two writes this close may leave one and the same time on a folder. */
const SETTLE_MS = 2000;

/** A project's specs with the state of their jobs. Files that are unchanged are not read again. */
export class Board {
  readonly store;
  readonly #evidence = new Map<string, { stamp?: string | number; evidence?: Evidence }>();
  #queue?: { specs: readonly Spec[]; version: string };

  constructor(
    private readonly stateDir: string,
    private readonly botStopped: () => boolean,
  ) {
    this.store = openSpecStore(join(stateDir, 'spec_queue.json'));
  }

  async read(): Promise<{ specs: SpecView[]; work: Work; version: string; problems: string[] }> {
    const problems: string[] = [];
    const note = (error: unknown) => void problems.push(messageOf(error));
    const facts = await this.#facts(note);
    const { specs, jobs, botStopped } = facts;
    if (this.#queue?.specs !== specs) this.#queue = { specs, version: fingerprint(specs) };

    const found = new Map<string, Evidence>();
    // The evidence of a done spec no longer changes, so it is read once and not looked at again.
    for (const { id, status, updatedAt } of specs) {
      if (status === 'draft' || status === 'rejected') continue;
      const evidence = await this.#evidenceOf(id, status === 'done' && updatedAt).catch(note);
      if (evidence) found.set(id, evidence);
    }
    const stamps = [...found].map(([id, { outcome, updatedAt, ending }]) => [
      id,
      outcome,
      updatedAt,
      ending,
    ]);
    const work = workOn(found, facts);
    return {
      specs: specs.map((spec) => specView(spec, specs, work)),
      work,
      version: fingerprint([this.#queue.version, jobs, stamps, botStopped]),
      problems,
    };
  }

  async #facts(onProblem: (error: unknown) => undefined): Promise<ProjectFacts> {
    const specs = await this.store.list();
    const jobs = await readJobs(this.stateDir).catch(onProblem);
    return { specs, jobs, botStopped: this.botStopped() };
  }

  close(): void {
    this.store.close();
  }

  async #evidenceOf(id: string, doneAt: string | false): Promise<Evidence | undefined> {
    const known = this.#evidence.get(id);
    if (doneAt && known?.stamp === doneAt) return known.evidence;
    const changedMs = statSync(evidenceDir(this.stateDir, id), { throwIfNoEntry: false })?.mtimeMs;
    if (known && known.stamp === changedMs) return known.evidence;
    const evidence = changedMs === undefined ? undefined : await readEvidence(this.stateDir, id);
    const isSettled = Date.now() - (changedMs ?? 0) > SETTLE_MS;
    if (isSettled) this.#evidence.set(id, { stamp: doneAt || changedMs, evidence });
    return evidence;
  }
}
