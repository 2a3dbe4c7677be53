import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import {
  captureJob,
  discardJob,
  inspectRepository,
  runJob,
  type JobHost,
  type JobOrder,
} from '@citadel/job';
import type { CheckPlan, Evidence, Spec } from '@citadel/spec-store';
import type { RunFailure } from '@citadel/worker-runner';
import { resultCard } from '../cards/result-card';
import { startText, type Start } from '../cards/start-text';
import { Refusal } from '../refusal';
import { ownerPrompt } from '../runs/prompt';
import type { Activity } from '../workers/activity';
import { Journal } from '../workers/journal';
import { SEND_FILE } from '../workers/send-file';
import { workerSettings } from '../workers/settings';
import { hosted } from './host';
import { runIdOf } from './store';
import type { Task } from './task';

/** Runs a job, from its first step or from where it stands, and shows its result. */
export async function work(task: Task): Promise<void> {
  const { services, project, job, stop } = task;
  const { site, start } = await siteFor(task);
  const spec = await task.claim();
  const order = orderFor(task, spec, site);
  task.save({ order, startedAt: Date.now() });

  const announce = (plan: CheckPlan, activity: Activity) =>
    activity.say({ text: startText(order, plan, start), silent: true });
  async function attempt(host: JobHost, activity: Activity) {
    const followUp = job.input && (await ownerPrompt(activity, job.input, stop.signal));
    activity.journal.write({ role: 'ceo', text: followUp?.words ?? `Run: ${spec.title}` });
    return runJob({ ...order, followUp: followUp?.text, catchUp: job.catchUp }, host);
  }
  const run = () => hosted(task, order, attempt, announce);
  const { evidence, failure } = await (order.base
    ? run()
    : project.whileWritable(run, services.projects));
  if (task.closing.aborted && evidence.outcome === 'stopped') return;
  await present(task, order, evidence, failure);
}

/** After a shutdown or a crash: keeps the work, and leaves it to the owner to resume it. */
export async function salvage(task: Task): Promise<void> {
  const { services, project, job } = task;
  const { order, atWork, startedAt, reading } = job;
  if (atWork) {
    const ids = { runId: runIdOf(job), specId: job.specId };
    new Journal(services, project, project.worker(atWork), ids).interrupted();
  }
  const evidence =
    order && startedAt
      ? await captureJob(order, services.secrets, { startedAt, reading })
      : undefined;
  // With nothing on record since its start, this attempt had not begun.
  if (!order || !evidence || Date.parse(evidence.updatedAt) < (startedAt ?? 0)) {
    task.save({ state: 'queued' });
    return;
  }
  const cutShort = evidence.outcome === 'stopped' || evidence.outcome === 'interrupted';
  const interrupted = { outcome: 'interrupted', reason: 'The job was interrupted.' } as const;
  await present(task, order, cutShort ? { ...evidence, ...interrupted } : evidence);
}

async function present(task: Task, order: JobOrder, evidence: Evidence, failure?: RunFailure) {
  const { services, project, job } = task;
  const passed = evidence.outcome === 'passed';
  const isDone = passed && !order.base;
  if (!passed) await task.release('approved', evidence.reason ?? evidence.outcome);
  if (isDone)
    await task.release('done', evidence.checks.length ? undefined : 'Nothing was checked.');

  const card = resultCard(services, project, order.spec, evidence, failure);
  // A request that the developer may not have seen goes to it again on Resume.
  const served = evidence.outcome !== 'interrupted' && !failure;
  const input = served ? undefined : job.input;
  const rest = { atWork: undefined, reading: undefined, catchUp: undefined, input };
  await task.conclude(isDone ? 'over' : { ...rest, state: passed ? 'passed' : 'kept' }, card);
  if (isDone) await discardJob(order);
}

type Site = Pick<JobOrder, 'dir' | 'base'>;

async function siteFor({ services, project, job }: Task): Promise<{ site: Site; start: Start }> {
  if (job.order) return { site: { dir: job.order.dir, base: job.order.base }, start: 'again' };
  const repository = await inspectRepository(project.dir);
  if (repository.kind === 'refused') throw new Refusal(repository.reason);
  const name = `${job.specId.replaceAll(/\W/g, '_').slice(0, 40)}-${randomBytes(3).toString('hex')}`;
  const dir = join(services.home.work, name);
  if (repository.kind === 'not-git') return { site: { dir }, start: 'clean' };
  return {
    site: { dir, base: repository.base },
    start: repository.uncommitted ? 'without-edits' : 'clean',
  };
}

function orderFor({ services, project, job }: Task, spec: Spec, site: Site): JobOrder {
  const { checks, setup, checkTimeoutMinutes } = project.settings;
  const worker = (id: string, hostTools = [SEND_FILE]) => ({
    id,
    settings: workerSettings(services, project, project.worker(id), {
      hostTools,
      inWorkCopy: !!site.base,
    }),
  });
  return {
    ...site,
    projectDir: project.dir,
    stateDir: project.stateDir,
    cacheDir: join(services.home.cache, project.slug),
    spec,
    note: job.note,
    developer: worker('developer'),
    reviewer: worker('reviewer', []),
    checks: checks && [...checks],
    setup: setup && [...setup],
    checkTimeoutMs: checkTimeoutMinutes * 60_000,
  };
}
