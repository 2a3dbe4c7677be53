import { projectIn, startParameter, type CardAddress } from '@citadel/bot-status';
import { configCard } from '../cards/config-card';
import type { Intent } from '../outbox/intent';
import { button } from '../outbox/message';
import type { Project } from '../projects/project';
import { Refusal } from '../refusal';
import { heldCardAgain } from '../runs/hold';
import { refusal, type Handler, type Uses } from './request';
import { waitingCards } from './waiting';

/** The project that a link from the dashboard leads to, if the parameter of `/start` is such a link's. */
export function linkedProject(
  parameter: string,
  projects: readonly Project[],
): Project | undefined {
  const key = projectIn(parameter);
  if (!key) return undefined;
  const project = projects.find(({ linkKey }) => linkKey === key);
  if (project) return project;
  throw new Refusal('That link is for a project that Citadel is not serving now. See /project');
}

/**
 * What a link asks for. Anyone can write one and have the owner open it, so it is never more than
 * a look at a card as that stands now.
 */
export async function linkedIntent(
  parts: Uses<'asks' | 'jobs' | 'runs'>,
  project: Project,
  parameter: string,
): Promise<Intent> {
  const isMeant = (card: CardAddress) => startParameter(project.linkKey, card) === parameter;
  const list = (['workers', 'routines', 'status'] as const).find((kind) => isMeant({ kind }));
  if (list) return { kind: list };
  const card = waitingCards(parts, project).find(isMeant);
  if (card) return { kind: 'show', card: { kind: card.kind, id: card.id } };
  const spec = (await project.specs.list()).find(({ id }) => isMeant({ kind: 'spec', id }));
  if (!spec) return { kind: 'show' };
  const isParked = parts.jobs.store.get(project.dir, spec.id)?.ask?.phase === 'parked';
  return { kind: isParked ? 'ask-again' : 'spec', id: spec.id };
}

/** Brings a card that waits for the owner to the end of the chat. */
export const show: Handler<'show', 'asks' | 'runs'> = (
  { card },
  { project, place },
  { asks, runs },
) => {
  if (card?.kind === 'ask' && asks.recall(card.id, place)) return undefined;
  const run = card?.kind === 'run' ? runs.store.get(card.id) : undefined;
  if (run?.state === 'held') return heldCardAgain(project, run);
  if (card?.kind === 'config' && project.gate.held) return configCard(project, project.gate.held);
  return refusal(
    `That is no longer waiting in ${project.name}, so nothing was changed.`,
    button(project, 'Status', { kind: 'status' }),
  );
};
