import { join } from 'node:path';
import { messageOf } from '@citadel/plain-text';
import type { RunEnd, RunEvent, ToolReply } from '@citadel/worker-runner';
import { type Claim, Finish, FINISH_SPEC, type Verdict, verdictOn } from './finish';
import { inTurn } from './in-turn';
import type { Job } from './job';
import type { JobHost } from './order';
import { placeWorker } from './place';
import { developerInstructions, developerPrompt } from './prompts';
import { type Assignment, equip, runWorker } from './run-worker';
import type { Site } from './site';

const HARMLESS = /^(mcp__citadel__.*|finish_spec|Read|Glob|Grep|TodoWrite)$/;

/** One attempt of the developer, up to a verdict on its work. */
export async function develop(job: Job<JobHost>, site: Site): Promise<Verdict> {
  const { order, progress, host } = job;
  const finish = new Finish(job, site);
  const thread = host.runner.thread(join(order.dir, 'developer-thread.json'));
  const turn = `${order.dir}:finish`;
  const writing = new Set<string>();
  const seen = { threadLost: false, lateWork: false };

  function watch(event: RunEvent, cancel: () => void): void {
    if (event.type === 'thread-lost' && progress.briefed) {
      // The new thread has never seen the spec.
      progress.briefed = false;
      seen.threadLost = true;
      cancel();
    }
    if (event.type === 'tool-use' && !HARMLESS.test(event.tool)) writing.add(event.id);
    if (['text', 'tool-use'].includes(event.type) && !seen.threadLost) progress.briefed = true;
    if (finish.verdict && 'id' in event && writing.has(event.id)) {
      seen.lateWork = true;
      cancel();
    }
  }

  function serve(input: unknown, signal: AbortSignal): Promise<ToolReply> {
    return inTurn(turn, () =>
      finish.answer(input as Claim, AbortSignal.any([host.signal, signal])),
    ).catch((error: unknown) => {
      const reason = `Citadel could not check the work: ${messageOf(error)}`;
      if (!signal.aborted && !host.signal.aborted) finish.verdict = { outcome: 'failed', reason };
      return { text: `${reason}\n\nEnd your turn.`, isError: true };
    });
  }

  const placed = placeWorker(order.developer.settings, order, site.cwd, site.repository);
  const assignment: Assignment = {
    worker: order.developer.id,
    thread,
    settings: equip(placed, developerInstructions(job, site.cwd), FINISH_SPEC),
    tool: { name: FINISH_SPEC.name, serve },
    delivered: () => finish.verdict !== undefined,
    watch,
  };
  let end: RunEnd;
  try {
    end = await runWorker(job, assignment, developerPrompt(job));
    if (seen.threadLost) {
      seen.threadLost = false;
      end = await runWorker(job, assignment, developerPrompt(job));
    }
    if (end.outcome === 'failed' && end.failure.code === 'context-too-long') {
      progress.briefed = false;
      await thread.reset();
    }
  } finally {
    await thread.close();
    await inTurn(turn, () => Promise.resolve());
  }

  if (progress.accepted) {
    await site.settle(seen.lateWork);
    return verdictOn(job);
  }
  if (finish.verdict) return finish.verdict;
  host.signal.throwIfAborted();
  if (end.outcome === 'failed')
    return { outcome: 'failed', reason: end.failure.message, failure: end.failure };
  if (end.outcome === 'max-turns')
    return { outcome: 'max-turns', reason: 'The developer reached its limit of turns.' };
  const checked = verdictOn(job);
  if (finish.sentBack && checked.outcome === 'checks-failed') return checked;
  const lastWords = end.text && ` Its last words: ${end.text}`;
  return {
    outcome: 'failed',
    reason: `The developer ended with no accepted finish_spec.${lastWords}`,
  };
}
