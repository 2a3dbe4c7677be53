import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Env } from '../../settings';
import { within } from '../../within';
import { GRACE_MS, send, type Mark } from './marks';

const KEPT_STDERR = 1000;

export interface Program {
  command: string;
  args?: string[];
  /** Its whole environment. Default: the runner's. */
  env?: Env;
  /** Default: the worker's folder. */
  cwd?: string;
}

export interface SandboxedProgram extends Omit<Program, 'env' | 'cwd'> {
  /** Added to the runner's environment, from which every secret is taken first. */
  env?: Record<string, string>;
  /** Hosts that it reaches beside the worker's, such as its model's. */
  hosts?: string[];
  /** Folders that it writes beside the worker's, such as the one for its history. */
  writeDirs?: string[];
  /**
   * For a program that runs no tool itself. It gets nothing of the worker's, and few variables: it
   * lives in `dir`, writes only there, and reaches only these ports of the machine's loopback.
   */
  apart?: { dir: string; ports: number[] };
}

/** The sandbox around a program. */
export interface Enclosure {
  /** Without them, what runs in it after a run is the program's own, such as an open connection. */
  hasCommands: boolean;
  /** Readies the folder for commands that may start at any moment. */
  beginRun(signal: AbortSignal): Promise<void>;
  endRun(): void;
  clearUp(): Promise<void>;
}

/** An agent as the operating system sees it: one process, and all that it starts. */
export class Child {
  /** Resolves to the exit code, if there is one. */
  readonly exited: Promise<number | null>;
  /** In the sandbox, `process` is only a launcher, and this is the program's own id. */
  programPid: number | undefined;
  /** What was running when the agent got ready. */
  #kept: number[] | undefined;
  #ended: Promise<void> | undefined;
  #stderr = '';

  constructor(
    readonly process: ChildProcessWithoutNullStreams,
    private readonly mark: Mark,
    private readonly enclosure?: Enclosure,
  ) {
    // First, since a process that could not be spawned may have no streams.
    this.exited = new Promise((resolve) => {
      process.once('exit', resolve).on('error', (error) => {
        this.#stderr ||= error.message;
        resolve(null);
      });
    });
    if (process.pid === undefined) return;
    process.stderr.on('data', (text: Buffer) => {
      this.#stderr = (this.#stderr + text.toString()).slice(-KEPT_STDERR);
    });
    process.stdin.on('error', () => undefined); // The exit that follows says more.
  }

  /** The end of its error output. */
  get stderr(): string {
    return this.#stderr.trim();
  }

  /** How it ended, for a message. */
  get lastWords(): string {
    const how = this.process.signalCode ?? `exit code ${this.process.exitCode ?? 'unknown'}`;
    return [how, this.stderr].filter(Boolean).join(': ');
  }

  get isRunning(): boolean {
    return this.process.exitCode === null && this.process.signalCode === null;
  }

  get isKept(): boolean {
    return this.#kept !== undefined;
  }

  /** Takes what runs now for the agent itself, and not for a command of some run. */
  keepBetweenRuns(): void {
    if (this.isRunning) this.#kept = this.enclosure ? this.mark.family() : [];
    this.enclosure?.endRun();
  }

  async beginRun(signal: AbortSignal): Promise<void> {
    await this.enclosure?.beginRun(signal);
  }

  /**
   * Ends a run's commands. A program that confines its own also starts helpers late, such as its
   * sandbox's proxy, so there only what has broken loose from it is a command, as with `server &`.
   */
  async endLeftovers(usedTools: boolean): Promise<void> {
    const { pid } = this.process;
    if (!this.#kept) await this.end();
    else if (this.enclosure?.hasCommands) await this.mark.endAllBut(this.#kept);
    else if (!this.enclosure && usedTools && pid) await this.mark.endStrays(pid);
    this.enclosure?.endRun();
  }

  /** Asks it to end, so that it can save its history and its login, and then ends all that is left. */
  end(): Promise<void> {
    return (this.#ended ??= this.#end());
  }

  async #end(): Promise<void> {
    const pid = this.programPid ?? this.process.pid;
    if (pid && this.isRunning && send(pid, 'SIGTERM')) await within(GRACE_MS, this.exited);
    await this.mark.end();
    this.process.kill('SIGKILL');
    await this.exited;
    await this.enclosure?.clearUp();
  }
}

export function spawnUnconfined(program: Program, workersDir: string, mark: Mark) {
  const { command, args = [], env, cwd = workersDir } = program;
  // In a group of its own, a Ctrl-C meant for the host does not reach it.
  const options = { cwd, env: { ...env, ...mark.env }, detached: true };
  return new Child(spawn(command, args, options), mark);
}
