import type { Spec } from '@citadel/spec-store';
import { showButton } from '../cards/step-buttons';
import { isAsShown } from '../decisions/approve';
import { button, type Button } from '../outbox/message';
import type { Project } from '../projects/project';
import { Refusal } from '../refusal';
import type { Request } from './request';

export interface Found {
  project: Project;
  spec: Spec;
}

/** The spec that the owner means is not there. The button leads to what is. */
export class NotFound extends Refusal {
  constructor(
    message: string,
    readonly button: Button,
  ) {
    super(message);
  }
}

/** A typed id is looked for in the other projects too. A button acts only on its own. */
export async function findSpec({ project, messageId }: Request, id: string): Promise<Found> {
  const others = messageId === undefined ? [] : project.served.filter((one) => one !== project);
  const spec = await project.findSpec(id);
  if (spec) return { project, spec };
  for (const other of others) {
    const elsewhere = await other.findSpec(id).catch(() => undefined);
    if (elsewhere) return { project: other, spec: elsewhere };
  }
  const list = button(project, 'Specs', { kind: 'specs' });
  throw new NotFound(`${project.name} has no spec "${id.slice(0, 80)}".`, list);
}

/** As `findSpec`, but only with the text that the owner saw. */
export async function findAsSeen(request: Request, id: string, seen?: string): Promise<Found> {
  const { project, spec } = await findSpec(request, id);
  const isTyped = request.messageId !== undefined;
  const shown = seen ?? (isTyped ? request.lastShown(project, spec.id) : undefined);
  if (isAsShown(spec, shown)) return { project, spec };
  throw new NotFound(
    `${spec.id} was revised since you saw it, so nothing was changed. Read it first.`,
    showButton(project, spec.id),
  );
}
