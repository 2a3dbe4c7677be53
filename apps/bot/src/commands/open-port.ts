import { standingOf } from '@citadel/spec-store';
import { portOpenedCard } from '../cards/port-cards';
import { addLocalPort } from '../projects/local-ports';
import type { Handler } from './request';

export const openPort: Handler<'open-port', 'jobs'> = async ({ port, id }, { project }, parts) => {
  addLocalPort(project, port);
  const spec = await project.findSpec(id);
  const facts = spec && (await parts.jobs.facts(project, spec));
  return portOpenedCard(
    project,
    port,
    facts && standingOf(facts).next.includes('run') ? spec : undefined,
  );
};
