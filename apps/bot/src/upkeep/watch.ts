import { existsSync } from 'node:fs';
import type { SpecChange } from '@citadel/spec-store';
import { specLine } from '../cards/spec-card';
import type { Bot } from '../commands/request';
import { CannotStore } from '../home/database';
import type { Message } from '../outbox/message';
import { join, lines } from '../text/rich';
import { patrol } from './patrol';
import type { Project } from '../projects/project';

const BATCH_MS = 300;
const LISTED = 10;

/** Logs a project's spec changes, and tells the owner what happens to its files from outside. */
export function watchProject(bot: Bot, project: Project, closing: AbortSignal): void {
  const { chat, outbox, log, secrets } = bot;
  const logError = (error: unknown) => closing.aborted || log.error(error);
  /** On a full disk, `then` follows once there is room. */
  const tell = (message: Message, then?: () => void) =>
    outbox.whenThereIsRoom(() => outbox.tell(message), then);
  const warn = (text: string, then?: () => void) => {
    if (!chat.showsLog) log.warn(text);
    tell({ text: `⚠️ ${text}` }, then);
  };
  const mended = (what: string) => {
    const text = `The ${what} of ${project.name} is good again.`;
    if (!chat.showsLog) log.info(text);
    tell({ text: `✅ ${text}` });
  };

  patrol(bot, project, { warn, mended }, closing).catch(logError);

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
    tell({ text, silent: true, about: { project: project.dir } });
  };

  project.registry.on('error', ({ message, cause }) =>
    warn(`${message}\n\nThe last good configuration keeps serving.`, () => {
      if (cause instanceof CannotStore) project.registry.reload();
    }),
  );
  let configFiles = project.registry.watched.filter(existsSync);
  project.registry.on('change', () => {
    log.info(`Reloaded the configuration of ${project.name}.`);
    // Checks and budgets must not lapse unnoticed, as when git cleans or stashes their file.
    const gone = configFiles.filter((path) => !existsSync(path));
    configFiles = project.registry.watched.filter(existsSync);
    if (gone.length > 0) warn(`Gone, and no longer in effect: ${gone.join(', ')}`);
  });
  project.registry.on('mended', () => mended('configuration'));
  project.specs.on('error', ({ message }) => warn(message));
  project.specs.on('change', (change) => {
    try {
      project.logs.append('specs', secrets.redactJson(specEntry(change)));
      outbox.takeButtons({ project: project.dir, specId: change.spec.id });
    } catch (error) {
      log.error(error);
    }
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
