import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@citadel/plain-text';
import { SpecStoreError, type Spec } from '@citadel/spec-store';
import type { Home } from '../home/home';
import type { Log } from '../home/log';
import type { JobQueue } from '../job-queue/queue';
import type { Outbox } from '../outbox/outbox';
import { keepOutOfGit } from '../projects/locate';
import { FolderGone, type Project } from '../projects/project';
import { SPECS_FILE, type RestoredFiles } from '../projects/state-backup';
import { releaseAbandoned } from './abandoned-specs';
import { LostSpecs } from './lost-specs';
import type { Notices } from './notices';

const ROUND_MS = 500;
/** All evidence and costs are looked over once in this many rounds. */
const FULL_BACKUP_ROUNDS = 60;

interface Parts {
  home: Home;
  jobs: JobQueue;
  log: Log;
  notices: Notices;
  outbox: Outbox;
}

/** Looks after a project whose files are deleted, moved or restored from outside, as by `git clean`. */
export class StateFolder {
  readonly #lost: LostSpecs;
  #seen: readonly Spec[] | undefined;
  #isDamaged = false;
  #isGone = false;
  /** Another program has changed the specs, perhaps by putting an older state folder in place. */
  #isChangedOutside = false;
  /** What has come back, and is told of once the deleting has surely ended. */
  #restored: RestoredFiles | undefined;
  #lastFault: string | undefined;

  constructor(
    private readonly parts: Parts,
    private readonly project: Project,
  ) {
    this.#lost = new LostSpecs(parts.home, project);
  }

  /** Resolves when `closing` aborts. */
  async watch(closing: AbortSignal): Promise<void> {
    const { specs } = this.project;
    specs.on('error', (error) => {
      this.#isDamaged ||= error instanceof SpecStoreError && error.code === 'damaged';
    });
    await this.#lost.load();
    specs.on('change', ({ external }) => {
      this.#isChangedOutside ||= external;
      return this.#try(async () => this.#lost.save(await specs.list()));
    });
    for (let round = 0; !closing.aborted; round++) {
      await this.#try(() => this.#look(round % FULL_BACKUP_ROUNDS === 1));
      await sleep(ROUND_MS, undefined, { signal: closing }).catch(() => undefined);
    }
  }

  /** For the moment when nothing writes any more. */
  backUpAll(): Promise<void> {
    return this.#try(async () => {
      this.#backUp(true);
      const specs = await this.project.specs.list().catch(() => undefined);
      if (specs) this.#lost.save(specs);
    });
  }

  async #look(isFull: boolean): Promise<void> {
    const { project } = this;
    const { jobs, notices, outbox } = this.parts;
    // Damage that is reported during this look may be newer than what the look finds.
    const wasDamaged = this.#isDamaged;
    const specs = await project.specs.list().catch(() => undefined);
    if (wasDamaged && specs) {
      this.#isDamaged = false;
      notices.mended('spec queue', project);
    }
    const [wasGone, isGone] = [this.#isGone, project.isGone];
    if (isGone && !wasGone) notices.warn(new FolderGone(project).message);
    if (wasGone && !isGone) notices.mended('folder', project);
    const isNews = specs !== this.#seen || wasGone || wasDamaged;
    [this.#isGone, this.#seen] = [isGone, specs];
    if (isGone || !specs) return;

    const isRestoring = this.#finishRestoring(specs);
    const loss = !isRestoring && this.#lost.keepAside(specs);
    if (loss) notices.warn(loss);
    if (wasGone || isRestoring || loss || this.#isChangedOutside) jobs.refresh(project);
    this.#isChangedOutside = false;
    if (isNews || isRestoring) {
      jobs.wake(project);
      await releaseAbandoned(jobs.store, outbox, project);
    }
    keepOutOfGit(project);
    this.#lost.save(specs);
    this.#backUp(isFull);
  }

  /** Says whether files have come back in this round or the one before. */
  #finishRestoring(specs: readonly Spec[]): boolean {
    const { project } = this;
    const earlier = this.#restored;
    // The command that deletes may still have been at work.
    if (earlier) project.backup.restore();
    const now = project.backup.takeRestored();
    if (now?.wiped && this.#lost.putBack(specs)) now.files.push(SPECS_FILE);
    if (now) project.reopenLedger();
    this.#restored = now && { ...now, files: [...(earlier?.files ?? []), ...now.files] };
    if (!now && earlier?.files.length) this.parts.notices.warn(restoredText(project, earlier));
    return Boolean(now ?? earlier);
  }

  #backUp(isFull: boolean): void {
    const { backup, dir } = this.project;
    backup.saveSmallFiles();
    for (const { specId } of this.parts.jobs.store.list(dir)) backup.keepEvidence(specId);
    if (isFull) for (const folder of ['evidence', 'costs']) backup.save(folder);
  }

  /** A fault that lasts is logged once. */
  async #try(work: () => Promise<void>): Promise<void> {
    const fault = await work().then(() => undefined, messageOf);
    if (fault && fault !== this.#lastFault) this.parts.log.warn(fault);
    this.#lastFault = fault;
  }
}

function restoredText({ name, stateDir }: Project, { files }: RestoredFiles): string {
  const kinds = Object.entries({
    specs: SPECS_FILE,
    evidence: 'evidence/',
    costs: 'costs/',
    threads: '_thread.json',
  }).flatMap(([kind, mark]) => (files.some((file) => file.includes(mark)) ? kind : []));
  return (
    `Files in ${stateDir} were deleted, as by git clean. Citadel has restored them for ${name} from ` +
    `its backup: ${kinds.join(', ') || 'the active worker'}. Logs are not backed up.`
  );
}
