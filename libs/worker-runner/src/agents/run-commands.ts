import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { constants } from 'node:os';
import { shellQuote } from '@citadel/paths';
import type { Boundary } from '../sandbox/boundary';
import { launch, requestFor, type Ending } from '../sandbox/launch';
import { sandboxOf } from '../sandbox/launcher';
import { holdPlaceholders } from '../sandbox/placeholders';
import { send } from '../sandbox/processes/marks';
import { RunShell } from '../sandbox/run-shell';
import type { BuiltInHost } from './agent';

export interface Command {
  /** As the owner is shown it. */
  text: string;
  reason?: string;
  outsideSandbox?: boolean;
  /** Bash of our own that runs first, as confined as the command. */
  prelude?: string;
}

export interface Watch {
  timeoutMs: number;
  signal: AbortSignal;
  onOutput: (text: string) => void;
}

/**
 * Runs `script`, and resolves once all that it wrote has arrived. A server that it leaves behind
 * keeps the pipe open, so a last line marks the end. The pipe is `cat`'s, since Node's are sockets,
 * on which a script cannot open /dev/stderr.
 */
export function follow(
  start: (args: string[]) => ChildProcessWithoutNullStreams,
  script: string,
  { timeoutMs, signal, onOutput }: Watch,
): Promise<Ending> {
  const mark = randomUUID();
  const lines = `(${script}\n) </dev/null; printf '\\000${mark}%03d\\n' $?`;
  const child = start(['--norc', '-c', `exec > >(exec cat) 2>&1; ${lines}; read -r`]);
  const lastLine = new RegExp(`\0${mark}(\\d{3})\n`);
  let held = '';
  let cancel: Disposable | undefined;
  let timer: NodeJS.Timeout | undefined;
  const hear = (piece: string, end: (ending: Ending) => void) => {
    held += piece;
    const found = lastLine.exec(held);
    // The mark may come in two pieces.
    const begun = held.indexOf('\0', held.length - mark.length - 4);
    const sure = found?.index ?? (begun < 0 ? held.length : begun);
    onOutput(held.slice(0, sure));
    held = found ? '' : held.slice(sure);
    if (found) end({ outcome: 'exited', exitCode: Number(found[1]) });
  };
  return new Promise<Ending>((end, fail) => {
    const stop = (outcome: 'timed-out' | 'cancelled') => {
      if (child.pid) send(-child.pid, 'SIGKILL');
      end({ outcome });
    };
    child.stdout.setEncoding('utf8').on('data', (piece: string) => hear(piece, end));
    child.on('error', fail).on('exit', (code, killedBy) => {
      end({ outcome: 'exited', exitCode: code ?? 128 + constants.signals[killedBy ?? 'SIGKILL'] });
    });
    cancel = addAbortListener(signal, () => stop('cancelled'));
    timer = setTimeout(() => stop('timed-out'), timeoutMs);
  }).finally(() => {
    clearTimeout(timer);
    cancel?.[Symbol.dispose]();
    onOutput(held);
    child.stdout.removeAllListeners('data').resume();
    child.stdin.destroy();
  });
}

export const scriptOf = ({ prelude = '', text }: Command) => `${prelude}\neval ${shellQuote(text)}`;

/** A writer's commands, confined as Claude Code's are, where the runner starts them itself. */
export class RunCommands {
  /** On macOS, each command has a sandbox of its own. */
  readonly #linux: RunShell | undefined;
  readonly #running = new Set<Command>();
  readonly #releases: (() => void)[] = [];

  constructor(
    private readonly boundary: Boundary,
    private readonly host: Pick<BuiltInHost, 'env' | 'permit' | 'recordsDir' | 'spawnUnconfined'>,
  ) {
    const isLinux = process.platform === 'linux';
    this.#linux = isLinux ? new RunShell(boundary, host.env, this.#allowsHost) : undefined;
  }

  /** Rejects with the reason for a refusal. */
  async permit(
    { text: command, reason, outsideSandbox }: Command,
    signal: AbortSignal,
  ): Promise<void> {
    const action = { kind: 'command', command, reason, outsideSandbox } as const;
    const ruling = await this.host.permit(action, signal);
    if (ruling.is === 'refused') throw new Error(ruling.reason);
  }

  /** Runs a command that has been permitted. */
  run(command: Command, watch: Watch): Promise<Ending> {
    return command.outsideSandbox ? this.#outside(command, watch) : this.#inside(command, watch);
  }

  /** Where the host finds a file that a command has written to a private folder. */
  privateCopyOf(path: string): string | undefined {
    return this.#linux?.sandbox?.privateCopyOf(path);
  }

  /** Ends all that the run's commands have left running. */
  async endRun(): Promise<void> {
    await this.#linux?.endRun();
    this.#running.clear();
    this.#tidyIfIdle();
  }

  async #inside(command: Command, watch: Watch): Promise<Ending> {
    const { boundary, host } = this;
    this.#running.add(command);
    this.#releases.push(holdPlaceholders(boundary, host.recordsDir));
    try {
      if (this.#linux) {
        const options = { cwd: '/', env: { PATH: boundary.outerEnv.PATH }, detached: true };
        const script = await this.#linux.confine(scriptOf(command));
        return await follow((args) => spawn('bash', args, options), script, watch);
      }
      const request = await requestFor(scriptOf(command), boundary, host.env);
      const sandboxed = { ...request, sandbox: sandboxOf(boundary) };
      return await launch(sandboxed, boundary, { ...watch, allowsHost: this.#allowsHost });
    } finally {
      this.#running.delete(command);
      this.#tidyIfIdle();
    }
  }

  async #outside(command: Command, watch: Watch): Promise<Ending> {
    const { boundary, host } = this;
    const { script, env } = await requestFor(scriptOf(command), boundary, host.env);
    return follow((args) => host.spawnUnconfined({ command: 'bash', args, env }), script, watch);
  }

  readonly #allowsHost = async (host: string): Promise<boolean> => {
    const running = [...this.#running];
    const command = running.map(({ text }) => text).join('\n');
    const reason = running.flatMap((one) => one.reason ?? []).join('; ') || undefined;
    return (await this.host.permit({ kind: 'connect', host, command, reason })).is === 'allowed';
  };

  /** A server in the background needs the placeholders as much as the command that started it. */
  #tidyIfIdle(): void {
    if (this.#running.size > 0 || this.#linux?.sandbox?.isBusy) return;
    for (const release of this.#releases.splice(0)) release();
  }
}
