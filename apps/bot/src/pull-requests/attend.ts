import { isDeepStrictEqual } from 'node:util';
import type { Forge, OtherRemote } from '@citadel/forge';
import { oneLine, some, visible } from '@citadel/plain-text';
import { fileNames } from '../cards/file-names';
import { commentsCard } from '../cards/pull-cards';
import { requeued } from '../job-queue/store';
import type { Message } from '../outbox/message';
import { isExpected, Refusal } from '../refusal';
import { nextFor, takeIn, type News, type Next, type Sighting } from './decide';
import { arrive, merge, release } from './ending';
import { look } from './look';
import { push, revert } from './publish';
import { redescribe } from './redescribe';
import { mend, reportCi } from './red-ci';
import { tellOfTrouble } from './trouble';
import type { Visit } from './visit';

/** Looks at a job's pull request, tells what is new, and takes the next step. Says if there was one. */
export async function attend(visit: Visit): Promise<boolean> {
  // The owner may give or take back a word at any time. This is the one that the visit acts on.
  let { wish } = visit.job;
  const openWish = () => (isDeepStrictEqual(wish, visit.job.wish) ? wish : undefined);
  try {
    const forge = await visit.forge();
    const { job } = visit;
    const seen =
      job.pull?.state === 'open' ? await look(forge, job, job.pull, visit.signal) : undefined;
    if (!(await visit.refresh())) return false;
    // What git said of the job's commits no longer holds if it has worked since.
    if (visit.job.state !== job.state || visit.job.startedAt !== job.startedAt) return true;
    if (seen?.state === 'open') {
      const { pull, news } = takeIn(visit.pull, seen, visit.facts);
      const tell = () => news.forEach((one) => visit.post(messageOfNews(visit, one)));
      if (JSON.stringify(pull) !== JSON.stringify(visit.pull)) await visit.commit({ pull }, tell);
      await redescribe(visit, forge);
    }
    const jobs = visit.parts.jobs.store.list(job.project);
    const merging = jobs.filter((one) => one.wish?.does === 'merge').map(({ specId }) => specId);
    wish = visit.job.wish;
    const next = nextFor({ ...visit.job, facts: visit.facts, seen, merging });
    await act(visit, forge, next, seen);
    if (next.does === 'push') await redescribe(visit, forge);
    const open = openWish();
    if (open?.does === 'merge' && !open.isWaiting)
      await visit.commit({ wish: { ...open, isWaiting: true } });
    const { pull } = visit.job;
    if (pull?.trouble) await visit.commit({ pull: { ...pull, trouble: undefined } });
    return next.does !== 'nothing' && next.does !== 'stop-job';
  } catch (error) {
    if (visit.signal.aborted) return false;
    if (!isExpected(error)) visit.parts.log.error(error);
    await tellOfTrouble(visit, error, openWish());
    return false;
  }
}

async function act(
  visit: Visit,
  forge: Forge | OtherRemote,
  next: Next,
  seen?: Sighting,
): Promise<unknown> {
  switch (next.does) {
    case 'nothing':
      return undefined;
    case 'stop-job':
      return visit.parts.jobs.stop(visit.project, visit.job.specId);
    case 'push':
      return push(visit, forge, next);
    case 'revert':
      return revert(visit, forge);
    case 'move':
      return moveOver(visit);
    case 'mend':
      return mend(visit, forge, next.checks);
    case 'report-ci':
      return reportCi(visit, next);
    case 'merge':
      return merge(visit, forge);
    case 'arrive':
      return arrive(visit, forge, seen);
    case 'release':
      return release(visit);
    case 'refuse':
      throw new Refusal(next.why);
  }
}

/** Has a result checked on the base branch as the merge beneath it has left that. */
async function moveOver(visit: Visit): Promise<void> {
  const { parts, project, job } = visit;
  const wish = job.wish?.does === 'push' ? ({ does: 'push' } as const) : job.wish;
  await visit.commit({ wish }, () => parts.jobs.store.move({ ...requeued(job), move: 'ordered' }));
  parts.jobs.wake(project);
}

function messageOfNews(visit: Visit, news: News): Message {
  switch (news.kind) {
    case 'comments': {
      const { redact } = visit.parts.secrets;
      const comments = news.comments.map((one) => ({ ...one, body: redact(one.body) }));
      return commentsCard(visit.project, visit.facts, comments);
    }
    case 'others': {
      const subjects = news.commits.map(({ subject }) => `“${oneLine(visible(subject), 60)}”`);
      const kept = 'That is kept, and checked with the next work on it.';
      return visit.card('👥 Somebody else pushed', some(subjects, 4), kept);
    }
    case 'conflict':
      return visit.card('⚠️ Conflicts with its base', `In ${fileNames(news.files)}.`);
    case 'ci-passed':
      return visit.card('🟢 CI passed');
  }
}
