import { addAbortListener } from 'node:events';
import { messageOf } from '@citadel/plain-text';
import { execConfined, type ExecResult, type Observation, type SandboxStatus } from '..';
import type { RunOptions } from '../../run';
import type { Confinement, Env } from '../../settings';
import type { Marks } from './marks';

export interface ExecOptions extends Observation, Pick<RunOptions, 'signal' | 'onPermission'> {
  cwd: string;
  confinement?: Confinement;
  /** Folders that come first on its `PATH`. */
  pathFirst?: string[];
  /** Only git and confined commands have written in `cwd`, so it need not be searched for hard links that lead out. */
  isCleanCheckout?: boolean;
  /** Counted from the start of the command, not from a request for permission. */
  timeoutMs?: number;
}

interface Context {
  env: Env;
  marks: Marks;
  sandbox: () => Promise<SandboxStatus>;
}

/** The commands that a runner runs itself. They are marked, and end with it, as workers do. */
export class Commands {
  readonly #running = new Map<AbortController, Promise<ExecResult>>();
  #closed = false;

  constructor(private readonly context: Context) {}

  exec(command: string, options: ExecOptions): Promise<ExecResult> {
    const stop = new AbortController();
    const listener = options.signal && addAbortListener(options.signal, () => stop.abort());
    if (this.#closed) stop.abort();
    const result = this.#run(command, { ...options, signal: stop.signal })
      .catch((error: unknown) => notStarted(messageOf(error)))
      .finally(() => {
        listener?.[Symbol.dispose]();
        this.#running.delete(stop);
      });
    this.#running.set(stop, result);
    return result;
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const stop of this.#running.keys()) stop.abort();
    await Promise.all(this.#running.values());
  }

  async #run(command: string, options: ExecOptions): Promise<ExecResult> {
    const sandbox = await this.context.sandbox();
    const mark = this.context.marks.create();
    const env = { ...this.context.env, ...mark.env };
    const recordsDir = this.context.marks.dir;
    return execConfined(command, { ...options, env, sandbox, recordsDir }).finally(() =>
      mark.end(),
    );
  }
}

const notStarted = (output: string): ExecResult => ({
  outcome: 'cannot-start',
  output,
  durationMs: 0,
});
