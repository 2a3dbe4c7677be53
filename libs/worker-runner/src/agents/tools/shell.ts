import { sections } from '@citadel/plain-text';
import { MAX_TIMER_MS } from '../../max-timer';
import { boundedOutput } from '../../sandbox/output';
import type { RunCommands } from '../run-commands';
import { count, flag, objectOf, string, type Tool } from './tool';

const TIMEOUT_MS = 120_000;
const MAX_OUTPUT = 30_000;

interface Given {
  command: string;
  description?: string;
  timeout?: number;
  dangerouslyDisableSandbox?: boolean;
}

export function bashTool(commands: RunCommands): Tool<Given> {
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
      const { command: line, description: reason, dangerouslyDisableSandbox } = input;
      const command = { text: line, reason, outsideSandbox: dangerouslyDisableSandbox };
      await commands.permit(command, signal);
      const output = boundedOutput(MAX_OUTPUT);
      const timeoutMs = Math.min(input.timeout || TIMEOUT_MS, MAX_TIMER_MS);
      const watch = { timeoutMs, signal, onOutput: output.add };
      const ending = await commands.run(command, watch);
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
