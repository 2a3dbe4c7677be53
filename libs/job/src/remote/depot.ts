import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { DAY_MS } from '@citadel/trusted-clock';
import writeFileAtomic from 'write-file-atomic';
import { checkCommit } from '../checks/check-commit';
import { Git, GitError } from '../git/git';
import { inTurn } from '../in-turn';
import type { ProofReport } from '../order/check-request';
import { proveCommit, type ProofMachine } from '../proof/prove-commit';
import { trimCaches } from '../installs/trim-caches';
import { commitsIn, type Holdings, type Parcel, shallowCommits } from './parcel';

export interface DepotMachine extends Omit<ProofMachine, 'projectDir' | 'dir' | 'cacheDir'> {
  /** Gets the parcel's `objects` from its sender. It is called only if a commit is lacking. */
  objects: (held: Holdings) => AsyncIterable<Buffer>;
}

/** A ref here says that its commit has arrived whole. */
const HELD = 'refs/held/';
const MOST_HELD = 100;
const KEPT_UNUSED_MS = 14 * DAY_MS;

const remove = (path: string) => rm(path, { recursive: true, force: true, maxRetries: 3 });

/** Checks parcels from other machines, in a folder that one process has to itself. */
export class Depot {
  /** Each folder in it has a `repository` and a `cache`. */
  private readonly sources: string;
  private readonly checks: string;
  /** The folders of the checks under way, each with that of its source. */
  private readonly inUse = new Map<string, string>();

  constructor(private readonly dir: string) {
    this.sources = join(dir, 'sources');
    this.checks = join(dir, 'checks');
  }

  /** `checkCommit` or `proveCommit`, on this machine's copy of the parcel's repository. */
  async check(parcel: Parcel, machine: DepotMachine): Promise<ProofReport> {
    const source = join(this.sources, parcel.repository);
    const root = repositoryOf(source);
    const dir = join(this.checks, randomUUID().slice(0, 8));
    const projectDir = join(root, parcel.prefix, '.').replace(/\/$/, '');
    this.inUse.set(dir, source);
    try {
      await inTurn(source, () => receive(root, parcel, machine), machine.signal);
      const own = machine.confinement ?? {};
      const inProject = (paths: string[]) => paths.map((path) => join(projectDir, path));
      const confinement = {
        denyRead: [...(own.denyRead ?? []), ...inProject(parcel.confinement.denyRead)],
        denyWrite: [...(own.denyWrite ?? []), ...inProject(parcel.confinement.denyWrite), this.dir],
        allowedHosts: parcel.confinement.allowedHosts,
      };
      const here = { ...machine, projectDir, dir, cacheDir: cacheOf(source), confinement };
      const { request } = parcel;
      return await ('base' in request ? proveCommit(request, here) : checkCommit(request, here));
    } catch (error) {
      this.inUse.delete(dir);
      // A crash may have damaged the copy, and the next check must not meet the same fault.
      if (error instanceof GitError && !machine.signal?.aborted)
        await this.ifUnused(source, () => remove(root));
      throw error;
    } finally {
      this.inUse.delete(dir);
      await remove(dir);
    }
  }

  /** Removes what a crash has left, old commits, and the repositories that nobody sends any more. */
  async tidy(): Promise<void> {
    for (const dir of await foldersIn(this.checks)) if (!this.inUse.has(dir)) await remove(dir);
    const sources = await foldersIn(this.sources);
    for (const source of sources) {
      await this.ifUnused(source, async () => {
        const root = repositoryOf(source);
        if (!(await isRecent(root))) return remove(source);
        // All of it can be fetched again, so one that git cannot make sense of goes too.
        await trim(root).catch(() => remove(root));
      });
    }
    await trimCaches(sources.map(cacheOf), { unusedSince: Date.now() - KEPT_UNUSED_MS });
  }

  private ifUnused(source: string, change: () => Promise<void>): Promise<void> {
    return inTurn(source, async () => {
      if (![...this.inUse.values()].includes(source)) await change();
    });
  }
}

const repositoryOf = (source: string) => join(source, 'repository');
const cacheOf = (source: string) => join(source, 'cache');

async function isRecent(path: string): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  return stats !== undefined && Date.now() - stats.mtimeMs < KEPT_UNUSED_MS;
}

async function foldersIn(dir: string): Promise<string[]> {
  return existsSync(dir) ? (await readdir(dir)).map((name) => join(dir, name)) : [];
}

/** With its folder named, git never takes a repository further up for this one. */
const gitAt = (root: string) =>
  new Git(root).with({
    env: { GIT_DIR: join(root, '.git') },
    settings: [['gc.autoDetach', 'false']],
  });

/** The newest first. */
async function heldBy(git: Git): Promise<string[]> {
  const list = ['for-each-ref', '--sort=-committerdate', '--format=%(objectname)', HELD];
  return (await git.line(list)).split('\n').filter(Boolean);
}

/** Makes `root` a repository that has the parcel's commits and its folders, and no file. */
async function receive(root: string, parcel: Parcel, { objects, signal }: DepotMachine) {
  const git = gitAt(root);
  const commonDir = join(root, '.git');
  await mkdir(join(root, parcel.prefix), { recursive: true });
  await utimes(root, new Date(), new Date());
  if (!existsSync(join(commonDir, 'objects'))) {
    await git.run(['init', '--template=', `--object-format=${parcel.objectFormat}`]);
  }
  // A checkout looks for a submodule's objects in the git folder at its path.
  for (const { path } of parcel.submodules) {
    await mkdir(join(root, path), { recursive: true });
    await writeFile(join(root, path, '.git'), `gitdir: ${commonDir}\n`);
  }

  const held = { commits: await heldBy(git), shallow: shallowCommits({ commonDir }) };
  const lacking = commitsIn(parcel).filter((commit) => !held.commits.includes(commit));
  if (lacking.length === 0) return;
  await git.run(['index-pack', '--stdin'], { input: objects(held), signal });
  const shallow = [...new Set([...held.shallow, ...parcel.shallow])];
  if (shallow.length > 0) {
    await writeFileAtomic(join(commonDir, 'shallow'), `${shallow.join('\n')}\n`);
  }
  const input = lacking.map((commit) => `update ${HELD}${commit} ${commit}\n`).join('');
  await git.run(['update-ref', '--stdin'], { input });
}

async function trim(root: string): Promise<void> {
  const git = gitAt(root);
  const old = (await heldBy(git)).slice(MOST_HELD);
  const input = old.map((commit) => `delete ${HELD}${commit}\n`).join('');
  await git.run(['update-ref', '--stdin'], { input });
  await git.run(['gc', '--auto', '--quiet', '--prune=now']);
}
