import { oneLine, some } from '@citadel/plain-text';
import { AGENTS } from '@citadel/registry';
import { hasResult, standingOf, waitsForOwner, type SpecFacts } from '@citadel/spec-store';
import { heading, nameOfWorker, workerName } from '../cards/heading';
import { pullLink } from '../cards/pull-cards';
import { section } from '../cards/rows';
import { specName, specTitle } from '../cards/spec-card';
import { withCode } from '../cards/with-code';
import { describeDisk, lastDiskUse, totalOf } from '../home/disk';
import { button, type Button } from '../outbox/message';
import type { Project } from '../projects/project';
import { fullnessText, shareOf, ThreadFullness } from '../runs/fullness';
import { ownThread } from '../runs/own-thread';
import { threadOf } from '../runs/store';
import { code, lines, paragraphs, rich, type Part, type Rich } from '../text/rich';
import { count, duration } from '../text/units';
import { pauseText, windowText } from '../workers/accounts/wording';
import { resultsAmong } from './kept-work';
import type { Handler, Uses } from './request';
import { busyElsewhere, stopButton } from './stop';
import { waitingCards } from './waiting';

const MOST_LINES = 12;
/** Less disk than this is not worth a line. */
const MANY_BYTES = 500e6;
/** From this share of the model's context on, a thread gets a button to compact it. */
const FULL = 0.25;

export const status: Handler<
  'status',
  | 'accounts'
  | 'asks'
  | 'db'
  | 'focus'
  | 'jobs'
  | 'outbox'
  | 'places'
  | 'pulls'
  | 'runner'
  | 'runners'
  | 'runs'
  | 'secrets'
> = async (_, { project, place }, parts) => {
  parts.pulls.wake(project);
  const specs = await project.specs.list();
  const jobs = parts.jobs.store.list(project.dir);
  const hasJob = ({ id }: { id: string }) => jobs.some(({ specId }) => specId === id);
  const facts = await parts.jobs.factsOfEach(project, specs.filter(hasJob));
  const lineOf = ({ specId }: { specId: string }) => {
    const known = facts.find(({ spec }) => spec.id === specId);
    if (known && parts.places.holdsUp(project.dir, specId))
      return rich`${specName(known.spec)}: waiting for this machine`;
    return known ? jobLine(known) : rich`${code(specId)}: its spec is gone, and its work is kept`;
  };

  const running = parts.runs.running(project);
  const working = [
    ...running.map(({ run, startedAt }) => {
      const queued = parts.runs.store.countQueued(project.dir, threadOf(run));
      const more = queued ? `, with ${count(queued, 'message')} queued` : '';
      const state = run.paused ? 'paused' : `running for ${duration(Date.now() - startedAt)}`;
      const name = run.routine ? `⏰ ${run.routine.id}` : nameOfWorker(project, run.worker);
      return `${name}: ${state}${more}`;
    }),
    ...jobs.filter((job) => !hasResult(job)).map(lineOf),
  ];
  const cards = waitingCards(parts, project);
  const idle = specs.filter((spec) => !hasJob(spec) && waitsForOwner(standingOf({ spec, specs })));
  const drafts = idle.filter((spec) => spec.status === 'draft').length;
  const approved = idle.length - drafts;
  const held = cards.filter(({ kind }) => kind === 'run');
  const waiting = [
    ...cards.filter((card) => !held.includes(card)).map(({ title }) => title),
    ...jobs.filter(hasResult).map(lineOf),
    drafts > 0 && `${count(drafts, 'draft')} to decide`,
    approved > 0 && `${count(approved, 'approved spec')} to run`,
    ...held.map(
      ({ title, text }) => title + (text && `: ${oneLine(parts.secrets.redact(text), 60)}`),
    ),
  ];
  const disk = lastDiskUse(parts.db).get();
  const usage = [
    ...parts.accounts.pauses.map((pause) => `⏸ ${pauseText(project, pause)}`),
    ...AGENTS.flatMap((agent) =>
      parts.accounts.windowsOf(agent).map((window) => windowText(project, agent, window)),
    ),
    disk && totalOf(disk) >= MANY_BYTES && `Disk ${describeDisk(disk)}`,
  ];
  const { undelivered } = parts.outbox;
  const trouble = [
    project.registry.error?.message,
    undelivered > 0 && `${count(undelivered, 'message')} could not be delivered. The log says why.`,
  ];

  const threads = threadsOf(parts, project);
  const others = busyElsewhere(parts, project);
  const results = resultsAmong(parts.jobs, project, specs).map((spec) => [
    button(project, specTitle(spec, 40), { kind: 'spec', id: spec.id }),
  ]);
  const recalls = cards
    .slice(0, MOST_LINES)
    .map(({ kind, id, title }) => [
      button(project, oneLine(title, 40), { kind: 'show', card: { kind, id } }),
    ]);
  const buttons: Button[] = [button(project, 'Specs', { kind: 'specs' })];
  if (working.length) buttons.push(stopButton(project));
  return {
    text: paragraphs(
      lines(
        heading(project, 'Status'),
        `Active worker: ${workerName(parts.focus.worker(place, project))}`,
      ),
      section('Working', working, MOST_LINES) ?? 'Nothing is running.',
      section('Waiting for you', waiting, MOST_LINES),
      section(
        'Threads',
        threads.map(({ line }) => line),
        MOST_LINES,
      ),
      section('Runners', runnerLines(parts), MOST_LINES),
      section('Usage', usage, MOST_LINES),
      section('Trouble', trouble, MOST_LINES),
      others.length > 0 && `Also at work: ${others.map(({ name }) => name).join(', ')}`,
    ),
    buttons: [
      ...recalls,
      ...results,
      ...threads.map(({ compact }) => compact),
      buttons,
      ...others.map((one) => [button(one, `Status of ${one.name}`, { kind: 'status' })]),
    ],
  };
};

function runnerLines({ runners }: Uses<'runners'>): Part[] {
  if (!runners) return [];
  const { redisTrouble, usable, mismatches, doesWithout } = runners;
  return [
    redisTrouble ?? (usable.length === 0 && 'None is connected.'),
    doesWithout && 'Checks run here until a runner is back.',
    ...usable.map(({ name, busy, places }) => `${name}: ${busy} of ${places} busy`),
    ...mismatches,
  ];
}

function threadsOf({ db, runner }: Uses<'db' | 'runner'>, project: Project) {
  return project.registry.current.workers.flatMap((worker) => {
    const thread = ownThread(runner.thread(project.threadFile(worker.id)), worker);
    if (!thread) return [];
    const fullness = new ThreadFullness(db, project, worker).of(thread);
    const size = fullness ? fullnessText(fullness) : count(thread.messageCount, 'message');
    const compact = button(project, `Compact ${worker.label}`, {
      kind: 'compact',
      worker: worker.id,
    });
    const isFull = fullness && shareOf(fullness) >= FULL;
    return { line: `${workerName(worker)}: ${size}`, compact: isFull ? [compact] : [] };
  });
}

function jobLine(facts: SpecFacts): Rich {
  const { spec, job } = facts;
  const { stage, title, reason, needs, waitsFor, outdatedWork } = standingOf(facts);
  const line = (state: Part) =>
    lines(rich`${specName(spec)}: ${state}`, job?.pull && pullLink(job.pull));
  if (outdatedWork) return line('earlier work on it is kept');
  if (hasResult(job))
    return line(
      (needs === 'merge' || needs === 'answer') && reason
        ? rich`${title}. ${withCode(reason)}`
        : title,
    );
  const since = stage === 'running' && facts.job?.startedAt;
  const time = since ? ` for ${duration(Date.now() - Date.parse(since))}` : '';
  const until = waitsFor.length > 0 ? `, after ${some(waitsFor, 5)}` : '';
  return line(title.toLowerCase() + time + until);
}
