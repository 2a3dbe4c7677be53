import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Spec } from '@citadel/spec-store';
import {
  type Files,
  onCleanUp,
  scratchDir,
  startScriptedModel,
  writeFiles,
} from '@citadel/test-kit';
import { createRunner } from '@citadel/worker-runner';
import { inspectRepository, type JobEvent, type JobHost, type JobOrder } from '../src';
import { verdictOn } from '../src/attempt/finish';
import { gitSite } from '../src/attempt/git-site';
import { openJob, save } from '../src/attempt/job';
import './git/isolate';

const SPEC: Spec = {
  id: 'abc12345',
  title: 'Answer with two',
  problem: 'The answer is wrong.',
  approach: 'Change it.',
  acceptance: ['The answer is 2', 'Nothing else changes'],
  files: ['answer'],
  complexity: 'low',
  status: 'executing',
  revision: 1,
  createdAt: '2026-04-05T10:05:00Z',
  updatedAt: '2026-04-05T10:05:00Z',
};

export type Changes = Partial<Omit<JobOrder, 'spec'>> & { spec?: Partial<Spec> };

export const read = (...path: string[]) => readFileSync(join(...path), 'utf8');

/** An order for the project, and a host with the real runner on a scripted model. */
export async function setUp(projectDir: string, changes: Changes = {}) {
  const home = scratchDir();
  const model = await startScriptedModel();
  const runner = createRunner({ env: model.env(scratchDir()) });
  onCleanUp(() => runner.close());
  const inspection = await inspectRepository(projectDir);
  const order: JobOrder = {
    projectDir,
    dir: join(home, 'work dir', 'job-1'),
    cacheDir: join(home, 'cache'),
    stateDir: join(home, 'state'),
    base: inspection.kind === 'ready' ? inspection.base : undefined,
    developer: { id: 'developer', settings: { cwd: projectDir, access: 'write', tools: 'all' } },
    reviewer: {
      id: 'reviewer',
      settings: { cwd: projectDir, access: 'read-only', tools: ['Read'] },
    },
    checks: [],
    checkTimeoutMs: 60_000,
    ...changes,
    spec: { ...SPEC, ...changes.spec },
  };
  const events: JobEvent[] = [];
  const stop = new AbortController();
  const host: JobHost = {
    runner,
    signal: stop.signal,
    emit: (event) => events.push(event),
    options: {},
    allowance: async () => undefined,
    redact: (text) => text.replaceAll('hunter2', '[secret]'),
  };
  const steps = () => events.flatMap((event) => (event.type === 'step' ? event.text : []));
  return { order, host, model, events, steps, stop, copy: join(order.dir, 'repo') };
}

/** Takes a job in git through its steps, with `work` in the place of the developer. */
export async function finishedJob(
  projectDir: string,
  work: Files | ((cwd: string) => unknown),
  changes?: Changes,
) {
  const fixture = await setUp(projectDir, changes);
  const job = await openJob(fixture.order, fixture.host);
  const site = await gitSite(job);
  await site.prepare();
  if (typeof work === 'function') await work(site.cwd);
  else writeFiles(site.cwd, work);
  await site.capture();
  job.evidence.checks = await site.check(fixture.host.signal);
  Object.assign(job.evidence, verdictOn(job));
  await save(job);
  const { evidence } = job;
  const paths = evidence.changes?.files.map(({ path }) => path);
  return { ...fixture, evidence, paths, commit: evidence.commit as string };
}
