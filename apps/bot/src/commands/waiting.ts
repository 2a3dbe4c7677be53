import type { WaitingCard } from '@citadel/bot-status';
import { some, visible } from '@citadel/plain-text';
import { hasResult } from '@citadel/spec-store';
import { changedFiles } from '../cards/config-card';
import type { Project } from '../projects/project';
import { whyHeld } from '../runs/hold';
import type { Uses } from './request';

const iso = (at: number) => new Date(at).toISOString();

/** What waits for the owner besides specs: the one list behind `/status` and the dashboard. */
export function waitingCards(
  { asks, jobs, runs }: Uses<'asks' | 'jobs' | 'runs'>,
  project: Project,
): WaitingCard[] {
  const labelOf = (id = '') => project.registry.worker(id)?.label ?? id;
  const questions = asks
    .open(project.dir)
    // The standing of a parked job has its question.
    .filter(({ about }) => !about.job || !hasResult(jobs.store.get(project.dir, about.job)))
    .map(({ id, about, text, since }): WaitingCard => ({
      kind: 'ask',
      id,
      title: `${labelOf(about.worker)} asks you something`,
      text: text.text,
      worker: about.worker,
      specId: about.job,
      since: iso(since),
    }));
  const held = runs.store.list(project.dir, 'held').map((run): WaitingCard => ({
    kind: 'run',
    id: run.id,
    title: `${run.routine ? `The routine ${run.routine.id}` : labelOf(run.worker)} ${whyHeld(run)}`,
    text: run.input?.text ?? '',
    worker: run.worker,
    since: iso(run.sentAt),
  }));
  const change = project.gate.held;
  const config: WaitingCard | undefined = change && {
    kind: 'config',
    id: change.digest,
    title: 'A configuration change to confirm',
    text: visible(some(changedFiles(change), 5)),
  };
  return [...questions, ...(config ? [config] : []), ...held.reverse()];
}
