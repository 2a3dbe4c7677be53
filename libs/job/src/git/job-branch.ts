import { readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import type { Base, OwnerCommit } from '@citadel/spec-store';
import { commitTree, isAncestor } from './commits';
import { removeRefLocks } from './locks';
import { baseTip, checkoutOf, type Repository, treeOf } from './repository';

/**
 * Hidden refs keep a job safe from `git gc`, whatever becomes of its branch.
 * - `result` and `start`: the result, and the commit that the work copy was made from.
 * - `known`: the last tip of the branch that the result accounts for. What follows is the owner's.
 * - `shared`: there once the branch holds commits of the owner's. It then only ever grows.
 * - `pushed`: as `known`, for the branch on a remote. `pushing`: a commit that may have got there.
 */
const HIDDEN = ['result', 'start', 'known', 'shared', 'pushed', 'pushing'] as const;
type RefName = (typeof HIDDEN)[number] | 'branch';
type Refs = Partial<Record<RefName, string>>;

const safe = (name: string) => name.replace(/[^\w-]/g, '_');

/** The branch that shows the result of the job whose folder has this name. */
export const jobBranch = (name: string): string => `citadel-job/${safe(name)}`;

/** What the owner has done to a job's branch: the change between the commits `from` and `to`. */
export interface Additions {
  from: string;
  to: string;
  /** What the result builds on once it has that change. A rebase of the branch moves it. */
  base: string;
  /** Oldest first. An amend or a rebase makes the job's own commit one of them. */
  commits: OwnerCommit[];
}

/** The branch of one job, and its hidden refs. */
export class JobBranch {
  constructor(
    private readonly repository: Repository,
    private readonly name: string,
  ) {}

  /**
   * Keeps `result`, and shows it on the branch unless it is `hidden`. A branch that is checked out,
   * or has commits that the result lacks, stays as it is.
   */
  async keep(job: {
    result: string;
    start: string;
    base: string;
    hidden?: boolean;
  }): Promise<void> {
    const { checkout, ...refs } = await this.read();
    const { result, start } = job;
    const { branch: tip, known } = refs;
    const shared = tip && refs.shared;
    if (job.hidden || checkout || (tip && tip !== known)) {
      return this.write({ result, start, known, shared }, tip);
    }
    const shown = shared ? await this.onTopOf(tip, job) : result;
    return this.write({ result, start, known: shown, shared, branch: shown }, tip);
  }

  /** Deletes the hidden refs, and the branch unless the owner has used it or it is to be kept. */
  async remove({ keepBranch = false } = {}): Promise<void> {
    const { branch: tip, known, shared, checkout } = await this.read();
    const names: RefName[] = [...HIDDEN];
    if (tip && tip === known && !shared && !checkout && !keepBranch) names.push('branch');
    await this.write(Object.fromEntries(names.map((name) => [name, undefined])), tip);
  }

  /** What the owner has done to the branch that the result does not account for, if anything. */
  async additions(base: Base): Promise<Additions | undefined> {
    const { branch: tip, known } = await this.read();
    return this.between(known, tip, base);
  }

  /** The same for what others have done to the branch on a remote, where it is at `head`. */
  async additionsOnRemote(base: Base, head: string): Promise<Additions | undefined> {
    return this.between(await this.knownOnRemote(head), head, base);
  }

  /** The last commit of the remote's branch, now at `head`, that the result accounts for. */
  async knownOnRemote(head: string): Promise<string | undefined> {
    const { pushed, pushing } = await this.read();
    return pushing && (await isAncestor(this.repository, pushing, head)) ? pushing : pushed;
  }

  /** Before a push, so that after a crash the commit is not taken for somebody else's. */
  markPushing(commit: string, known: string | undefined): Promise<void> {
    return this.write({ pushing: commit, pushed: known });
  }

  /** Records that the result now accounts for the remote's branch up to `head`. */
  markPushed(head: string): Promise<void> {
    return this.write({ pushed: head, pushing: undefined });
  }

  private async between(
    known: string | undefined,
    tip: string | undefined,
    base: Base,
  ): Promise<Additions | undefined> {
    const { repository } = this;
    if (!tip || !known || tip === known) return undefined;
    const latest = (await baseTip(repository, base)) ?? base.commit;
    const forkOf = async (commit: string) =>
      (await repository.git.line(['merge-base', commit, latest, base.commit], { allow: [1] })) ||
      base.commit;
    const [fork, knownFork] = await Promise.all([forkOf(tip), forkOf(known)]);
    // A branch that was merely pointed at the base branch holds no work of the owner's.
    if (fork === tip && !(await isAncestor(repository, known, tip))) return undefined;

    const jobIsAhead =
      knownFork !== base.commit && (await isAncestor(repository, fork, base.commit));
    const log = ['log', '-z', '--reverse', '--no-show-signature', '--format=%H %s'];
    const lines = await repository.git.list([...log, tip, `^${known}`, `^${fork}`, '--']);
    const commits = lines.map((line) => ({
      commit: line.slice(0, tip.length),
      subject: line.slice(tip.length + 1),
    }));
    return { from: known, to: tip, base: jobIsAhead ? base.commit : fork, commits };
  }

  /** Records that the result now accounts for the branch up to `tip`. */
  markKnown(tip: string): Promise<void> {
    return this.write({ known: tip, shared: tip });
  }

  /** A commit with the result's files that leaves the branch's history as it is. */
  private async onTopOf(tip: string, { result, base }: { result: string; base: string }) {
    const { repository } = this;
    const [tree, tipTree, hasBase] = await Promise.all([
      treeOf(repository, result),
      treeOf(repository, tip),
      isAncestor(repository, base, tip),
    ]);
    if (tree === tipTree && hasBase) return tip;
    return commitTree(repository, tree, hasBase ? [tip] : [tip, base], 'Go on with the job');
  }

  private ref(name: RefName): string {
    return name === 'branch'
      ? `refs/heads/${jobBranch(this.name)}`
      : `refs/citadel/${safe(this.name)}/${name}`;
  }

  /** The refs, and the folder in which the branch is checked out. */
  private async read(): Promise<Refs & { checkout?: string }> {
    const { git } = this.repository;
    const names = [...HIDDEN, 'branch'] as const;
    const format = '--format=%(refname) %(objectname)%(if)%(worktreepath)%(then) in-use%(end)';
    const listing = await git.line([
      'for-each-ref',
      format,
      ...names.map((name) => this.ref(name)),
    ]);
    const found = new Map(listing.split('\n').map((line) => line.split(' ') as [string, string]));
    const refs: Refs & { checkout?: string } = Object.fromEntries(
      names.map((name) => [name, found.get(this.ref(name))]),
    );
    // Git also names a folder that is gone.
    if (listing.includes(' in-use'))
      refs.checkout = await checkoutOf(this.repository, jobBranch(this.name));
    if (refs.known || !refs.branch) return refs;
    // The branch has outlived an earlier job of this name.
    if (!refs.result) return { ...refs, known: refs.branch, shared: refs.branch };
    // Version 0.1.0 kept no `known`. Its moves are those without a message in the reflog.
    const moves = await git.line([
      'log',
      '--walk-reflogs',
      '--no-show-signature',
      '--format=%H %gs',
      this.ref('branch'),
      '--',
    ]);
    return { ...refs, known: /^(\w+) ?$/m.exec(moves)?.[1] ?? refs.result };
  }

  /** Sets the given refs at once, and deletes those that are `undefined`. The branch must be at `tip`. */
  private async write(refs: Refs, tip?: string): Promise<void> {
    await this.removeOwnLocks();
    const lines = (Object.entries(refs) as [RefName, string | undefined][]).map(
      ([name, commit]) => {
        const ref = this.ref(name);
        if (name !== 'branch') return commit ? `update ${ref} ${commit}\n` : `delete ${ref}\n`;
        if (!tip) return `create ${ref} ${commit ?? ''}\n`;
        return commit ? `update ${ref} ${commit} ${tip}\n` : `delete ${ref} ${tip}\n`;
      },
    );
    await this.repository.git.run(['update-ref', '--stdin'], { input: lines.join('') });
  }

  /** Only this job writes its hidden refs, so a lock on one shows that a `write` was cut, and when. */
  private async removeOwnLocks(): Promise<void> {
    const { commonDir } = this.repository;
    const lockOf = (name: RefName) => join(commonDir, `${this.ref(name)}.lock`);
    for (const lock of HIDDEN.map(lockOf)) {
      const stats = await stat(lock).catch(() => undefined);
      if (!stats) continue;
      const commit = (await readFile(lock, 'utf8')).trim();
      const others = [lockOf('branch'), join(commonDir, 'packed-refs.lock')];
      await removeRefLocks(others, stats.mtimeMs, [commit]);
      await rm(lock, { force: true });
    }
  }
}
