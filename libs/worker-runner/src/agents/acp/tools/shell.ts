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
import { send } from '../../../sandbox/processes/marks';
import type { BuiltInHost } from '../../agent';
import type { RunCommands } from '../../run-commands';
import { count, flag, mustAllow, objectOf, string, type Tool } from './tool';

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
export function bashTool(
  boundary: Boundary,
  host: BuiltInHost,
  commands: RunCommands,
): Tool<Command> {
  const requestOf = (command: string) =>
    requestFor(`eval ${shellQuote(command)}`, boundary, host.env);

  async function inside({ command: text, description: reason }: Command, watch: Watch) {
    const { linux, allowsHost } = commands;
    const command = { text, reason };
    commands.begin(command);
    try {
      if (linux) {
        const options = { cwd: '/', env: { PATH: boundary.outerEnv.PATH }, detached: true };
        return await follow(
          (args) => spawn('bash', args, options),
          await linux.confine(text),
          watch,
        );
      }
      const request = { ...(await requestOf(text)), sandbox: sandboxOf(boundary) };
      return await launch(request, boundary, { ...watch, allowsHost });
    } finally {
      commands.ended(command);
    }
  }

  async function outside({ command }: Command, watch: Watch) {
    const { script, env } = await requestOf(command);
    return follow((args) => host.spawnUnconfined({ command: 'bash', args, env }), script, watch);
  }

  return {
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
    async serve(input, { signal }) {
      const { command, description: reason, dangerouslyDisableSandbox: outsideSandbox } = input;
      mustAllow(await host.permit({ kind: 'command', command, reason, outsideSandbox }, signal));
      const output = boundedOutput(MAX_OUTPUT);
      const timeoutMs = Math.min(input.timeout || TIMEOUT_MS, MAX_TIMER_MS);
      const watch = { timeoutMs, signal, onOutput: output.add };
      const ending = await (outsideSandbox ? outside : inside)(input, watch);
      const text = output.text().trimEnd();
      if (ending.outcome !== 'exited') {
        const cause = ending.outcome === 'timed-out' ? `Ended after ${timeoutMs} ms.` : 'Stopped.';
        return { text: sections(cause, text), isError: true };
      }
      if (ending.exitCode === 0) return { text: text || '(no output)' };
      return { text: `Exit code ${ending.exitCode}\n${text}`.trimEnd(), isError: true };
    },
  };
}
