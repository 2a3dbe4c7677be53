export interface Prompt {
  text: string;
  /** The user's own words in `text`. If they call a command of the project, its text is added. */
  typed?: string;
  /** The files that it is about, from `cwd`. The project's instructions for them are added. */
  files?: string[];
  images?: { mediaType: string; base64: string }[];
}

/** A message for a run that is under way. */
export interface Steering extends Pick<Prompt, 'text' | 'images' | 'typed'> {
  /** Comes back in the event `steered`. */
  id: string;
}

/** Something a worker wants that its confinement does not cover. */
export interface PermissionRequest {
  /** A `command` would run outside the sandbox. */
  kind: 'command' | 'write' | 'read' | 'host' | 'tool';
  /** The exact command, path, host or tool call, uncut. */
  subject: string;
  /** What else the owner should see, such as the command that wants the host. */
  detail?: string;
  /** Why, in the worker's own words, which nothing has checked. */
  reason?: string;
  /** Claude Code keeps the answer about a command's host, so `once` would count as `run`. */
  lastsTheRun?: true;
}

/** `run` also allows the same request again until the run ends. */
export type Permission = 'once' | 'run' | { deny: string };

export interface Question {
  question: string;
  options: { label: string; description?: string }[];
  multiSelect: boolean;
}

export interface ToolReply {
  text: string;
  isError?: boolean;
}

/** Whose limits a run meets: an agent's account, and there perhaps only some models. */
export interface Account {
  agent?: string;
  model?: string;
}

/** Tokens, each counted once. */
export interface Tokens {
  /** Sent to the model, and not read from its cache. */
  input: number;
  /** Read from its cache. */
  cached: number;
  /** With its reasoning. */
  output: number;
}

/** Dollars for a million tokens of each kind. */
export type Price = Record<keyof Tokens, number>;

export type Effort = 'low' | 'medium' | 'high' | 'xhigh' | 'max';

/** Who goes on with a run while its own agent or model is paused. */
export interface Fallback extends Account {
  effort?: Effort;
  price?: Price;
}

/** What a run has used. */
export interface Usage {
  /** The dollars that its agent reports, which is 0 for one that reports none. */
  costUsd: number;
  tokens: Tokens;
  /** Set where the agent reports no dollars: what the tokens count for in a budget, at `price`. */
  estimatedUsd?: number;
}

/** One agent's part in a run. */
export interface Share extends Usage {
  agent: string;
  model?: string;
  /** It stood in for the worker's own. */
  fallback?: true;
}

/** Your record of limits and outages, which all runs share. It gets the run's settings. */
export interface Pauses {
  /** Hears of a `temporary` failure. `holds` must then say yes, until it is time to try again. */
  report(settings: Account, failure: RunFailure): void;
  /** Asked before each request to the model. */
  holds(settings: Account): boolean;
  /** Resolves when `holds` is worth asking again, also of its `fallback`, and when `signal` aborts. */
  wait(settings: Account & { fallback?: Account }, signal: AbortSignal): Promise<void>;
  /** Asked before each try, for one chosen since the run began. It replaces that of the settings. */
  fallbackFor?(settings: Account & { worker?: string }): Fallback | undefined;
}

/** How a run reaches its caller. Each `signal` aborts when the answer is no longer wanted. */
export interface RunOptions {
  /** What the worker must not lose. It is told this after a compaction, and in a hand-over. */
  reminder?: () => string;
  /**
   * What happened in the thread between two ISO 8601 times, for an agent that takes over. It gets
   * the text `prompt` right after this.
   */
  recap?: (span: { from: string; to: string; prompt: string }) => Promise<string>;
  /** Ends the run and its commands. */
  signal?: AbortSignal;
  /**
   * Asked between turns, with the run's cost so far, reported or estimated. Anything but a yes
   * ends it as `budget`.
   */
  withinBudget?: (costUsd: number) => boolean | Promise<boolean>;
  /** With it, a run waits out a `temporary` failure and goes on, in a new process. */
  pauses?: Pauses;
  /** Hears now and then what the run has cost so far, so that a crash need not lose the figure. */
  onCost?: (costUsd: number, shares: Share[]) => void;
  /**
   * Asked between turns for the messages that wait, of which each id is passed on once. One that
   * gets no `steered` event is still yours to send: the run ended first, or the agent never asks.
   */
  steer?: () => Promise<Steering[]>;
  /** Without it, every request is denied. */
  onPermission?: (request: PermissionRequest, signal: AbortSignal) => Promise<Permission>;
  /** Resolves to the answer, or to `undefined` for none. */
  onQuestion?: (question: Question, signal: AbortSignal) => Promise<string | undefined>;
  /**
   * Awaited before the first tool call that could change files, and never in a run that only reads.
   * If it rejects, the calls that waited are refused with its message, and the next one tries again.
   */
  beforeWrite?: () => Promise<void>;
  /** Serves the `hostTools` that have no `handler`. It may take as long as it needs. */
  onTool?: (name: string, input: unknown, signal: AbortSignal) => Promise<ToolReply>;
}

export interface RunFailure {
  code:
    | 'not-logged-in'
    | 'bad-key'
    | 'no-credit'
    | 'rate-limited'
    | 'overloaded'
    | 'context-too-long'
    | 'api-error'
    | 'process-died'
    | 'process-silent'
    | 'not-compacted'
    | 'cannot-start';
  /** The cause in a plain sentence. The next step is the caller's to name. */
  message: string;
  /** Whose failure it is. Absent for Claude Code's. */
  agent?: string;
  /** Waiting mends it: a limit, an overload or an outage. */
  temporary?: true;
  /** When a limit ends, in milliseconds since 1970, where that is reported. */
  resetsAt?: number;
  /** Set if a limit holds only for the run's model, and for those whose names contain one of these. */
  models?: string[];
}

/** One of a subscription's limits. */
export interface LimitWindow {
  /** Such as "5-hour limit". */
  name: string;
  /** From 0 to 1. */
  used: number;
  /** In milliseconds since 1970. */
  resetsAt: number;
}

/** How much of the model's context a thread takes up. */
export interface Fullness {
  tokens: number;
  maxTokens: number;
}

/** Its usage is that of this run alone. */
export type RunEnd = Usage & {
  type: 'end';
  /** The final answer, or the last words before the run was cut short. */
  text: string;
  durationMs: number;
  /** Who worked, and what each used. */
  shares: Share[];
  /** Where the agent reports it. */
  fullness?: Fullness;
} & (
    | { outcome: 'answered' | 'max-turns' | 'budget' | 'cancelled' }
    | { outcome: 'failed'; failure: RunFailure }
  );

/** `note` touches only the worker's own thread: a to-do list, or a brief for a subagent. */
export type ToolKind =
  'read' | 'search' | 'edit' | 'command' | 'web' | 'question' | 'host' | 'note' | 'other';

export type ToolUse = {
  type: 'tool-use';
  id: string;
  /** The agent's own name for it. */
  tool: string;
  input: unknown;
  /** One line for people: the command, the file or the pattern. */
  summary: string;
} & ({ kind: Exclude<ToolKind, 'host'> } | { kind: 'host'; hostTool: string });

/** A file of instructions that exists, and that the worker does not get, or not whole. */
export interface SkippedFile {
  /** From the project's folder, or from `~`. */
  path: string;
  /** `outside` is a place to which the file that names it may not lead. */
  why: 'outside' | 'private' | 'unreadable' | 'cut';
}

/** A run gives one `start`, then any of the others, then exactly one `end`. */
export type RunEvent =
  | { type: 'start'; threadId: string }
  /** The stored thread was not found, so this run begins a new one. */
  | { type: 'thread-lost'; threadId: string }
  /** The stored thread is another agent's, so this run begins a new one. These are their names. */
  | { type: 'agent-changed'; from: string; to: string }
  /** The worker's `own` agent, or its model there, is paused, and this one goes on. */
  | { type: 'fallback'; agent: string; model?: string; own: string }
  /** The fallback cannot work, so the run waits for the worker's own. */
  | { type: 'fallback-failed'; failure: RunFailure }
  /** The worker's own agent has taken over from another. */
  | { type: 'fallback-over'; own: string }
  /** The next few words. `text` repeats them once their paragraph is whole. */
  | { type: 'delta'; text: string }
  | { type: 'text'; text: string }
  | ToolUse
  | { type: 'tool-result'; id: string; output: string; isError: boolean }
  | { type: 'retry'; reason: 'rate-limited' | 'overloaded' | 'api-error'; delayMs: number }
  /** The message with this id from `steer` is in the thread, and goes with the next request. */
  | { type: 'steered'; id: string }
  | { type: 'limits'; windows: LimitWindow[]; agent?: string }
  /** Once for each file in a process. */
  | { type: 'instructions-skipped'; files: SkippedFile[] }
  | RunEnd;

/** Await it for its end, loop over its events, or both. It never rejects. */
export type Run = Promise<RunEnd> & AsyncIterable<RunEvent>;
