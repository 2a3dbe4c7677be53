import { type Evidence, evidenceDir, readEvidence } from '@citadel/spec-store';
import { JobError, stopOrFailure } from '../error';
import { commitAt, openRepository } from '../git/repository';
import { inTurn } from '../in-turn';
import { type Host, withDefaults } from '../order/host';
import type { JobOrder } from '../order/order';
import { EvidenceRecord } from '../record/evidence-record';
import { addCommits, type Obstacle, recover } from './add-commit';

/** What came of an undo. Only `undone` has changed the branch. */
export type UndoResult =
  | { outcome: 'undone' | 'already-undone'; evidence: Evidence }
  | { outcome: 'not-merged' }
  | { outcome: 'stopped' }
  | Obstacle;

/** The part of an order that an undo needs. The job's own folder is gone by then. */
export type UndoOrder = Pick<JobOrder, 'projectDir' | 'stateDir' | 'spec'>;

/** Reverts a spec's merge with a new commit. Never throws. After a crash, call it again. */
export function undoMerge(order: UndoOrder, givenHost: Host = {}): Promise<UndoResult> {
  const host = withDefaults(givenHost, order);
  return inTurn(evidenceDir(order.stateDir, order.spec.id), () => undo(order, host)).catch(
    (error: unknown) => stopOrFailure(error, host),
  );
}

async function undo(
  { projectDir, stateDir, spec }: UndoOrder,
  host: Required<Host>,
): Promise<UndoResult> {
  const evidence = await readEvidence(stateDir, spec.id);
  const { ending, base } = evidence ?? {};
  if (!evidence || !ending || !base || ending.how === 'discarded') return { outcome: 'not-merged' };
  if (ending.how === 'undone') return { outcome: 'already-undone', evidence };
  const { commit } = ending;
  if (!commit) {
    const reason = `The change reached ${base.branch} by another road, so Citadel has no commit to revert.`;
    throw new JobError('nothing-to-revert', reason);
  }
  const repository = await openRepository(projectDir);
  if (!(await commitAt(repository, commit))) {
    const reason = `Commit ${commit.slice(0, 7)} is gone, since the history was rewritten. Revert by hand what this finds: git log --grep "Spec: ${spec.id}"`;
    throw new JobError('nothing-to-revert', reason);
  }

  const subject = await repository.git.line([
    'show',
    '--no-patch',
    '--no-show-signature',
    '--format=%s',
    commit,
  ]);
  const message = `Revert "${subject}"\n\nThis reverts commit ${commit}.\n\nSpec: ${spec.id}`;
  const record = new EvidenceRecord(stateDir, evidence, host.redact);
  const revert = {
    record,
    from: commit,
    to: `${commit}^`,
    describe: () => ({ how: 'undone', message }) as const,
    begun: evidence.landing,
  };
  let added = await recover(repository, record);
  if (!added) {
    const series = { branch: base.branch, changes: [revert] };
    const result = await addCommits(repository, series, host.signal);
    if (result.outcome === 'refused') return result.obstacle;
    [added] = result.added;
  }
  await record.end({ how: 'undone', commit, revert: added?.commit, at: new Date().toISOString() });
  return { outcome: 'undone', evidence: record.redacted };
}
