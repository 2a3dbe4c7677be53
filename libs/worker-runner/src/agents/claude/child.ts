import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SpawnOptions } from '@anthropic-ai/claude-agent-sdk';
import type { Mark } from '../../sandbox/processes/marks';

const KEPT_STDERR = 1000;

/** Claude Code as the operating system sees it: one process, and all that it starts. */
export class Child {
  #process: ChildProcessWithoutNullStreams | undefined;
  #exited: Promise<unknown> = Promise.resolve();
  #ended: Promise<void> | undefined;
  #stderr = '';

  constructor(private readonly mark: Mark) {}

  readonly spawn = ({ command, args, cwd, env }: SpawnOptions) => {
    // In a group of its own, a Ctrl-C meant for the host does not reach it.
    const child = spawn(command, args, { cwd, env: { ...env, ...this.mark.env }, detached: true });
    // First, since a process that could not be spawned may have no streams.
    this.#exited = new Promise((resolve) => child.once('exit', resolve).on('error', resolve));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = (this.#stderr + text).slice(-KEPT_STDERR);
    });
    child.stdin.on('error', () => undefined); // The exit that follows says more.
    // Its commands outlive it, and may hold its output open.
    void this.#exited.then(() => this.end(0));
    this.#process = child;
    return child;
  };

  get alive(): boolean {
    return !this.#ended;
  }

  /** The end of its error output. */
  get stderr(): string {
    return this.#stderr.trim();
  }

  /** How it ended, for a message. */
  get lastWords(): string {
    const how = this.#process?.signalCode ?? `exit code ${this.#process?.exitCode ?? 'unknown'}`;
    return [how, this.stderr].filter(Boolean).join(': ');
  }

  async endStrays(): Promise<void> {
    if (this.#process?.pid) await this.mark.endStrays(this.#process.pid);
  }

  /** Gives it `graceMs` to save its history. */
  end(graceMs: number): Promise<void> {
    return (this.#ended ??= this.#end(graceMs));
  }

  async #end(graceMs: number): Promise<void> {
    this.#process?.kill('SIGTERM');
    await Promise.race([this.#exited, sleep(graceMs, undefined, { ref: false })]);
    await this.mark.end();
    this.#process?.kill('SIGKILL');
    await this.#exited;
  }
}
