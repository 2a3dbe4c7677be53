import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { openLedger, openLogs, type Ledger } from '@citadel/jsonl-logger';
import { fingerprint, isInside } from '@citadel/paths';
import { openRegistry, type Registry, type Settings, type Worker } from '@citadel/registry';
import { openSpecStore, type Spec, type SpecStore } from '@citadel/spec-store';
import type { Database } from '../home/database';
import { BUILTIN_CONFIG_DIR, type Home } from '../home/home';
import { StoredValue } from '../home/stored-value';
import { Refusal } from '../refusal';
import { ConfigGate, type HeldChange } from './config-gate';
import { KnownChecks } from './known-checks';
import { checkStateDir, makeStateDir, type Location } from './locate';
import { SPECS_FILE, StateBackup } from './state-backup';

/** A project's folder was moved or deleted while Citadel serves it. */
export class FolderGone extends Refusal {
  constructor({ dir }: Location) {
    super(`${dir} is gone. Bring it back, or add it where it is now and restart Citadel.`);
  }
}

export interface ProjectParts {
  db: Database;
  home: Home;
  tunnel?: string;
  /** Hears of a config change that waits for the owner's word. */
  onHeldConfig: (location: Location, change: HeldChange) => void;
}

/** One folder that the bot serves, with its workers, specs and logs. */
export class Project {
  readonly name: string;
  /** Also its key in the database, since a name may come to mean another folder. */
  readonly dir: string;
  readonly stateDir: string;
  /** Names its folders in the home. */
  readonly slug: string;
  /** Stands for it in the dashboard's links to the chat. */
  readonly linkKey: string;
  readonly specsFile: string;
  readonly logs;
  /** Resolves once `checks` is known. Only a worker's prompt has to wait for that. */
  readonly checksKnown: Promise<void>;
  readonly #specs: SpecStore;
  readonly #knownChecks: KnownChecks;
  #ledger: Ledger;

  private constructor(
    location: Location,
    readonly home: Home,
    readonly registry: Registry,
    readonly gate: ConfigGate,
    readonly backup: StateBackup,
    /** All of the bot's projects, this one included. */
    readonly served: readonly Project[],
    /** The address at which a tunnel serves the dashboard. */
    readonly tunnel: string | undefined,
  ) {
    this.name = location.name;
    this.dir = location.dir;
    this.stateDir = location.stateDir;
    this.slug = `${this.name.replaceAll(/[^\w-]/g, '_').slice(0, 40)}-${fingerprint(this.dir, 6)}`;
    this.linkKey = fingerprint(this.dir, 8);
    this.specsFile = join(this.stateDir, SPECS_FILE);
    this.#specs = openSpecStore(this.specsFile);
    this.#knownChecks = new KnownChecks(this.dir);
    this.checksKnown = this.settings.checks ? Promise.resolve() : this.#knownChecks.refresh();
    this.logs = openLogs(join(this.stateDir, 'logs'));
    this.#ledger = openLedger(join(this.stateDir, 'costs'));
  }

  static async openAll(locations: Location[], parts: ProjectParts): Promise<readonly Project[]> {
    const served: Project[] = [];
    served.push(...(await Promise.all(locations.map((one) => Project.#open(one, served, parts)))));
    return served;
  }

  static async #open(location: Location, served: Project[], parts: ProjectParts) {
    const { db, home, onHeldConfig } = parts;
    const { stateDir } = location;
    await checkStateDir(location);
    const backup = new StateBackup(stateDir, join(home.private, 'backups', fingerprint(stateDir)));
    backup.restoreIfLost();
    makeStateDir(location);
    const dir = join(location.dir, 'config');
    const gate = new ConfigGate(dir, new StoredValue(db, 'config', location.dir), (change) =>
      onHeldConfig(location, change),
    );
    const registry = await openRegistry({
      dir,
      builtinDir: BUILTIN_CONFIG_DIR,
      filter: gate.filter,
    });
    gate.markValid();
    registry.on('change', () => gate.markValid());
    return new Project(location, home, registry, gate, backup, served, parts.tunnel);
  }

  /** Nothing may be written then: a folder made in its place would be in the way of its return. */
  get isGone(): boolean {
    return !existsSync(this.dir);
  }

  // A state folder that was deleted a moment ago comes back before anything reads or writes it.

  get specs(): SpecStore {
    this.backup.restoreIfLost();
    return this.#specs;
  }

  get ledger(): Ledger {
    this.backup.restoreIfLost();
    return this.#ledger;
  }

  threadFile(workerId: string): string {
    this.backup.restoreIfLost();
    return join(this.stateDir, `${workerId}_thread.json`);
  }

  /** Counts the costs anew, since their files have been replaced. */
  reopenLedger(): void {
    this.#ledger.close();
    this.#ledger = openLedger(join(this.stateDir, 'costs'));
  }

  get settings(): Settings {
    return this.registry.current.settings;
  }

  /** The checks that a job would run now. */
  get checks(): readonly string[] {
    return this.settings.checks ?? this.#knownChecks.current;
  }

  /** After a merge, which may have brought the project's first tests. */
  refreshChecks(): void {
    if (!this.settings.checks) void this.#knownChecks.refresh();
  }

  get workers(): readonly Worker[] {
    return this.registry.current.workers;
  }

  worker(id: string): Worker {
    const worker = this.registry.worker(id);
    if (worker) return worker;
    const ids = this.workers.map((one) => one.id).join(', ');
    throw new Refusal(`${this.name} has no worker "${id}". Its workers are: ${ids}.`);
  }

  /** A phone's keyboard may have changed the id's letter case. */
  async findSpec(id: string): Promise<Spec | undefined> {
    const lower = id.toLowerCase();
    return (
      (await this.specs.get(id)) ??
      (await this.specs.list()).find((spec) => spec.id.toLowerCase() === lower)
    );
  }

  /** Runs work through which a worker can change the project folder, and the served ones inside it. */
  whileWritable<T>(work: () => Promise<T>): Promise<T> {
    const nested = this.served.filter((one) => one !== this && isInside(this.dir, one.dir));
    return [this, ...nested].reduce(
      (inner, { gate, registry }) =>
        () =>
          gate.whileExposed(() => registry.reload(), inner),
      work,
    )();
  }

  async close(): Promise<void> {
    const parts = [this.registry, this.#specs, this.logs, this.#ledger];
    await Promise.all(parts.map(async (part) => part.close()));
  }
}
