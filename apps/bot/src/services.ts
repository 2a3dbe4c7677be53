import type { Runner } from '@citadel/worker-runner';
import type { Asks } from './workers/asks/asks';
import type { Chat } from './chat/chat';
import type { Database } from './home/database';
import type { Home } from './home/home';
import type { Secrets } from './home/secrets';
import type { Log } from './home/log';
import type { Outbox } from './outbox/outbox';
import type { Project } from './projects/project';
import type { Transcription } from './workers/input/transcribe';

/** What the queues and the commands work with. */
export interface Services {
  home: Home;
  db: Database;
  log: Log;
  secrets: Secrets;
  chat: Chat;
  outbox: Outbox;
  asks: Asks;
  runner: Runner;
  /** Never empty. */
  projects: readonly Project[];
  transcription?: Transcription;
}
