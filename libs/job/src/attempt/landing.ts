import { type Evidence, writeEvidence } from '@citadel/spec-store';
import { combine, commitTree, isOnBranch } from '../git/commits';
import { editsInTheWay } from '../git/in-the-way';
import { land } from '../git/land';
import { commitAt, type Repository, treeOf } from '../git/repository';
import { inTurn } from './in-turn';
import type { Obstacle } from './order';

/** One commit for the base branch: a merge, or its undoing. */
export interface Landing<Refusal> {
  repository: Repository;
  stateDir: string;
  evidence: Evidence;
  branch: string;
  /** The change is the difference between these two commits. */
  from: string;
  to: string;
  /** What to call the commit, given the tip that it goes onto. */
  describe: (onto: string) => { how: NonNullable<Evidence['landing']>['how']; message: string };
  /** The last word on the commit, before anything is touched. */
  vet?: (commit: string, onto: string) => Promise<Refusal | undefined>;
}

/** `commit` is absent when the branch already held the change. */
export interface Landed {
  outcome: 'landed';
  how: NonNullable<Evidence['landing']>['how'];
  commit?: string;
}

/** The landing that the evidence announces, if its commit did reach the branch. */
export async function completedLanding(
  repository: Repository,
  { landing, base }: Evidence,
): Promise<Landed | undefined> {
  const reached = landing && base && (await isOnBranch(repository, landing.commit, base.branch));
  return reached ? { outcome: 'landed', ...landing } : undefined;
}

/** Lands a change as one commit, one landing at a time for each repository. */
export function landChange<Refusal>(
  landing: Landing<Refusal>,
): Promise<Landed | Obstacle | Refusal> {
  const { repository, stateDir, evidence, branch, from, to } = landing;
  const tip = () => commitAt(repository, `refs/heads/${branch}`);

  async function attempt(): Promise<Landed | Obstacle | Refusal> {
    const onto = await tip();
    if (!onto) return { outcome: 'branch-gone', branch };
    const { tree, conflicts } = await combine(repository, { from, to, onto });
    if (conflicts.length > 0) return { outcome: 'conflict', files: conflicts };
    const { how, message } = landing.describe(onto);
    if (tree === (await treeOf(repository, onto))) return { outcome: 'landed', how };

    const commit = await commitTree(repository, tree, onto, message);
    const step = { branch, from: onto, to: commit };
    const inTheWay = async (): Promise<Obstacle | undefined> => {
      const files = await editsInTheWay(repository, step);
      return files.length > 0 ? { outcome: 'edits-in-the-way', files } : undefined;
    };
    const refusal = (await inTheWay()) ?? (await landing.vet?.(commit, onto));
    if (refusal) return refusal;
    // Checks take time, in which the owner may have committed or edited.
    if ((await tip()) !== onto) return attempt();
    const obstacle = landing.vet && (await inTheWay());
    if (obstacle) return obstacle;

    evidence.landing = { how, commit };
    await writeEvidence(stateDir, evidence);
    await land(repository, step);
    return { outcome: 'landed', how, commit };
  }

  return inTurn(repository.commonDir, attempt);
}

/** Records what became of a result. */
export async function recordEnding(
  stateDir: string,
  evidence: Evidence,
  ending: NonNullable<Evidence['ending']>,
) {
  Object.assign(evidence, { ending, landing: undefined, updatedAt: ending.at });
  await writeEvidence(stateDir, evidence);
}
