import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { inTurn } from '../in-turn';
import { Aftermath } from './aftermath';
import { parentsOf } from './folder';
import { lostCommits } from './lost-commits';
import { lostFiles } from './lost-files';
import { Restoration, type Restored } from './restore';
import { type Loss, type LossReport, type Snapshot, Store } from './store';
import { takeSnapshot } from './take';

/**
 * One project's snapshots, in a folder that workers cannot reach. Calls are carried out one at a
 * time, in the order in which they were made, and each can be repeated after a crash.
 */
export class Snapshots {
  readonly #store: Store;

  constructor(dir: string) {
    this.#store = new Store(resolve(dir));
  }

  /** Keeps the project's uncommitted work and history as `id`, but for the folders in `skip`. */
  take(id: string, projectDir: string, skip: string[] = []): Promise<void> {
    return this.#inTurn(async (store) => {
      await store.put('open', id, await takeSnapshot(store, projectDir, skip));
    });
  }

  /** What has been lost since `take`, but for what an overlapping snapshot has reported. */
  compare(id: string): Promise<Loss[]> {
    return this.#inTurn(async (store) => {
      const snapshot = await store.get('open', id);
      let report = await store.get('lost', id);
      if (!snapshot) return report?.losses ?? [];
      report ??= await findLosses(store, snapshot);
      if (report.losses.length > 0) await store.put('lost', id, report);
      store.close(id);
      await store.sweep();
      return report.losses;
    });
  }

  /** Brings back what `compare` reported. Gives nothing once that has been pruned. */
  restore(id: string): Promise<Restored[] | undefined> {
    return this.#inTurn(async (store) => {
      const report = await store.get('lost', id);
      return report && new Restoration(store, report).run();
    });
  }

  /** Forgets the losses found before `lostBefore`, and an idle project's copy before `idleBefore`. */
  prune({ lostBefore, idleBefore }: { lostBefore: number; idleBefore: number }): Promise<void> {
    return this.#inTurn(async (store) => {
      const limits = { open: lostBefore, lost: lostBefore, latest: idleBefore };
      for (const shelf of ['open', 'lost', 'latest'] as const) {
        for (const [id, record] of await store.all(shelf)) {
          const at = 'foundAt' in record ? record.foundAt : record.takenAt;
          if (at < limits[shelf]) await store.remove(shelf, id);
        }
      }
      await store.sweep();
    });
  }

  #inTurn<T>(task: (store: Store) => Promise<T>): Promise<T> {
    return inTurn(this.#store.dir, () => task(this.#store));
  }
}

async function findLosses(store: Store, snapshot: Snapshot): Promise<LossReport> {
  // A worker cannot remove the folder that it works in, so the owner has moved it.
  const after = existsSync(snapshot.projectDir) ? await Aftermath.of(store, snapshot) : undefined;
  const found = after ? [...(await lostCommits(after)), ...(await lostFiles(after))] : [];
  const overlapping = (found.length > 0 ? await store.all('lost') : [])
    .map(([, report]) => report)
    .filter(({ foundAt }) => foundAt > snapshot.takenAt);
  const told = new Set(overlapping.flatMap((report) => keysOf(report, report.losses)));
  const keys = keysOf(snapshot, found);
  return cutDown(
    snapshot,
    found.filter((_, at) => !told.has(keys[at] ?? '')),
  );
}

/** The same for the same loss of the same content, in whichever snapshot. */
function keysOf({ work }: Snapshot, losses: Loss[]): string[] {
  const contents = new Map(work.map((item) => [item.path, [item.file?.object, item.staged]]));
  return losses.map((loss) =>
    JSON.stringify([
      loss.kind,
      loss.name,
      'commit' in loss ? loss.commit : contents.get(loss.name),
    ]),
  );
}

/** Only what a restore needs, so that the rest can be swept away. */
function cutDown(snapshot: Snapshot, losses: Loss[]): LossReport {
  const paths = new Set(losses.flatMap(({ kind, name }) => (kind === 'file' ? name : [])));
  const lostIndex = losses.some(({ kind }) => kind === 'history');
  const work = snapshot.work.filter(
    ({ path, file, staged }) =>
      paths.has(path) || (!file && !staged) || (lostIndex && staged !== undefined),
  );
  const parents = new Set(work.flatMap(({ path }) => parentsOf(path)));
  const needsGit = losses.length > paths.size || work.some(({ staged }) => staged);
  const history =
    snapshot.history && (needsGit ? snapshot.history : { ...snapshot.history, objects: [] });
  const folders = snapshot.folders.filter(([path]) => parents.has(path));
  return { ...snapshot, work, folders, history, losses, foundAt: Date.now() };
}
