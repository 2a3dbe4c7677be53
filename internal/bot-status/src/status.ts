import type { ChatAddress } from './link';

export const STATUS_FILE = 'status.json';

/** A card that waits for the owner, and that no spec's standing tells of. */
export interface WaitingCard {
  /** A worker's question, a message that is set aside, or a change to the configuration. */
  kind: 'ask' | 'run' | 'config';
  id: string;
  /** Its line in `/status`. */
  title: string;
  /** The question, the owner's message, or the changed files. */
  text: string;
  worker?: string;
  specId?: string;
  /** In ISO 8601. */
  since?: string;
}

/** What only the bot knows of a project. It publishes that in the state folder. */
export interface BotStatus {
  /** Absent in the terminal chat. */
  chat?: ChatAddress;
  /** A job counts as its developer's work while its checks run, too. */
  working: { worker: string; paused: boolean }[];
  waiting: WaitingCard[];
}
