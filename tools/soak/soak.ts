import { Argument, InvalidArgumentError, program } from 'commander';
import { cleanUp } from '../test-kit';
import { STORMY_SHARE } from './messages/plan';
import { soakMessages } from './messages/soak';
import { soakNight } from './night/soak';

const number = (least: number, most: number) => (text: string) => {
  if (Number(text) >= least && Number(text) <= most) return Number(text);
  throw new InvalidArgumentError(`Give a number from ${least} to ${most}.`);
};

const options = program
  .name('npm run soak --')
  .description('Sends the built bot a flood of messages, then a plan for a night, and kills it.')
  .addArgument(new Argument('[soak]', 'run only this one').choices(['messages', 'night']))
  .option('--messages <count>', 'messages to send', number(10, 10_000), 1000)
  .option(
    '--kills <count>',
    'times to kill -9 (default: one in 20 messages, and 5 in the night)',
    number(0, 1000),
  )
  .option('--faults <share>', "share of Telegram's calls that fail a message", number(0, 0.5), 0.1)
  .option('--seed <number>', 'decides the work, kills and faults', number(0, 2 ** 32), 1)
  .option('--minutes <count>', 'what a soak has not done by then is lost', number(1, 1440), 30)
  .parse()
  .opts<{ messages: number; kills?: number; faults: number; seed: number; minutes: number }>();

const { messages, kills, faults, seed } = options;
const chosen = program.args[0] ? [program.args[0]] : ['messages', 'night'];
if (chosen.includes('messages') && (kills ?? 0) > Math.floor(messages * STORMY_SHARE))
  program.error('Give fewer kills, or more messages.');
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => void cleanUp().finally(() => process.exit(1)));
}

const held: boolean[] = [];
for (const name of chosen) {
  const deadline = Date.now() + options.minutes * 60_000;
  const soak =
    name === 'night'
      ? soakNight({ kills: kills ?? 5, seed, deadline })
      : soakMessages({
          messages,
          kills: kills ?? Math.floor(messages / 20),
          faults,
          seed,
          deadline,
        });
  held.push(await soak.finally(cleanUp));
}
process.exit(held.includes(false) ? 1 : 0);
