/** What every stored entry starts with. */
export interface Stamped {
  /** When it was written, in ISO 8601 and UTC. */
  ts: string;
}

/** An entry as it is handed to `append`, which adds `ts`. */
export type NewEntry<Entry = LogEntry> = Entry extends unknown
  ? { [Key in keyof Entry as Exclude<Key, 'ts'>]: Entry[Key] } & Partial<Stamped>
  : never;

/** Whose work an entry belongs to. */
export interface RunFields extends Stamped {
  worker?: string;
  runId?: string;
  /** Present when the run is part of a job. */
  specId?: string;
}

/** Something said by the owner or by a worker. */
export interface MessageEntry extends RunFields {
  /** `ceo` for the owner, else the worker's id. */
  role: string;
  text: string;
  /** The ids of the specs that this answer proposed. */
  specs?: string[];
}

/** Something that happened in a run. */
export type RunEntry = RunFields &
  (
    | { event: 'run_start' }
    | {
        event: 'run_end';
        outcome: string;
        costUsd: number;
        /** The tokens that `costUsd` leaves out, since their agent reports no dollars. */
        tokens?: number;
        /** Who worked, in order. Absent where Claude Code did it all as planned. */
        by?: { agent: string; model?: string; fallback?: true }[];
        durationMs: number;
        error?: string;
      }
    | { event: 'tool_use'; toolUseId: string; tool: string; summary: string; input: unknown }
    | { event: 'tool_result'; toolUseId: string; output: string; isError: boolean }
    | { event: 'wait_start'; waitId: string; text: string }
    | { event: 'wait_end'; waitId: string; answer: string }
    | { event: 'step'; text: string }
  );

/** An entry in a worker's category. `'event' in entry` tells the two kinds apart. */
export type WorkerEntry = MessageEntry | RunEntry;

/** An entry in the category `specs`. */
export interface SpecEntry extends Stamped {
  event: 'created' | 'revised' | 'approved' | 'rejected' | 'executing' | 'done';
  specId: string;
  title?: string;
  by?: string;
  reason?: string;
  revision?: number;
}

/** Any entry that Citadel writes. */
export type LogEntry = WorkerEntry | SpecEntry;

/** An entry as it is read back. */
export interface LogRecord<Entry = LogEntry> {
  /** Unique within the folder, and the same from `read` and from `follow`. */
  id: string;
  category: string;
  entry: Entry;
}

/** An entry as it is followed. */
export interface FollowedRecord<Entry = LogEntry> extends LogRecord<Entry> {
  /** The place just after this record. */
  cursor: string;
}
