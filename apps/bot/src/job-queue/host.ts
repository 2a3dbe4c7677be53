import type { JobEvent, JobHost, JobOrder } from '@citadel/job';
import type { CheckPlan } from '@citadel/spec-store';
import type { Pauses, Share } from '@citadel/worker-runner';
import { hindranceText } from '../cards/checks';
import { Dispatcher } from '../runners/dispatcher';
import { markdown } from '../text/markdown';
import { reasonOf } from '../workers/accounts/wording';
import type { Activity } from '../workers/activity';
import { noteTool, notesOf } from '../workers/proposals';
import { SEND_FILE } from '../workers/send-file';
import { Asking, type Lend } from './asking';
import { runIdOf } from './store';
import type { Task } from './task';

/** Runs `work` with a host that shows the job in the chat and the logs, and asks the owner for it. */
export async function hosted<T>(
  task: Task,
  order: JobOrder,
  work: (host: JobHost, activity: Activity) => Promise<T>,
  onPlan?: (plan: CheckPlan, activity: Activity) => void,
): Promise<T> {
  const { parts, project, job, stop } = task;
  const activity = parts.workers.begin({
    project,
    worker: project.worker(order.developer.id),
    place: job.place,
    runId: runIdOf(job),
    specId: job.specId,
    stop: { kind: 'stop', target: job.specId },
    silent: task.isInPlan,
    onPause(pause) {
      // What a shutdown cuts off was still paused.
      if (stop.signal.aborted) return;
      task.save({
        pause: pause && {
          stage: 'paused',
          reason: parts.secrets.redact(reasonOf(pause)),
          until: new Date(pause.until).toISOString(),
        },
      });
    },
  });

  function emit(event: JobEvent): void {
    if (event.type === 'step') return activity.step(event.text);
    if (event.type === 'plan') return onPlan?.(event, activity);
    if (event.type === 'heard') return task.messages.heard(event.id);
    if (event.type === 'answer') return activity.say({ text: markdown(event.text) });
    if (event.type === 'hindrance') {
      return activity.say({
        text: hindranceText(job.specId, event.command, event.cause),
        silent: task.isInPlan,
      });
    }
    if (event.event.type === 'start') {
      // By now the job has caught up. Doing so again after a crash would reopen accepted work.
      task.save({ atWork: event.worker, catchUp: undefined });
    }
    activity.record(event.event, project.worker(event.worker));
    if (event.event.type === 'end') task.save({ atWork: undefined, reading: undefined });
  }

  function onCost(costUsd: number, shares: Share[]): void {
    activity.options.onCost?.(costUsd, shares);
    const role = job.atWork === order.reviewer.id ? 'reviewer' : 'developer';
    task.save({ reading: { costUsd, role, shares, at: Date.now() } });
  }

  const waiting = { signal: stop.signal, onWait: (text: string) => activity.step(text) };
  const lendPlace: Lend = (wait) => parts.places.lendJobPlace(task, wait, waiting);
  // A merge has no slot, and cannot be parked.
  const asking = job.state === 'running' ? new Asking(task, activity, lendPlace) : undefined;
  const { onPermission, onQuestion } = asking ?? activity.options;
  const askForCommand = asking?.onCommandPermission ?? onPermission;
  const pauses = activity.options.pauses && lendingDuring(activity.options.pauses, lendPlace);
  try {
    const host: JobHost = {
      runner: parts.runner,
      signal: stop.signal,
      redact: parts.secrets.redact,
      emit,
      dispatch: new Dispatcher(parts, task, activity).dispatch,
      messages: task.messages.reader(activity, stop.signal),
      allowance: () => activity.allowance(stop, asking?.getsMore),
      options: { ...activity.options, onCost, onPermission, onQuestion, pauses },
      onCommandPermission:
        askForCommand &&
        ((request, signal) => parts.places.lendCheckPlace(task, askForCommand(request, signal))),
      tools: (role, settings) =>
        role === 'developer'
          ? [
              { ...SEND_FILE, handler: (input) => activity.sendFile(input, settings) },
              noteTool(activity.propose),
            ]
          : [],
      notes: () => notesOf(project),
      onError: (error) => parts.log.error(error),
    };
    await parts.places.jobTurn(task, waiting);
    return await work(host, activity);
  } finally {
    activity.close();
  }
}

function lendingDuring(pauses: Pauses, lend: Lend): Pauses {
  return {
    holds: (settings) => pauses.holds(settings),
    report: (settings, failure) => pauses.report(settings, failure),
    fallbackFor: (settings) => pauses.fallbackFor?.(settings),
    wait: (settings, signal) => lend(pauses.wait(settings, signal)),
  };
}
