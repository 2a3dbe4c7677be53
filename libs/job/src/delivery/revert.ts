import { readEvidence } from '@citadel/spec-store';
import { JobError, stopOrFailure } from '../error';
import { combine, isAncestor } from '../git/commits';
import { jobBranch } from '../git/job-branch';
import { Remote } from '../git/remote';
import { openRepository, treeOf } from '../git/repository';
import { commitAsOwner } from '../git/signing';
import { type Host, withDefaults } from '../order/host';
import { EvidenceRecord } from '../record/evidence-record';
import type { PushResult } from './push';
import type { UndoOrder } from './undo';

/** The word to take back a merge on a remote. */
export interface RevertRequest {
  /** Names the new branch, as a job's folder does. After a crash, give the same one. */
  name: string;
  /** For the new commit, which is sent as given. */
  message: string;
}

/** Pushes a new branch that reverts a spec's merge on a remote. Never throws. */
export function pushRevert(
  order: UndoOrder,
  request: RevertRequest,
  given: Host = {},
): Promise<PushResult | { outcome: 'already-undone' }> {
  const host = withDefaults(given, order);
  return revert(order, request, host).catch((error: unknown) => stopOrFailure(error, host));
}

async function revert(
  { projectDir, stateDir, spec }: UndoOrder,
  { name, message }: RevertRequest,
  { signal, redact }: Required<Host>,
): Promise<PushResult | { outcome: 'already-undone' }> {
  const { ending, base } = (await readEvidence(stateDir, spec.id)) ?? {};
  if (!base || !ending || !('upstream' in ending) || !ending.upstream) return { outcome: 'stale' };
  const { commit, upstream } = ending;
  const repository = await openRepository(projectDir);
  const remote = new Remote(repository, upstream.remote, signal);
  const branch = jobBranch(name);
  const [tip, pushed] = await remote.fetch([base.branch, branch]);
  if (pushed) return { outcome: 'pushed', branch, head: pushed };
  if (!commit || !tip || !(await isAncestor(repository, commit, tip))) {
    const reason = `${upstream.remote}/${base.branch} has no commit of its own for this change. Revert it by hand.`;
    throw new JobError('nothing-to-revert', reason);
  }

  const change = { from: commit, to: upstream.before ?? `${commit}^`, onto: tip };
  const { tree, conflicts } = await combine(repository, change);
  if (conflicts.length > 0) return { outcome: 'conflict', files: conflicts };
  if (tree === (await treeOf(repository, tip))) return { outcome: 'already-undone' };
  const made = { tree, parents: [tip], message: redact(message) };
  const head = await commitAsOwner(repository, made, signal);
  await remote.push(branch, head, undefined);
  return { outcome: 'pushed', branch, head };
}

/** Records that the commit `revert` has taken back a spec's merge on a remote. It is safe to repeat. */
export async function recordRevert({ stateDir, spec }: UndoOrder, revert?: string): Promise<void> {
  const evidence = await readEvidence(stateDir, spec.id);
  const ending = evidence?.ending;
  if (!evidence || !ending || !('upstream' in ending) || !ending.commit) return;
  // Stored evidence is redacted already.
  const record = new EvidenceRecord(stateDir, evidence, (text) => text);
  await record.end({ how: 'undone', commit: ending.commit, revert, at: new Date().toISOString() });
}
