import { execFileSync } from 'node:child_process';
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
import { createRunner, type ToolReply } from '@citadel/worker-runner';
import {
  inspectRepository,
  type JobEvent,
  type JobHost,
  type JobOrder,
  mergeJob,
  runJob,
} from '../src';
import './git/isolate';

const SPEC: Spec = {
  id: 'abc12345',
  title: 'Answer with two',
  problem: 'The answer is wrong.',
  approach: 'Change it.',
  acceptance: ['The answer is 2', 'Nothing else changes'],
  files: ['answer'],
  complexity: 'low',
  proof: 'review',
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
  const host = {
    runner,
    signal: stop.signal,
    emit: (event) => events.push(event),
    redact: (text) => text.replaceAll('hunter2', '[secret]'),
  } satisfies JobHost;
  const steps = () => events.flatMap((event) => (event.type === 'step' ? event.text : []));
  return { order, host, model, events, steps, stop, copy: join(order.dir, 'repo') };
}

/** Files to write, or what to do in the work copy. `finish` is called once more at the end. */
export type Work =
  Files | ((cwd: string, finish: (claim?: object) => Promise<ToolReply>) => unknown);

/** Runs a job with `work` in the place of the developer. The reviewer submits `review`, or nothing. */
export async function runWith(order: JobOrder, host: JobHost, work: Work, review?: object) {
  const prompts: string[] = [];
  const replies: string[] = [];
  async function* run(prompt, { cwd, hostTools }, options) {
    const tool = hostTools.find(({ name }) => name === 'finish_spec');
    if (tool) {
      prompts.push(prompt);
      yield { type: 'text', text: 'On it.' };
      await options.beforeWrite();
      const finish = async (claim = {}) => {
        const reply = await tool.handler(
          { outcome: 'done', summary: '', ...claim },
          options.signal,
        );
        replies.push(reply.text);
        return reply;
      };
      if (typeof work === 'function') await work(cwd, finish);
      else writeFiles(cwd, work);
      if ((await finish()).text.startsWith('Not accepted yet')) await finish();
    } else if (review) {
      await hostTools.find(({ name }) => name === 'submit_review').handler(review, options.signal);
    }
    yield END;
  }
  const nothing = async () => undefined;
  const thread = () => ({
    run: (...args) => {
      const events = run(...args);
      return Object.assign(Promise.resolve(END), { [Symbol.asyncIterator]: () => events });
    },
    reset: nothing,
    close: nothing,
  });
  const result = await runJob(order, { ...host, runner: { ...host.runner, thread } });
  const { evidence } = result;
  const paths = evidence.changes?.files.map(({ path }) => path);
  return { ...result, paths, prompts, replies, commit: evidence.commit as string };
}

const END = { type: 'end', outcome: 'answered', text: '', costUsd: 0, durationMs: 0 };

/** A new job in git, run to its end by `runWith`. */
export async function finishedJob(projectDir: string, work: Work, changes?: Changes) {
  const fixture = await setUp(projectDir, changes);
  return { ...fixture, ...(await runWith(fixture.order, fixture.host, work)) };
}

type Finished = Pick<Awaited<ReturnType<typeof finishedJob>>, 'order' | 'commit' | 'host'>;

export const merge = ({ order, commit, host }: Finished, anyway = false) =>
  mergeJob(order, { commit, anyway }, host);

export const sh = (cwd: string, script: string) =>
  execFileSync('sh', ['-ec', script], { cwd, encoding: 'utf8', stdio: 'pipe' });
