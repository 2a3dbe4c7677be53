// Walks a person through the whole loop with their own accounts, on a throwaway project and home.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { messageOf } from '@citadel/plain-text';
import { openSpecStore, type Spec, type SpecStatus } from '@citadel/spec-store';
import { CITADEL_BIN, cleanUp, rolesFile, scratchDir, scratchRepository } from '../test-kit';
import { tryForge } from './forge';

const CHECK = 'grep -qi hello ./*.txt';
const FIRST = 'Send: /c Draft a spec that adds greeting.txt with the word hello';
const NEXT: Partial<Record<SpecStatus, (spec: Spec) => string>> = {
  draft: ({ id }) => `The consultant drafted a spec. Send: /approve ${id}`,
  approved: ({ id }) => `It is approved. Send: /run ${id}`,
  executing: ({ id }) => `The developer is at work. When it is ready, send: /merge ${id}`,
};

const say = (text: string) => console.log(`\n[smoke] ${text}\n`);

async function smoke(): Promise<boolean> {
  const settings = rolesFile({ checks: [CHECK], budgetUsd: { spec: 2, day: 4 } });
  const { dir, git } = scratchRepository(settings, { name: 'smoke' });
  const env = { CITADEL_DASHBOARD_PORT: '0', ...process.env, CITADEL_HOME: scratchDir() };
  const citadel = (command: string) =>
    spawn(process.execPath, [CITADEL_BIN, command, '--project', dir], { env, stdio: 'inherit' });

  say('This uses your Claude account, and the bot of TELEGRAM_BOT_TOKEN if that is set.');
  const [problems] = (await once(citadel('doctor'), 'close')) as [number | null];
  if (problems !== 0) return false;

  const repository = process.env.CITADEL_SMOKE_REPOSITORY;
  if (repository) {
    try {
      await tryForge(repository, say);
    } catch (error) {
      say(messageOf(error));
      return false;
    }
  } else say('To try pull requests too, set CITADEL_SMOKE_REPOSITORY to a repository to clone.');

  say(FIRST);
  const bot = citadel('start');
  process.on('SIGTERM', () => bot.kill());
  const specs = openSpecStore(join(dir, 'state/spec_queue.json'));
  specs.on('change', ({ spec }) => {
    const next = NEXT[spec.status];
    if (next) say(next(spec));
    if (spec.status === 'done') bot.kill();
  });
  await once(bot, 'close');
  const done = (await specs.list()).some(({ status }) => status === 'done');
  specs.close();
  return done && git('ls-files', 'greeting.txt') !== '';
}

// Ctrl-C also reaches the bot, whose end is then reported.
process.on('SIGINT', () => undefined);
try {
  const passed = await smoke();
  say(passed ? 'Passed: the spec was drafted, built, checked and merged.' : 'Did not pass.');
  process.exitCode = passed ? 0 : 1;
} finally {
  await cleanUp();
}
