import { LIMITS } from '../limits';
import type { Project } from '../projects/project';
import type { Workers } from '../workers/workers';
import { holdRun, type HoldParts } from './hold';

type Parts = HoldParts & { workers: Workers; botId: string };

/** Queues again what a shutdown or a crash cut short. A run that could write never repeats unasked. */
export function recoverRuns(parts: Parts, project: Project): void {
  const { store, workers } = parts;
  moveToThisChat(parts, project);
  const cut = [...store.list(project.dir, 'running'), ...store.list(project.dir, 'answered')];
  for (const run of cut) {
    const worker = project.registry.worker(run.worker);
    workers.closeInterrupted({ project, place: run.place, runId: run.id }, worker);
    if (run.state === 'answered') continue;
    if (run.paused) {
      const goOn = run.paused === 'midway' ? 'interrupted' : run.goOn;
      store.save(run, { state: 'queued', paused: undefined, starts: 1, goOn });
      continue;
    }
    const writes = run.input && (run.writes === true || worker?.type === 'terminal');
    if (writes || run.starts >= LIMITS.starts) holdRun(parts, project, run, { why: 'interrupted' });
    else store.save(run, { state: 'queued' });
  }
}

/** What was asked in the terminal, or of another bot, is answered where the owner is now. */
function moveToThisChat({ botId, outbox, store }: Parts, project: Project): void {
  const here = { chat: botId, place: outbox.ownerPlace, messageId: undefined };
  for (const state of ['running', 'answered', 'queued'] as const) {
    for (const run of store.list(project.dir, state)) {
      if (run.chat !== undefined && run.chat !== botId) store.save(run, here);
    }
  }
}
