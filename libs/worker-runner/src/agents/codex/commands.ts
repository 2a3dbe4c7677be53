import { fileURLToPath } from 'node:url';
import { shellQuote } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import { MAX_TIMER_MS } from '../../max-timer';
import { boundedOutput } from '../../sandbox/output';
import type { Command, RunCommands } from '../run-commands';
import { commandUse, filesNamedIn } from './events';
import type { LiveRun } from './live-run';
import type { Handlers } from './rpc';

interface Start {
  processId: string;
  /** A shell, `-c` and the command. */
  argv: string[];
  /** A `file:` URL. */
  cwd: string;
  /** Absent if the model has asked to leave the sandbox. */
  sandbox: object | null;
  metadata?: { toolCallId?: string };
}

export interface CommandParts {
  shell: Pick<RunCommands, 'permit' | 'run'>;
  /** The folder with the `rg` that Codex's models count on. */
  toolsDir: string;
  /** Throws between runs. */
  run: () => LiveRun;
  notify: (method: string, params: object) => void;
}

const [REFUSED, INTERRUPTED] = [126, 130];

/** The executor's methods for processes. A refused command ends at once, with the reason as output. */
export function commandHandlers({
  shell,
  toolsDir,
  run: currentRun,
  notify,
}: CommandParts): Handlers {
  const running = new Map<string, AbortController>();
  const prelude = `export PATH="$PATH":${shellQuote(toolsDir)} NO_COLOR=1`;

  async function start({ processId, argv, cwd, sandbox, metadata }: Start) {
    await currentRun().afterWords();
    const run = currentRun();
    const id = metadata?.toolCallId ?? processId;
    const [dir, text] = [fileURLToPath(cwd), argv.at(-1) ?? ''];
    const command: Command = {
      text: dir === run.cwd ? text : `cd ${shellQuote(dir)} || exit\n${text}`,
      outsideSandbox: !sandbox,
      reason: run.justifications.get(id),
      prelude,
    };
    const stop = new AbortController();
    const signal = AbortSignal.any([stop.signal, run.signal]);
    const output = boundedOutput();
    let seq = 0;

    function onOutput(piece: string): void {
      if (!piece) return;
      output.add(piece);
      const chunk = Buffer.from(piece).toString('base64');
      notify('process/output', { processId, seq: ++seq, stream: 'stdout', chunk });
    }

    async function runToEnd(permitted: Promise<void>): Promise<void> {
      const exitCode = await permitted
        .then(() => shell.run(command, { timeoutMs: MAX_TIMER_MS, signal, onOutput }))
        .then((ending) => (ending.outcome === 'exited' ? ending.exitCode : INTERRUPTED))
        .catch((error: unknown) => (onOutput(messageOf(error)), REFUSED));
      running.delete(processId);
      // A server that runs until the answer has not failed.
      run.toolEnded(id, output.text(), exitCode !== 0 && !run.signal.aborted);
      await run.beforeResult(exitCode === 0 ? filesNamedIn(text, dir) : []);
      notify('process/exited', { processId, seq: ++seq, exitCode, sandboxDenied: false });
      notify('process/closed', { processId, seq: ++seq });
    }

    running.set(processId, stop);
    run.toolBegan(commandUse(id, command.text, run.cwd));
    const permitted = run.holdFor(shell.permit(command, signal));
    run.endsWith(runToEnd(permitted));
    await Promise.allSettled([permitted]);
    return { processId };
  }

  function end({ processId }: Start) {
    running.get(processId)?.abort();
    return { running: running.has(processId) };
  }

  return {
    'process/start': start,
    'process/signal': end,
    'process/terminate': end,
    'process/write': () => ({ status: 'stdinClosed' }),
  };
}
