import {
  discardJob,
  mergeJobs,
  undoMerge,
  type JobOrder,
  type MergeRequest,
  type MergeResult,
} from '@citadel/job';
import { readEvidence, type Spec } from '@citadel/spec-store';
import { mergedCard, notMergedCard, obstacleText, undoneCard } from '../cards/delivery-cards';
import { mergedTogetherCard } from '../cards/merge-cards';
import { specName } from '../cards/spec-card';
import { runButton } from '../cards/step-buttons';
import { lines, rich } from '../text/rich';
import { hosted } from './host';
import { closesIssue } from './pull';
import type { Conclusion, Task } from './task';
import { arrive, closePull } from './upstream';

// Each of these is simply run again after a crash, and picks up where it was cut.

/** Merges one job or several, lowest first. The first task speaks for them all. */
export async function merge(first: Task, ...others: Task[]): Promise<void> {
  const { project, job } = first;
  if (job.pull?.state === 'merged') return arrive(first);
  const parts = [first, ...others].map((task) => {
    const { order, merge: request } = task.job;
    if (!order || !request) throw new Error('A job that never ran cannot be merged.');
    return { task, order, request };
  });
  for (const { stop } of others) stop.signal.addEventListener('abort', () => first.stop.abort());
  for (const { task } of parts) if ((await task.spec()).status !== 'done') await task.claim();

  const specs = await project.specs.list().catch(() => []);
  const ids = parts.map(({ order }) => order.spec.id);
  const jobs = parts.map(({ order, request }, at) => {
    const isLast = closesIssue({ spec: order.spec, specs }, ids.slice(0, at));
    return { ...request, order, closes: isLast ? order.spec.issue : undefined };
  });
  // A merge can bring in configuration that the developer wrote.
  const results = await project.whileWritable(() =>
    hosted(first, job.order as JobOrder, (host) => mergeJobs(jobs, host)),
  );
  if (first.closing.aborted && !results.every((result) => 'evidence' in result)) return;

  const tried = parts.map((part, at) => ({ ...part, result: results[at] as MergeResult }));
  const conclusions: Conclusion[] = [];
  for (const { task, order, request, result } of tried) {
    conclusions.push(await conclusionOf(task, order.spec, request, result));
  }
  if (!job.mergeWith) return first.concludeWith(conclusions);

  // One card tells of them all. Only a result that has to be mended keeps its own, for the buttons.
  const own = conclusions.map((one) => (one.change?.obstacle ? one : { ...one, report: [] }));
  const outcomes = tried.map(({ order, request, result }) => ({
    spec: order.spec,
    commit: request.commit,
    result,
  }));
  const card = mergedTogetherCard(project, outcomes, job.mergeWith.leftOut);
  const reports = own.map((one, at) => {
    const silent = [one.report].flat().map((message) => ({ ...message, silent: true }));
    return { ...one, report: at === own.length - 1 ? [...silent, card] : silent };
  });
  await first.concludeWith(reports);
}

/** Moves the spec as its merge went, and says how its task ends. */
async function conclusionOf(
  task: Task,
  spec: Spec,
  request: MergeRequest,
  result: MergeResult,
): Promise<Conclusion> {
  const { project } = task;
  if ('evidence' in result) {
    const anyway = result.evidence.ending?.how === 'merged-anyway';
    const reason = anyway ? 'Merged anyway, without passing checks.' : undefined;
    await task.release('done', reason, 'ceo');
    return { task, next: 'none', report: mergedCard(project, spec, result.evidence) };
  }
  const evidence = await readEvidence(project.stateDir, spec.id);
  const passed = evidence?.outcome === 'passed';
  if (!passed) await task.release('approved', evidence?.reason);
  const { outcome } = result;
  const obstacle = outcome === 'conflict' || outcome === 'checks-failed' ? outcome : undefined;
  return {
    task,
    next: passed ? 'passed' : 'kept',
    report: notMergedCard(project, { spec, evidence }, request, result),
    change: { merge: undefined, mergeWith: undefined, obstacle },
  };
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
  const revert = ending?.how === 'undone' ? ending.revert : undefined;
  const specs = await project.specs.list().catch(() => []);
  await task.conclude('none', undoneCard(project, { spec, specs }, revert));
}

export async function discard(task: Task): Promise<void> {
  const { project, job } = task;
  const { order } = job;
  if (!order) throw new Error('A job that never ran has nothing to discard.');
  const ofPull = await closePull(task);
  await discardJob(order);
  const spec = await task.release('approved', 'The work was discarded.');
  await task.conclude('none', {
    text: lines(
      rich`🗑 Discarded: ${specName(order.spec)}`,
      spec?.status === 'approved' && 'The spec is still approved.',
      ofPull,
      !order.base && 'This project is not in git, so the files stay as the job left them.',
    ),
    buttons: spec?.status === 'approved' ? [[runButton(project, spec, 'Run again')]] : [],
  });
}
