import { heading, workerName } from '../cards/heading';
import { specName, specTitle } from '../cards/spec-card';
import { count, duration } from '../text/units';
import type { QueuedJob } from '../job-queue/store';
import { button, type Button } from '../outbox/message';
import { bold, code, lines, paragraphs, rich, type Part, type Rich } from '../text/rich';
import { hasResult, resultsAmong } from './kept-work';
import type { Handler } from './request';
import { busyElsewhere, stopButton } from './stop';

const MOST_LINES = 12;
const JOB_STATES: Record<QueuedJob['state'], string> = {
  queued: 'queued',
  running: 'running',
  merging: 'being merged',
  undoing: 'being undone',
  discarding: 'being discarded',
  passed: 'waits for your merge',
  kept: 'did not finish; its work is kept',
};

export const status: Handler<'status'> = async (_, request) => {
  const { bot, project, place } = request;
  const specs = await project.specs.list();
  const nameOf = (id: string) => {
    const worker = project.registry.worker(id);
    return worker ? workerName(worker) : id;
  };
  const jobs = bot.jobs.store.list(project.dir);
  const jobLine = ({ specId, state, startedAt }: QueuedJob) => {
    const spec = specs.find(({ id }) => id === specId);
    const time = state === 'running' && startedAt && ` for ${duration(Date.now() - startedAt)}`;
    return rich`${spec ? specName(spec) : code(specId)}: ${JOB_STATES[state]}${time}`;
  };

  const running = bot.runs.running(project);
  const working = [
    ...running.map(({ run, startedAt }) => {
      const queued = bot.runs.store.countQueued(project.dir, run.worker);
      const more = queued ? `, with ${count(queued, 'message')} queued` : '';
      return `${nameOf(run.worker)}: running for ${duration(Date.now() - startedAt)}${more}`;
    }),
    ...jobs.filter((job) => !hasResult(job)).map(jobLine),
  ];
  const idle = specs.filter(({ id }) => !jobs.some(({ specId }) => specId === id));
  const drafts = specs.filter((spec) => spec.status === 'draft').length;
  const approved = idle.filter((spec) => spec.status === 'approved').length;
  const waiting = [
    ...bot.asks
      .open(project.dir)
      .map(({ about }) => `${nameOf(about.worker ?? '')} asks you something`),
    ...jobs.filter(hasResult).map(jobLine),
    drafts > 0 && `${count(drafts, 'draft')} to decide`,
    approved > 0 && `${count(approved, 'approved spec')} to run`,
    project.gate.held && 'A configuration change to confirm',
  ];
  const { undelivered } = bot.outbox;
  const trouble = [
    project.registry.error?.message,
    undelivered > 0 && `${count(undelivered, 'message')} could not be delivered. The log says why.`,
  ];

  const others = busyElsewhere(request);
  const results = resultsAmong(request, specs).map((spec) => [
    button(project, specTitle(spec, 40), { kind: 'spec', id: spec.id }),
  ]);
  const buttons: Button[] = [button(project, 'Specs', { kind: 'specs' })];
  if (working.length) buttons.push(stopButton(project));
  return {
    text: paragraphs(
      lines(
        heading(bot, project, 'Status'),
        `Active worker: ${workerName(bot.focus.worker(place, project))}`,
      ),
      section('Working', working) ?? 'Nothing is running.',
      section('Waiting for you', waiting),
      section('Trouble', trouble),
      others.length > 0 && `Also at work: ${others.map(({ name }) => name).join(', ')}`,
    ),
    buttons: [
      ...results,
      buttons,
      ...others.map((one) => [button(one, `Status of ${one.name}`, { kind: 'status' })]),
    ],
  };
};

function section(title: string, parts: Part[]): Rich | undefined {
  const items = parts.filter(Boolean);
  const more = items.length - MOST_LINES;
  if (!items.length) return undefined;
  return lines(bold(title), ...items.slice(0, MOST_LINES), more > 0 && `…and ${more} more`);
}
