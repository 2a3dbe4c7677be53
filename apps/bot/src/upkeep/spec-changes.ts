import type { SpecChange } from '@citadel/spec-store';
import { specLine } from '../cards/spec-card';
import type { Log } from '../home/log';
import type { Secrets } from '../home/secrets';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import { join, lines } from '../text/rich';
import type { Notices } from './notices';

const BATCH_MS = 300;
const LISTED = 10;

interface Parts {
  log: Log;
  notices: Notices;
  outbox: Outbox;
  secrets: Secrets;
}

/** Logs each change of a spec, retires its cards' buttons, and reports those of other programs. */
export function followSpecs(parts: Parts, project: Project, closing: AbortSignal): void {
  const { log, notices, outbox, secrets } = parts;
  const outside: SpecChange[] = [];
  let timer: NodeJS.Timeout | undefined;
  const tellOutside = () => {
    timer = undefined;
    const changes = outside.splice(0);
    const text = lines(
      `Another program changed specs in ${project.name}:`,
      join(
        changes.slice(0, LISTED).map(({ spec }) => specLine(spec)),
        '\n',
      ),
      changes.length > LISTED && `…and ${changes.length - LISTED} more. See /specs`,
    );
    notices.tell({ text, silent: true, about: { project: project.dir } });
  };

  project.specs.on('error', ({ message }) => notices.warn(message));
  project.specs.on('change', (change) => {
    try {
      project.logs.append('specs', secrets.redactJson(specEntry(change)));
      outbox.takeButtons({ project: project.dir, specId: change.spec.id });
    } catch (error) {
      log.error(error);
    }
    if (change.spec.status === 'done') project.refreshChecks();
    if (!change.external) return;
    outside.push(change);
    timer ??= setTimeout(tellOutside, BATCH_MS);
  });
  closing.addEventListener('abort', () => clearTimeout(timer));
}

function specEntry({ event, spec, by }: SpecChange) {
  const { id: specId, title, status, revision, reason } = spec;
  if (event === 'created') return { event, specId, title, by };
  if (event === 'revised' || status === 'draft') {
    return { event: 'revised' as const, specId, title, by, revision };
  }
  return { event: status, specId, by, reason };
}
