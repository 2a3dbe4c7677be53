import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { constants } from 'node:os';
import { shellQuote } from '@citadel/paths';
import { sections } from '@citadel/plain-text';
import { MAX_TIMER_MS } from '../../../max-timer';
import type { Boundary } from '../../../sandbox/boundary';
import { launch, requestFor, type Ending } from '../../../sandbox/launch';
import { sandboxOf } from '../../../sandbox/launcher';
import { boundedOutput } from '../../../sandbox/output';
import { holdPlaceholders } from '../../../sandbox/placeholders';
import { send } from '../../../sandbox/processes/marks';
import { RunShell } from '../../../sandbox/run-shell';
import type { BuiltInHost } from '../../agent';
import { count, flag, mustAllow, objectOf, string, type Call, type Reply, type Tool } from './tool';

const TIMEOUT_MS = 120_000;
const MAX_OUTPUT = 30_000;

interface Command {
  command: string;
  description?: string;
  timeout?: number;
  dangerouslyDisableSandbox?: boolean;
}

interface Watch {
  timeoutMs: number;
  signal: AbortSignal;
  onOutput: (text: string) => void;
}

/**
 * Runs `script`, and resolves once all that it wrote has arrived. A server that it leaves behind
 * keeps the pipe open, so a last line marks the end. The pipe is `cat`'s, since Node's are sockets,
 * on which a script cannot open /dev/stderr.
 */
function follow(
  start: (args: string[]) => ChildProcessWithoutNullStreams,
  script: string,
  { timeoutMs, signal, onOutput }: Watch,
): Promise<Ending> {
  const mark = randomUUID();
  const lines = `(${script}\n) </dev/null; printf '${mark}%03d\\n' $?`;
  const child = start(['--norc', '-c', `exec > >(exec cat) 2>&1; ${lines}; read -r`]);
  const lastLine = new RegExp(`${mark}(\\d{3})\n`);
  let held = '';
  let cancel: Disposable | undefined;
  let timer: NodeJS.Timeout | undefined;
  const hear = (piece: string, end: (ending: Ending) => void) => {
    held += piece;
    const found = lastLine.exec(held);
    // The mark may come in two pieces.
    const sure = found?.index ?? Math.max(held.length - mark.length - 3, 0);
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

/** A writer's commands, confined as Claude Code's are. */
export class Shell {
  readonly #linux: RunShell | undefined;
  readonly #running = new Set<Command>();
  readonly #releases: (() => void)[] = [];

  constructor(
    private readonly boundary: Boundary,
    private readonly host: BuiltInHost,
  ) {
    const isLinux = process.platform === 'linux';
    this.#linux = isLinux ? new RunShell(boundary, host.env, this.#allowsHost) : undefined;
  }

  readonly tool: Tool<Command> = {
    name: 'Bash',
    description:
      'Runs a Bash command in the working directory, with no input. Neither cd nor a variable lasts to the next. To read, search and edit files, use the tools for that.',
    input: objectOf(
      { command: string() },
      {
        description: string('What it is for, in a few words.'),
        timeout: count(`In milliseconds. Default: ${TIMEOUT_MS}.`),
        dangerouslyDisableSandbox: flag('Asks the owner to let it run outside the sandbox.'),
      },
    ),
    serve: (input, call) => this.#serve(input, call),
  };

  /** Where the host finds a file that a command has written to a private folder. */
  privateCopyOf(path: string): string | undefined {
    return this.#linux?.sandbox?.privateCopyOf(path);
  }

  /** Ends all that the run's commands have left running. */
  async endRun(): Promise<void> {
    await this.#linux?.endRun();
    this.#running.clear();
    this.#releaseIfIdle();
  }

  async #serve(input: Command, { signal }: Call): Promise<Reply> {
    const { command, description: reason, dangerouslyDisableSandbox: outsideSandbox } = input;
    mustAllow(await this.host.permit({ kind: 'command', command, reason, outsideSandbox }, signal));
    const output = boundedOutput(MAX_OUTPUT);
    const timeoutMs = Math.min(input.timeout || TIMEOUT_MS, MAX_TIMER_MS);
    const watch = { timeoutMs, signal, onOutput: output.add };
    const ending = await (outsideSandbox
      ? this.#outside(command, watch)
      : this.#inside(input, watch));
    const text = output.text().trimEnd();
    if (ending.outcome !== 'exited') {
      const cause = ending.outcome === 'timed-out' ? `Ended after ${timeoutMs} ms.` : 'Stopped.';
      return { text: sections(cause, text), isError: true };
    }
    if (ending.exitCode === 0) return { text: text || '(no output)' };
    return { text: `Exit code ${ending.exitCode}\n${text}`.trimEnd(), isError: true };
  }

  async #inside(input: Command, watch: Watch): Promise<Ending> {
    const { boundary, host } = this;
    this.#running.add(input);
    this.#releases.push(holdPlaceholders(boundary, host.recordsDir));
    try {
      if (this.#linux) {
        const options = { cwd: '/', env: { PATH: boundary.outerEnv.PATH }, detached: true };
        const script = await this.#linux.confine(input.command);
        return await follow((args) => spawn('bash', args, options), script, watch);
      }
      const request = await requestFor(`eval ${shellQuote(input.command)}`, boundary, host.env);
      const sandboxed = { ...request, sandbox: sandboxOf(boundary) };
      return await launch(sandboxed, boundary, { ...watch, allowsHost: this.#allowsHost });
    } finally {
      this.#running.delete(input);
      this.#releaseIfIdle();
    }
  }

  async #outside(command: string, watch: Watch): Promise<Ending> {
    const { boundary, host } = this;
    const { script, env } = await requestFor(`eval ${shellQuote(command)}`, boundary, host.env);
    return follow((args) => host.spawnUnconfined({ command: 'bash', args, env }), script, watch);
  }

  readonly #allowsHost = async (host: string): Promise<boolean> => {
    const running = [...this.#running];
    const command = running.map((one) => one.command).join('\n');
    const reason = running.flatMap(({ description }) => description ?? []).join('; ') || undefined;
    return (await this.host.permit({ kind: 'connect', host, command, reason })).is === 'allowed';
  };

  /** A server in the background needs the placeholders as much as the command that started it. */
  #releaseIfIdle(): void {
    if (this.#running.size > 0 || this.#linux?.sandbox?.isBusy) return;
    for (const release of this.#releases.splice(0)) release();
  }
}
