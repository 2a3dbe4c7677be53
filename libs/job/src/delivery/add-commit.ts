import type { Evidence } from '@citadel/spec-store';
import type { Failure } from '../error';
import { advanceBranch, refuseWhileBusy, repairCheckout } from '../git/advance';
import { combine, isAncestor } from '../git/commits';
import { editsInTheWay } from '../git/in-the-way';
import { commitAt, type Repository, treeOf } from '../git/repository';
import { commitAsOwner } from '../git/signing';
import { inTurn } from '../in-turn';
import type { EvidenceRecord } from '../record/evidence-record';

/** Why a commit cannot go onto a branch. Nothing was changed. */
export type Obstacle =
  | { outcome: 'conflict' | 'edits-in-the-way'; files: string[] }
  | { outcome: 'branch-gone'; branch: string }
  /** Such as a rebase under way, a locked index or a signer that fails. */
  | Failure;

type Landing = NonNullable<Evidence['landing']>;

/** One commit for the base branch: a merge, or its undoing. */
export interface NewCommit {
  record: EvidenceRecord;
  /** The change is the difference between the commit `from` and the commit or tree `to`. */
  from: string;
  to: string;
  /** What to call the commit, given the tree that it goes onto. */
  describe: (onto: string) => { how: Landing['how']; message: string };
  /** A commit that was vetted and signed before a crash, and is used if it still fits. */
  begun?: Landing;
}

/** The commits for a branch, in order. */
export interface Series<Change extends NewCommit, Refusal> {
  branch: string;
  changes: Change[];
  /** The last word on the commits that are to go onto `onto`, before anything is touched. */
  vet?: (made: Made<Change>[], onto: string) => Promise<Refusal | undefined>;
}

/** A change as a commit, and the tree beneath that. */
export interface Made<Change> extends Landing {
  change: Change;
  onto: string;
}

/** Nothing was changed. `change` is the one that does not fit, unless none would. */
export interface Refused<Change> {
  outcome: 'refused';
  obstacle: Obstacle;
  change?: Change;
}

/** What became of each change, in order. */
export interface AllAdded {
  outcome: 'all-added';
  added: Added[];
}

/** `commit` is absent when the branch already held the change. */
export interface Added {
  outcome: 'added';
  how: Landing['how'];
  commit?: string;
}

/**
 * After a crash in `addCommits`: mends the checkout, and says whether the commit that the evidence
 * announces did reach the branch.
 */
export async function recover(
  repository: Repository,
  record: EvidenceRecord,
): Promise<Added | undefined> {
  const { landing, base } = record.current;
  if (!landing || !base) return undefined;
  const { branch } = base;
  // First, since a git that has outlived the crash may yet move the branch.
  const wasRepaired = await repairCheckout(repository);
  if (await isAncestor(repository, landing.commit, `refs/heads/${branch}`))
    return { outcome: 'added', ...landing };

  const from = await commitAt(repository, `${landing.commit}^`);
  if (from && !wasRepaired) {
    await repairCheckout(repository, {
      step: { branch, from, to: landing.commit },
      at: Date.parse(record.current.updatedAt),
    });
  }
  await record.save({ landing: undefined });
  return undefined;
}

/** A change as the step from one tree to the next. */
interface Link<Change> {
  change: Change;
  onto: string;
  tree: string;
}

/**
 * Puts changes on a branch, one commit for each, and one series at a time for each repository. The
 * branch takes them in a single step, so it gets all of them or none.
 */
export function addCommits<Change extends NewCommit, Refusal = never>(
  opened: Repository,
  { branch, changes, vet }: Series<Change, Refusal>,
  signal: AbortSignal,
): Promise<AllAdded | Refused<Change> | Refusal> {
  // By default git does not wait for the disk, and a loss of power could leave a broken commit.
  const repository = { ...opened, git: opened.git.with({ settings: [['core.fsync', 'all']] }) };
  const tip = () => commitAt(repository, `refs/heads/${branch}`);
  const refused = (obstacle: Obstacle, change?: Change) =>
    ({ outcome: 'refused', obstacle, change }) as const;

  async function inTheWay(from: string, links: Link<Change>[]) {
    const filesUpTo = ({ tree }: Link<Change>) =>
      editsInTheWay(repository, { branch, from, to: tree });
    const last = links.at(-1);
    const all = last ? await filesUpTo(last) : [];
    if (all.length === 0) return undefined;
    // What another git is writing is not the owner's edit.
    await refuseWhileBusy(repository, branch);
    for (const link of links.slice(0, -1)) {
      const files = (await filesUpTo(link)).filter((file) => all.includes(file));
      if (files.length > 0) return refused({ outcome: 'edits-in-the-way', files }, link.change);
    }
    return refused({ outcome: 'edits-in-the-way', files: all }, last?.change);
  }

  /** The commits from before a crash, if all of them still fit. */
  async function begunFor(links: Link<Change>[], start: string) {
    const made: Made<Change>[] = [];
    for (const { change, onto, tree } of links) {
      const { begun } = change;
      const fits =
        begun?.how === change.describe(onto).how &&
        (await commitAt(repository, `${begun.commit}^`)) === (made.at(-1)?.commit ?? start) &&
        (await treeOf(repository, begun.commit)) === tree;
      if (!fits) return undefined;
      made.push({ ...begun, change, onto });
    }
    return made;
  }

  async function commitEach(links: Link<Change>[], start: string) {
    const made: Made<Change>[] = [];
    for (const { change, onto, tree } of links) {
      const { how, message } = change.describe(onto);
      const parent = made.at(-1)?.commit ?? start;
      const commit = await commitAsOwner(repository, { tree, parents: [parent], message }, signal);
      made.push({ how, commit, change, onto });
    }
    return made;
  }

  async function attempt(): Promise<AllAdded | Refused<Change> | Refusal> {
    await repairCheckout(repository);
    signal.throwIfAborted();
    const start = await tip();
    if (!start) return refused({ outcome: 'branch-gone', branch });
    const all: Link<Change>[] = [];
    for (const change of changes) {
      const onto = all.at(-1)?.tree ?? (await treeOf(repository, start));
      const { tree, conflicts } = await combine(repository, { ...change, onto });
      if (conflicts.length > 0) return refused({ outcome: 'conflict', files: conflicts }, change);
      all.push({ change, onto, tree });
    }
    const links = all.filter(({ onto, tree }) => tree !== onto);
    const obstacle = await inTheWay(start, links);
    if (obstacle) return obstacle;

    let made = await begunFor(links, start);
    if (!made) {
      made = await commitEach(links, start);
      const refusal = await vet?.(made, start);
      if (refusal) return refusal;
      // Checks and signers take time, in which the owner may have committed or edited.
      if ((await tip()) !== start) return attempt();
      const since = await inTheWay(start, links);
      if (since) return since;
    }
    await advance(made, start);
    const added = all.map(({ change, onto }): Added => {
      const commit = made.find((one) => one.change === change)?.commit;
      return { outcome: 'added', how: change.describe(onto).how, commit };
    });
    return { outcome: 'all-added', added };
  }

  async function advance(made: Made<Change>[], from: string): Promise<void> {
    const to = made.at(-1)?.commit;
    if (!to) return;
    signal.throwIfAborted();
    for (const { change, how, commit } of made) {
      await change.record.save({ landing: { how, commit } });
    }
    try {
      await advanceBranch(repository, { branch, from, to });
    } catch (error) {
      // Git may have been killed just after it moved the branch.
      if ((await tip()) === to) return;
      for (const { change } of made) await change.record.save({ landing: undefined });
      throw error;
    }
  }

  return inTurn(repository.commonDir, attempt, signal);
}
