import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { STATUS_FILE, type BotStatus } from '@citadel/bot-status';
import { messageOf } from '@citadel/plain-text';
import type { PauseRecord, RunnersRecord } from '@citadel/spec-store';
import type { ProjectView, RoutineView } from '../../api';

type Published = Pick<ProjectView, 'chat' | 'waiting' | 'pauses' | 'routines' | 'runners'> &
  Pick<BotStatus, 'working'>;

/** What the bot says of a project in its state folder, as far as that still holds. */
export function readPublished(
  stateDir: string,
  botStopped: boolean,
  onProblem: (problem: string) => void,
): Published {
  function read<Content>(name: string, ...lists: (keyof Content & string)[]): Content | undefined {
    const file = join(stateDir, name);
    try {
      const content = JSON.parse(readFileSync(file, 'utf8')) as Content;
      const missing = lists.find((list) => !Array.isArray(content[list]));
      if (missing) throw new Error(`it has no list "${missing}"`);
      return content;
    } catch (error) {
      const isAbsent = (error as NodeJS.ErrnoException).code === 'ENOENT';
      if (!isAbsent) onProblem(`${file} cannot be read: ${messageOf(error)}`);
      return undefined;
    }
  }

  const status = read<BotStatus>(STATUS_FILE, 'working', 'waiting');
  const { chat, working = [], waiting = [] } = status ?? {};
  const { pauses = [] } = read<{ pauses: PauseRecord[] }>('pauses.json', 'pauses') ?? {};
  const { routines = [] } = read<{ routines: RoutineView[] }>('routines.json', 'routines') ?? {};
  const runners = read<RunnersRecord>('runners.json', 'runners');
  const lasting = {
    chat,
    pauses: pauses.filter(({ until }) => Date.parse(until) > Date.now()),
    routines,
  };
  // Work and its questions end with the bot. What it has set aside waits through a restart.
  return botStopped
    ? { ...lasting, working: [], waiting: waiting.filter(({ kind }) => kind !== 'ask') }
    : { ...lasting, working, waiting, runners };
}
