import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { STATUS_FILE, type BotStatus } from '@citadel/bot-status';
import { messageOf } from '@citadel/plain-text';
import type { Chat } from '../chat/chat';
import type { Uses } from '../commands/request';
import { waitingCards } from '../commands/waiting';
import type { Project } from '../projects/project';
import { publish } from '../projects/publish';

const ROUND_MS = 500;

type Parts = Uses<'asks' | 'jobs' | 'log' | 'runs' | 'secrets'> & { chat: Chat };

/**
 * Keeps `state/status.json` current for the dashboard, until `closing` aborts. Looking twice a second
 * misses no way in which a card comes or goes, and brings back a file that was deleted.
 */
export async function publishStatus(
  parts: Parts,
  project: Project,
  closing: AbortSignal,
): Promise<void> {
  let lastFault;
  while (!closing.aborted) {
    try {
      if (existsSync(project.stateDir)) publish(project, STATUS_FILE, statusOf(parts, project));
    } catch (error) {
      const fault = `The dashboard cannot be told what waits in ${project.name}: ${codeOf(error)}`;
      if (fault !== lastFault) parts.log.warn(fault);
      lastFault = fault;
    }
    await sleep(ROUND_MS, undefined, { signal: closing }).catch(() => undefined);
  }
}

/** A failed write's message names a new temporary file each time. */
const codeOf = (error: unknown) => (error as NodeJS.ErrnoException).code ?? messageOf(error);

function statusOf(parts: Parts, project: Project): BotStatus {
  const bot = parts.chat.username;
  const runs = parts.runs
    .running(project)
    .map(({ run }) => ({ worker: run.worker, paused: !!run.paused }));
  const jobs = parts.jobs.store
    .list(project.dir)
    .filter(({ state }) => state === 'running' || state === 'merging')
    .map(({ atWork = 'developer', pause }) => ({ worker: atWork, paused: !!pause }));
  return {
    chat: bot === undefined ? undefined : { bot, project: project.linkKey },
    working: [...runs, ...jobs],
    waiting: parts.secrets.redactJson(waitingCards(parts, project)),
  };
}
