import { messageOf } from '@citadel/plain-text';
import { evidenceDir, readEvidence } from '@citadel/spec-store';
import { commitAt, openRepository } from '../git/repository';
import { inTurn } from './in-turn';
import { completedLanding, landChange, recordEnding } from './landing';
import type { JobOrder, UndoResult } from './order';

type UndoOrder = Pick<JobOrder, 'projectDir' | 'stateDir' | 'spec'>;

/** Reverts a spec's merge with a new commit. Never throws. After a crash, call it again. */
export function undoMerge(order: UndoOrder): Promise<UndoResult> {
  return inTurn(evidenceDir(order.stateDir, order.spec.id), () => undo(order)).catch(
    (error: unknown): UndoResult => ({ outcome: 'failed', reason: messageOf(error) }),
  );
}

async function undo({ projectDir, stateDir, spec }: UndoOrder): Promise<UndoResult> {
  const evidence = await readEvidence(stateDir, spec.id);
  const { ending, base } = evidence ?? {};
  if (!evidence || !ending || !base || ending.how === 'discarded') return { outcome: 'not-merged' };
  if (ending.how === 'undone') return { outcome: 'already-undone', evidence };
  const { commit } = ending;
  if (!commit) {
    const reason = `The change reached ${base.branch} by another road, so Citadel has no commit to revert.`;
    return { outcome: 'failed', reason };
  }

  const repository = await openRepository(projectDir);
  if (!(await commitAt(repository, commit))) {
    const reason = `Commit ${commit.slice(0, 7)} is gone, since the history was rewritten. Revert by hand what this finds: git log --grep "Spec: ${spec.id}"`;
    return { outcome: 'failed', reason };
  }
  const subject = await repository.git.line([
    'show',
    '--no-patch',
    '--no-show-signature',
    '--format=%s',
    commit,
  ]);
  const message = `Revert "${subject}"\n\nThis reverts commit ${commit}.\n\nSpec: ${spec.id}`;
  const result =
    (await completedLanding(repository, evidence)) ??
    (await landChange<never>({
      ...{ repository, stateDir, evidence, branch: base.branch, from: commit, to: `${commit}^` },
      describe: () => ({ how: 'undone', message }),
    }));
  if (result.outcome !== 'landed') return result;
  const at = new Date().toISOString();
  await recordEnding(stateDir, evidence, { how: 'undone', commit, revert: result.commit, at });
  return { outcome: 'undone', evidence };
}
