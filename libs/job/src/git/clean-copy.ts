import { randomUUID } from 'node:crypto';
import { lstat, mkdir, readdir, readFile, rename, rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { fingerprint } from '@citadel/paths';
import { pathsUnlikeIndex } from './in-the-way';
import type { Repository } from './repository';
import { salvage } from './salvage';
import { moveInto, throwAway } from './trash';
import { checkOut, removeWorkCopy, updateWorkCopy, type WorkCopy, workCopyAt } from './work-copy';

const SPARE = 'spare-';

/** Which commit a clean copy is to hold, and where. */
export interface CleanCopyRequest {
  commit: string;
  /** Gets the copy as `checkout`. */
  dir: string;
  /** Keeps spare copies between uses. Without it, each is written anew. */
  cacheDir?: string;
  /** Its user cannot write, so its files need not be looked at one by one afterwards. */
  isOnlyRead?: boolean;
}

/**
 * Lends a checkout that holds `commit` and nothing else. Afterwards, the files that nobody has
 * touched become a spare, so that the next checkout has to write only what differs.
 */
export async function inCleanCopy<T>(
  repository: Repository,
  request: CleanCopyRequest,
  use: (copy: WorkCopy) => Promise<T>,
): Promise<T> {
  const { commit, dir, cacheDir } = request;
  const root = join(dir, 'checkout');
  const spares = cacheDir ? new Spares(repository, dir, cacheDir) : undefined;
  try {
    const copy = (await spares?.take(commit)) ?? (await checkOut(repository, root, { commit }));
    // It is the last file that a checkout writes.
    const { ctimeMs: readyAt } = await lstat(join(root, '.git/index'));
    try {
      return await use(copy);
    } finally {
      await spares?.keep(copy, { readyAt, wasOnlyRead: request.isOnlyRead });
    }
  } finally {
    await throwAway(root, cacheDir);
    await removeWorkCopy(root);
    // The sandbox keeps the caches of a path for as long as a folder is there.
    await mkdir(root, { recursive: true });
  }
}

/** For when no copy may keep the files that it last held. */
export async function dropSpares(cacheDir: string): Promise<void> {
  for (const name of await readdir(cacheDir).catch(() => [])) {
    if (name.startsWith(SPARE)) await throwAway(join(cacheDir, name), cacheDir);
  }
}

/**
 * The spare copies of a repository. Each is a folder with a `checkout` and its index, and comes and
 * goes by one rename, so no two users share one and a crash leaves none half swept. A spare only
 * saves time: whatever goes wrong with one, it is dropped.
 */
class Spares {
  private readonly root: string;
  private readonly inHand: string;

  constructor(
    private readonly repository: Repository,
    private readonly dir: string,
    private readonly cacheDir: string,
  ) {
    this.root = join(dir, 'checkout');
    this.inHand = join(dir, 'spare');
  }

  /** Makes a spare into the copy of `commit`, if there is one that can be. */
  async take(commit: string): Promise<WorkCopy | undefined> {
    const prefix = await this.prefix();
    const names = await readdir(this.cacheDir).catch(() => []);
    // Always the same first, so that those which are no longer needed grow old and are pruned.
    for (const name of names.filter((one) => one.startsWith(prefix)).sort()) {
      if (!(await moveInto(this.dir, join(this.cacheDir, name), 'spare'))) continue;
      return this.update(commit).catch(() => undefined);
    }
    return undefined;
  }

  /** Makes a spare of the files in `copy` that are as they were at `readyAt`. */
  async keep(copy: WorkCopy, use: { readyAt: number; wasOnlyRead?: boolean }): Promise<void> {
    const spare = workCopyAt(this.repository, join(this.inHand, 'checkout'));
    try {
      await throwAway(this.inHand, this.cacheDir);
      await salvage(copy, { ...use, to: spare.root });
      await rename(copy.index, spare.index);
      await rename(this.inHand, join(this.cacheDir, (await this.prefix()) + randomUUID()));
    } catch {
      await throwAway(this.inHand, this.cacheDir);
    }
  }

  private async update(commit: string): Promise<WorkCopy | undefined> {
    const spare = workCopyAt(this.repository, join(this.inHand, 'checkout'));
    const copy = workCopyAt(this.repository, this.root);
    try {
      await removeWorkCopy(copy.root);
      await rename(spare.root, copy.root);
      await rename(spare.index, copy.index);
    } finally {
      await rm(this.inHand, { recursive: true, force: true });
    }
    // With other attributes, git may write the same content differently.
    const changed = [...(await pathsUnlikeIndex(copy.git, commit))];
    if (changed.some((path) => basename(path) === '.gitattributes')) return undefined;
    return updateWorkCopy(this.repository, copy, { commit });
  }

  /** Changes with the owner's settings for how git writes files. */
  private async prefix(): Promise<string> {
    const { commonDir, conversions } = this.repository;
    const attributes = await readFile(join(commonDir, 'info/attributes'), 'utf8').catch(() => '');
    return `${SPARE}${fingerprint([commonDir, conversions, attributes], 12)}-`;
  }
}
