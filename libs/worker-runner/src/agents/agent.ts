import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Instructions } from '../instructions/instructions';
import type { Prompt, RunEnd, RunEvent, RunFailure, RunOptions, Tokens } from '../run';
import type { Action, Policy } from '../sandbox/judge';
import type { SandboxStatus } from '../sandbox/probe';
import type { Program, SandboxedProgram } from '../sandbox/processes/child';
import type { FinalRuling } from '../sandbox/ruling';
import type { Env, WorkerSettings } from '../settings';
import type { Spent } from './spending';

/** What a run reports between its `start` and its `end`. */
export type Progress = Exclude<
  RunEvent,
  { type: 'start' | 'thread-lost' | 'agent-changed' | `fallback${string}` | 'end' }
>;

export type Outcome =
  { outcome: Exclude<RunEnd['outcome'], 'failed'> } | { outcome: 'failed'; failure: RunFailure };

export type RunResult = Outcome & Spent & Pick<RunEnd, 'text' | 'fullness'>;

/** A run's options as its agent gets them. These callbacks are always there, and never reject. */
export type AgentRunOptions = Omit<RunOptions, 'onCost'> &
  Required<Pick<RunOptions, 'signal' | 'onPermission' | 'onQuestion' | 'onTool' | 'steer'>> & {
    /** Ask it between turns. On a yes, send no more, and end with a `temporary` failure. */
    isPaused?: () => boolean;
    /** Tells what the run has used so far. `afterTurn` does so too. */
    onCost: (costUsd: number | undefined, tokens?: Tokens) => void;
    /**
     * Holds the run to its budget, `maxTurns` and pauses. Await it after each turn's tools, before
     * the next request to the model. If it gives an outcome, send no more, and end with that.
     */
    afterTurn: (spent?: Spent) => Promise<Outcome | undefined>;
  };

/** One process that serves one thread, a run at a time. */
export interface AgentProcess {
  readonly threadId: string;
  /** False once it has ended, for whatever reason. */
  readonly alive: boolean;
  /** True once only a new process would see what has changed. */
  readonly outdated?: boolean;
  /**
   * Resolves when the agent has answered, or has stopped for `options.signal`. An agent that can
   * take a message in mid-run asks `options.steer` between turns, and emits `steered` for each.
   */
  run(
    prompt: Prompt,
    options: AgentRunOptions,
    emit: (event: Progress) => void,
  ): Promise<RunResult>;
  /** Replaces the thread's history with a summary, as a run of its own. An agent may lack it. */
  compact?(options: AgentRunOptions, emit: (event: Progress) => void): Promise<RunResult>;
  /** Called after each run, once its commands have ended. */
  afterRun?(): void | Promise<void>;
  /** Frees what the agent holds. The runner has ended what it spawned by then. */
  close(): Promise<void>;
}

/** What the runner gives an agent for one process. */
export interface AgentHost {
  /** The thread to continue. */
  resume?: string;
  /** The settings have their `text` and their tool already. The rest is for an agent that can use it. */
  instructions: Pick<Instructions, 'text' | 'subagents' | 'forFiles' | 'forget'>;
  /** Makes and gives a lasting folder of this agent's own, which no other agent's worker can read. */
  home: () => string;
  /** Gives up a start that is still under way. */
  signal: AbortSignal;
  /** Starts a program in the worker's folder, wrapped whole in the sandbox. Without one it rejects. */
  spawn: (program: SandboxedProgram) => Promise<ChildProcessWithoutNullStreams>;
  /** The same outside the sandbox, for a program that confines its own tools and commands. */
  spawnUnconfined: (program: Program) => ChildProcessWithoutNullStreams;
  /** Judges a tool call, asks the owner where that is due, and waits for `beforeWrite`. */
  permit: (action: Action, signal?: AbortSignal) => Promise<FinalRuling>;
  /** Tells the runner that the process has spoken, where that makes no event. */
  heard: () => void;
}

/** The agents in this library also get what they need to set up a sandbox of their own. */
export interface BuiltInHost extends AgentHost {
  env: Env;
  policy: () => Promise<Policy>;
  /** Closes the agent's own `home` to its worker too. It must come before `policy` and `spawn`. */
  closeHome: () => void;
  /** Where to note the placeholders, for clearing up after a crash. */
  recordsDir: string | undefined;
  /** The end of what the process wrote to its error output. */
  stderr: () => string;
  /** How the process ended, for a message. */
  lastWords: () => string;
}

/** One answer to a doctor, in a sentence or two. A bad one says how to mend it. */
export interface Verdict {
  ok: boolean;
  text: string;
}

/** Whether an agent can work on this machine. Without its program, the rest is absent. */
export interface AgentStatus {
  /** It is installed, in a version that works. A good one's text is the version. */
  program: Verdict;
  login?: Verdict;
  /** Its workers can be confined. */
  confinement?: Verdict;
}

export interface ExaminingHost extends Pick<AgentHost, 'home'> {
  sandbox: () => Promise<SandboxStatus>;
}

/** A coding agent's protocol. The runner adds threads, confinement and the care of processes. */
export interface Agent<Host extends AgentHost = AgentHost> {
  /** For messages. Default: "The agent". */
  name?: string;
  /**
   * Resolves once the process takes prompts. With `resume` it continues that thread, or rejects
   * with the `RunnerError` `thread-lost`.
   */
  start(settings: WorkerSettings, host: Host): Promise<AgentProcess>;
  loggedIn(): Promise<boolean>;
  /** Whether its program is on this machine. Default: it is. */
  installed?(): boolean;
  /** For a doctor. It costs no request to the model. Default: what `loggedIn` says. */
  examine?(host: ExaminingHost): Promise<AgentStatus>;
  /** Set it if every edit and command is put to `permit`. Otherwise a whole run waits for `beforeWrite`. */
  permitsEachCall?: boolean;
  /** Files that hold its login, which the runner adds to every `denyRead`. */
  loginFiles?(): string[];
  /** Awaited before its processes are ended, for work that must not be cut short. */
  beforeEnd?(): Promise<void>;
}
