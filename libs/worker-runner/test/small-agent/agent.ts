import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { Agent } from '../../src';

const PROGRAM = fileURLToPath(new URL('program.js', import.meta.url));

/** Takes a prompt for a command. It heeds no signal, and leaves all care of its process to the runner. */
export const smallAgent = (history: string, command = process.execPath): Agent => ({
  name: 'Small agent',
  loggedIn: async () => true,

  async start(_settings, { resume = 'small-1', spawn, permit }) {
    const env = { HISTORY: history, ANTHROPIC_API_KEY: 'its-own-key' };
    const child = await spawn({ command, args: [PROGRAM], env, writeDirs: [history] });
    const lines = createInterface({ input: child.stdout });
    const nextLine = () => new Promise<string>((resolve) => lines.once('line', resolve));
    await nextLine();
    return {
      threadId: resume,
      alive: true,
      close: async () => lines.close(),
      async run({ text }) {
        const ruling = await permit({ kind: 'command', command: text });
        if (ruling.is === 'refused')
          return { outcome: 'answered', text: ruling.reason, costUsd: 0 };
        child.stdin.write(`${text}\n`);
        return { outcome: 'answered', text: JSON.parse(await nextLine()), costUsd: 0 };
      },
    };
  },
});
