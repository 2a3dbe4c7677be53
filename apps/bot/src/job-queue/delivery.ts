import { discardJob, mergeJob, undoMerge } from '@citadel/job';
import { some } from '@citadel/plain-text';
import { readEvidence } from '@citadel/spec-store';
import { mergedCard, notMergedCard, obstacleText } from '../cards/delivery-cards';
import { specName } from '../cards/spec-card';
import { runButton } from '../cards/step-buttons';
import { lines, rich } from '../text/rich';
import { hosted } from './host';
import type { Task } from './task';

// Each of these is simply run again after a crash, and picks up where it was cut.

export async function merge(task: Task): Promise<void> {
  const { project, job } = task;
  const { order, merge: request } = job;
  if (!order || !request) throw new Error('A job that never ran cannot be merged.');
  if ((await task.spec()).status !== 'done') await task.claim();

  // A merge can bring in configuration that the developer wrote.
  const result = await project.whileWritable(() =>
    hosted(task, order, (host) => mergeJob(order, request, host)),
  );
  if (result.outcome === 'merged' || result.outcome === 'already-merged') {
    const anyway = result.evidence.ending?.how === 'merged-anyway';
    const reason = anyway ? 'Merged anyway, without passing checks.' : undefined;
    await task.release('done', reason, 'ceo');
    return task.conclude('none', mergedCard(project, order.spec, result.evidence));
  }
  if (task.closing.aborted) return;
  const evidence = await readEvidence(project.stateDir, job.specId);
  const passed = evidence?.outcome === 'passed';
  if (!passed) await task.release('approved', evidence?.reason);
  const card = notMergedCard(project, { spec: order.spec, evidence }, request, result);
  const { outcome } = result;
  const obstacle = outcome === 'conflict' || outcome === 'checks-failed' ? outcome : undefined;
  await task.conclude(passed ? 'passed' : 'kept', card, { merge: undefined, obstacle });
}

export async function undo(task: Task): Promise<void> {
  const { parts, project, stop } = task;
  const spec = await task.spec();
  const order = { projectDir: project.dir, stateDir: project.stateDir, spec };
  const onError = (error: unknown) => parts.log.error(error);
  const host = { signal: stop.signal, redact: parts.secrets.redact, onError };
  const result = await project.whileWritable(() => undoMerge(order, host));
  if (result.outcome === 'stopped') {
    if (task.closing.aborted) return;
    return task.conclude('none', { text: rich`⏹ Stopped before ${specName(spec)} was undone.` });
  }
  if (result.outcome === 'not-merged') {
    const text = rich`Citadel did not merge ${specName(spec)}, so it has no commit to revert.`;
    return task.conclude('none', { text });
  }
  if (!('evidence' in result)) {
    const next = result.outcome === 'conflict' && 'Later commits build on it. Revert it by hand.';
    const text = lines(rich`⚠️ Not undone: ${specName(spec)}`, obstacleText(result), next);
    return task.conclude('none', { text });
  }
  if (spec.status === 'done') {
    const reason = 'The merge was undone.';
    await task.moveSpec('approved', { by: 'ceo', from: 'done', reason });
  }
  const { ending } = result.evidence;
  const reverted = ending?.how === 'undone' && ending.revert;
  const dependents = (await project.specs.list().catch(() => []))
    .filter(
      ({ after, status }) => after?.includes(spec.id) && ['done', 'executing'].includes(status),
    )
    .map(({ id }) => id);
  await task.conclude('none', {
    text: lines(
      rich`↩️ Undone: ${specName(spec)}`,
      `${reverted ? 'A new commit reverts it' : 'The branch no longer held it'}, and the spec is approved again.`,
      dependents.length > 0 && `⚠️ Built on it, and not undone: ${some(dependents, 8)}`,
    ),
    buttons: [[runButton(project, spec, 'Run again')]],
  });
}

export async function discard(task: Task): Promise<void> {
  const { project, job } = task;
  const { order } = job;
  if (!order) throw new Error('A job that never ran has nothing to discard.');
  await discardJob(order);
  const spec = await task.release('approved', 'The work was discarded.');
  await task.conclude('none', {
    text: lines(
      rich`🗑 Discarded: ${specName(order.spec)}`,
      spec?.status === 'approved' && 'The spec is still approved.',
      !order.base && 'This project is not in git, so the files stay as the job left them.',
    ),
    buttons: spec?.status === 'approved' ? [[runButton(project, spec, 'Run again')]] : [],
  });
}
