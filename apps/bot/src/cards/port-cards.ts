import type { CheckEvidence, Spec } from '@citadel/spec-store';
import { button, type Button, type Message } from '../outbox/message';
import { mayOffer } from '../projects/local-ports';
import type { Project } from '../projects/project';
import { code, lines, rich } from '../text/rich';
import { runButton } from './step-buttons';

const PORTS_OFFERED = 3;

/** A row with a button for each closed port on which a check of the spec `id` has failed. */
export function portButtons(project: Project, id: string, checks: CheckEvidence[]): Button[] {
  const tried = checks.flatMap(({ after }) =>
    after.result === 'passed' ? [] : (after.closedPorts ?? []),
  );
  return [...new Set(tried)]
    .filter((port) => mayOffer(project, port))
    .slice(0, PORTS_OFFERED)
    .map((port) => button(project, `Open port ${port}`, { kind: 'open-port', port, id }));
}

export function portOpenedCard(project: Project, port: number, toRetry?: Spec): Message {
  return {
    text: lines(
      rich`Port ${port} is now in ${code('localPorts')}, in ${code('config/project_roles.json')}.`,
      `From their next run on, the workers and checks of ${project.name} can use what listens there.`,
    ),
    buttons: toRetry && [[runButton(project, toRetry, 'Retry')]],
  };
}
