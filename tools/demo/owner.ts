import { setTimeout as sleep } from 'node:timers/promises';
import { styleText } from 'node:util';
import { until, type CitadelProcess } from '../test-kit';
import { OWN_COMMAND } from './script';

/** Time to read, when someone is watching. */
const PAUSE_MS = process.stdout.isTTY ? 1500 : 0;
const PERMISSION = /outside the sandbox\?\n(.*)\n[^[]*\[(\d+)\] Allow once.*\[(\d+)\] Deny/g;

export function narrate(text: string): void {
  console.log(styleText('yellow', `# ${text}\n`));
}

/** Plays the owner in the terminal chat, and shows both sides. */
export function scriptedOwner(bot: CitadelProcess) {
  let read = 0;
  let asked = 0;

  function send(text: string, remark = ''): void {
    console.log(`${styleText('green', `> ${text}`)}${remark}\n`);
    bot.child.stdin.write(`${text}\n`);
  }

  for (const stream of [bot.child.stdout, bot.child.stderr]) {
    stream.on('data', (text: string) => {
      process.stdout.write(text);
      // With no sandbox on the machine, Citadel asks before each command.
      const requests = [...bot.output().matchAll(PERMISSION)];
      for (const [, command = '', allow = '', deny = ''] of requests.slice(asked)) {
        if (OWN_COMMAND.test(command)) send(allow, " (Allow once: the demo's own command)");
        else send(deny, ' (Deny)');
      }
      asked = requests.length;
    });
  }

  return {
    /** Waits for the next output that matches, and gives its first group. */
    async sees(pattern: RegExp): Promise<string> {
      const match = await until(() => pattern.exec(bot.output().slice(read)), String(pattern));
      read += match.index + match[0].length;
      await sleep(PAUSE_MS);
      return match[1] ?? '';
    },
    send,
  };
}
