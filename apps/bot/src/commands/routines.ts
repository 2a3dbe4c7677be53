import { oneLine } from '@citadel/plain-text';
import { heading } from '../cards/heading';
import { routineText } from '../cards/proposal-cards';
import { chooseForRoutine } from '../decisions/run';
import type { JobQueue } from '../job-queue/queue';
import { button, MOST_BUTTONS, type Button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { isKept } from '../projects/proposal';
import type { RoutineStatus } from '../routines/publish';
import type { Routines } from '../routines/routines';
import { code, lines, paragraphs, type Rich } from '../text/rich';
import { timeIn } from '../text/time';
import { errorReply } from './errors';
import { refusal, type Handler, type Reply, type Request, type Uses } from './request';
import { runAll } from './run';

const PROMPT_SHOWN = 200;

export const routines: Handler<'routines', 'routines'> = (_, { project, id }, parts) =>
  routineList(parts.routines, project, `${id}:list`);

export const routineStep: Handler<'routine', 'jobs' | 'routines'> = async (
  { step, routine, slot },
  request,
  parts,
) => {
  const { project } = request;
  const { routines } = parts;
  const withList = (...replies: Reply[]) => [routineList(routines, project, slot), ...replies];
  if (step !== 'run') {
    routines.setPaused(project, routine.id, step === 'pause');
    return withList();
  }
  if (!isKept(project, { routine }))
    return withList(
      refusal(`${routine.id} has changed or gone since that list, so it was not run.`),
    );
  if (routines.isAtWork(project, routine.id)) return refusal(`${routine.id} is already running.`);
  routines.runNow(project, routine, request);
  return withList(...('run' in routine ? await runUntried(parts.jobs, request) : []));
};

async function runUntried(jobs: JobQueue, request: Pick<Request, 'project' | 'place' | 'sentAt'>) {
  const { project } = request;
  const approved = (await project.specs.list()).filter(({ status }) => status === 'approved');
  const chosen = chooseForRoutine(await jobs.factsOfEach(project, approved));
  return runAll(
    jobs,
    request,
    chosen.map(({ spec }) => spec),
  );
}

/** Starts the approved specs at a routine's time. With no spec to start, the owner hears nothing. */
export async function runAllByClock(
  parts: Uses<'jobs' | 'log' | 'outbox'>,
  project: Project,
  id: string,
): Promise<Message[]> {
  const request = { project, place: parts.outbox.ownerPlace, sentAt: Date.now() };
  const replies = await runUntried(parts.jobs, request).catch((error: unknown) => [
    errorReply(parts.log, error),
  ]);
  return replies
    .filter(({ idle }) => !idle)
    .map((reply) => ({
      about: { project: project.dir },
      ...reply,
      text: lines(heading(project, '⏰ Routine', code(id)), reply.text),
    }));
}

export function routineList(routines: Routines, project: Project, slot: string): Reply {
  const all = routines.list(project);
  const rows = all.map((status) => buttonsOf(project, status, slot));
  return {
    slot,
    text: paragraphs(
      heading(project, '⏰ Routines'),
      ...all.map((status) => entry(project, status)),
      all.length === 0 &&
        'There are none yet. To add one, tell a worker: "Look for flaky tests each Monday at 9".',
    ),
    buttons: rows.slice(0, Math.floor(MOST_BUTTONS / 3)),
  };
}

function entry(project: Project, status: RoutineStatus): Rich {
  const { routine, timezone, paused, lastAt, nextAt } = status;
  const short =
    'run' in routine ? routine : { ...routine, prompt: oneLine(routine.prompt, PROMPT_SHOWN) };
  return lines(
    routineText(project, short),
    paused && '⏸ Paused',
    nextAt !== undefined && `Next: ${timeIn(nextAt, timezone)}`,
    lastAt !== undefined && `Last: ${timeIn(lastAt, timezone)}`,
  );
}

function buttonsOf(project: Project, { routine, paused }: RoutineStatus, slot: string): Button[] {
  const step = paused ? 'resume' : 'pause';
  return [
    button(project, `Run ${routine.id}`, { kind: 'routine', step: 'run', routine, slot }),
    button(project, paused ? 'Resume' : 'Pause', { kind: 'routine', step, routine, slot }),
    button(project, 'Remove', { kind: 'remove', kept: { routine }, slot }, 'danger'),
  ];
}
