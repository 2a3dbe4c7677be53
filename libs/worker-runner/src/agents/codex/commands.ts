import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { constants } from 'node:os';
import { fileURLToPath } from 'node:url';
import { shellQuote } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import { boundedOutput } from '../../sandbox/output';
import { send } from '../../sandbox/processes/marks';
import { commandUse, filesNamedIn } from './events';
import type { LiveRun } from './live-run';
import type { Handlers } from './rpc';
import type { Command, Shell } from './shell';

interface Start {
  processId: string;
  /** A shell, `-c` and the command. */
  argv: string[];
  cwd: string;
  /** Absent if the model has asked to leave the sandbox. */
  sandbox: object | null;
  metadata?: { toolCallId?: string };
}

interface Parts {
  shell: Shell;
  /** Throws between runs. */
  run: () => LiveRun;
  notify: (method: string, params: object) => void;
}

const REFUSED = 126;
const PLAIN_OUTPUT = 'NO_COLOR=1 TERM=dumb PAGER=cat GIT_PAGER=cat GH_PAGER=cat';

/**
 * The output goes through a pipe, since /dev/stderr cannot be opened on Node's sockets. A server in
 * the background keeps that pipe open, so `endMark` and the exit code tell when the command is over.
 */
const scriptFor = (text: string, dir: string, endMark: string) => `export ${PLAIN_OUTPUT}
{ (cd ${shellQuote(dir)} && eval ${shellQuote(text)}) </dev/null; printf '\\000${endMark}%03d' $?; } 2>&1 | cat`;

/** Passes on what a child writes until its command is over, and gives the exit code. */
function follow(
  child: ChildProcessWithoutNullStreams,
  endMark: string,
  onOutput: (text: string) => void,
): Promise<number> {
  const ending = new RegExp(`\0${endMark}(\\d{3})`);
  let held = '';
  return new Promise((resolve) => {
    function hear(text: string) {
      const [before = '', exitCode] = (held + text).split(ending);
      // The mark may come in two pieces.
      const cut = exitCode ? -1 : before.indexOf('\0', before.length - endMark.length - 3);
      held = cut < 0 ? '' : before.slice(cut);
      onOutput(cut < 0 ? before : before.slice(0, cut));
      if (exitCode) end(Number(exitCode));
    }
    function end(exitCode: number) {
      for (const stream of [child.stdout, child.stderr]) stream.off('data', hear).resume();
      resolve(exitCode);
    }
    for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', hear);
    child.on('close', (code, signal) => end(code ?? 128 + constants.signals[signal ?? 'SIGKILL']));
  });
}

/** The executor's methods for processes. A refused command ends at once, with the reason as output. */
export function commandHandlers({ shell, run: currentRun, notify }: Parts): Handlers {
  const running = new Map<string, number | undefined>();

  async function start({ processId, argv, cwd, sandbox, metadata }: Start) {
    const run = currentRun();
    const id = metadata?.toolCallId ?? processId;
    const [dir, text, endMark] = [fileURLToPath(cwd), argv.at(-1) ?? '', randomUUID()];
    const command: Command = {
      // The owner must see all that decides what a command does.
      text: dir === run.cwd ? text : `cd ${shellQuote(dir)} && ${text}`,
      script: scriptFor(text, dir, endMark),
      outsideSandbox: !sandbox,
      reason: run.justifications.get(id),
    };
    const output = boundedOutput();
    let seq = 0;
    function write(piece: string) {
      if (!piece) return;
      output.add(piece);
      const chunk = Buffer.from(piece).toString('base64');
      notify('process/output', { processId, seq: ++seq, stream: 'stdout', chunk });
    }
    async function finish(exitCode: number) {
      running.delete(processId);
      shell.commands?.ended(command);
      run.toolEnded(id, output.text(), exitCode !== 0);
      await run.beforeResult(filesNamedIn(text, dir));
      notify('process/exited', { processId, seq: ++seq, exitCode, sandboxDenied: false });
      notify('process/closed', { processId, seq: ++seq });
    }

    run.toolBegan(commandUse(id, command.text, run.cwd));
    try {
      const child = await run.waitFor(shell.start(command, run.signal));
      running.set(processId, child.pid);
      child.on('close', () => shell.commands?.tidyIfIdle());
      void follow(child, endMark, write).then(finish);
    } catch (error) {
      write(messageOf(error));
      void finish(REFUSED);
    }
    return { processId };
  }

  function stop(processId: string, signal: NodeJS.Signals) {
    const pid = running.get(processId);
    return { running: pid !== undefined && send(-pid, signal) };
  }

  return {
    'process/start': start,
    'process/signal': ({ processId }: Start) => stop(processId, 'SIGINT'),
    'process/terminate': ({ processId }: Start) => stop(processId, 'SIGKILL'),
    'process/write': () => ({ status: 'stdinClosed' }),
  };
}
