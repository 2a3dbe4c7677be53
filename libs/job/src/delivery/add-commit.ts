import type { Evidence } from '@citadel/spec-store';
import type { Failure } from '../error';
import { advanceBranch, refuseWhileBusy, repairCheckout } from '../git/advance';
import { combine, isAncestor } from '../git/commits';
import { editsInTheWay, type BranchMove } from '../git/in-the-way';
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
export interface NewCommit<Refusal> {
  branch: string;
  /** The change is the difference between the commit `from` and the commit or tree `to`. */
  from: string;
  to: string;
  /** What to call the commit, given the tip that it goes onto. */
  describe: (onto: string) => { how: Landing['how']; message: string };
  /** The last word on the commit, before anything is touched. */
  vet?: (commit: string, onto: string) => Promise<Refusal | undefined>;
  /** A commit that was vetted and signed before a crash, and is used if it still fits. */
  begun?: Landing;
}

/** `commit` is absent when the branch already held the change. */
export interface Added {
  outcome: 'added';
  how: Landing['how'];
  commit?: string;
}

/**
 * After a crash in `addCommit`: mends the checkout, and says whether the commit that the evidence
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

/** Puts a change on a branch as one commit, one at a time for each repository. */
export function addCommit<Refusal>(
  opened: Repository,
  record: EvidenceRecord,
  wanted: NewCommit<Refusal>,
  signal: AbortSignal,
): Promise<Added | Obstacle | Refusal> {
  const { branch, from, to, begun, vet } = wanted;
  // By default git does not wait for the disk, and a loss of power could leave a broken commit.
  const repository = { ...opened, git: opened.git.with({ settings: [['core.fsync', 'all']] }) };
  const tip = () => commitAt(repository, `refs/heads/${branch}`);

  async function inTheWay(step: BranchMove): Promise<Obstacle | undefined> {
    const files = await editsInTheWay(repository, step);
    if (files.length === 0) return undefined;
    // What another git is writing is not the owner's edit.
    await refuseWhileBusy(repository, branch);
    return { outcome: 'edits-in-the-way', files };
  }

  async function stillFits({ commit }: Landing, tree: string, onto: string): Promise<boolean> {
    return (
      (await commitAt(repository, `${commit}^`)) === onto &&
      (await treeOf(repository, commit)) === tree
    );
  }

  async function attempt(): Promise<Added | Obstacle | Refusal> {
    await repairCheckout(repository);
    signal.throwIfAborted();
    const onto = await tip();
    if (!onto) return { outcome: 'branch-gone', branch };
    const { tree, conflicts } = await combine(repository, { from, to, onto });
    if (conflicts.length > 0) return { outcome: 'conflict', files: conflicts };
    const { how, message } = wanted.describe(onto);
    if (tree === (await treeOf(repository, onto))) return { outcome: 'added', how };
    const obstacle = await inTheWay({ branch, from: onto, to: tree });
    if (obstacle) return obstacle;
    if (begun?.how === how && (await stillFits(begun, tree, onto))) return advance(begun, onto);

    const commit = await commitAsOwner(repository, { tree, parent: onto, message }, signal);
    const refusal = await vet?.(commit, onto);
    if (refusal) return refusal;
    // Checks and signers take time, in which the owner may have committed or edited.
    if ((await tip()) !== onto) return attempt();
    return (await inTheWay({ branch, from: onto, to: commit })) ?? advance({ how, commit }, onto);
  }

  async function advance(landing: Landing, onto: string): Promise<Added> {
    signal.throwIfAborted();
    await record.save({ landing });
    try {
      await advanceBranch(repository, { branch, from: onto, to: landing.commit });
    } catch (error) {
      // Git may have been killed just after it moved the branch.
      if ((await tip()) !== landing.commit) {
        await record.save({ landing: undefined });
        throw error;
      }
    }
    return { outcome: 'added', ...landing };
  }

  return inTurn(repository.commonDir, attempt, signal);
}
