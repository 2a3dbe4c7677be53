import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { cleanUp, registryFile, scratchRepository, setStage, until } from '../test-kit';
import { narrate, scriptedOwner } from './owner';
import { scriptModel } from './script';

/** Open from the start, so that an early Enter is not taken for the last one. */
const keyboard =
  process.stdin.isTTY && process.stdout.isTTY
    ? createInterface({ input: process.stdin })
    : undefined;

async function play(): Promise<void> {
  const shop = scratchRepository(undefined, { name: 'shop' });
  cpSync(new URL('sample', import.meta.url), shop.dir, { recursive: true });
  shop.commit({}, 'Open the shop');
  const env = { TELEGRAM_BOT_TOKEN: undefined, CITADEL_DASHBOARD_PORT: '0' };
  const stage = await setStage({ dir: shop.dir, env });
  scriptModel(stage.model);

  narrate(
    'The model and the owner in this demo are scripted, so it needs no account.\n' +
      '# Citadel, Claude Code, git, the files and the tests are real.',
  );
  const bot = stage.spawn();
  const owner = scriptedOwner(bot);
  const link = await owner.sees(/Dashboard: (\S+)\n/);
  console.log();

  owner.send('/c how should we add caching?');
  const id = await owner.sees(/Draft · (\w+)[^]*Reject\n/);
  owner.send(`/approve ${id}`);
  await owner.sees(/Approved[^]*Run\n/);
  owner.send('/d implement it');

  const sentBack = async (words: string) => {
    const replies = () => stage.model.requests.flatMap(({ toolResults }) => toolResults);
    return (await until(() => replies().find(({ text }) => text.includes(words)), words)).text;
  };
  const failure = indent(await sentBack('Tries left'), 3);
  narrate(`The developer said "done", but Citadel ran the checks and sent it back:\n${failure}`);
  const doubt = indent(await sentBack('the proof does not hold'), 2);
  narrate(`Now all is green, but the new test is hollow. Citadel caught that too:\n${doubt}`);
  await owner.sees(/Ready to merge[^]*Discard\n/);
  owner.send(`/diff ${id}`);
  await owner.sees(/cache\.delete[^]*\n\n/);
  owner.send(`/merge ${id}`);
  await owner.sees(/Merged[^]*Undo\n/);
  narrate(`git log\n${indent(shop.git('log', '--oneline'))}`);

  narrate('A new worker is added to config/workers_registry.json, with no restart.');
  stage.write(registryFile({ id: 'auditor', type: 'chat', label: 'Auditor', icon: '🕵️' }));
  await owner.sees(/Reloaded.*\n/);
  console.log();
  owner.send('/w auditor any risk in that cache?');
  await owner.sees(/for ever\.\n/);
  owner.send('/specs');
  await owner.sees(/· done[^]*\n\n/);

  if (!stage.read('src/prices.js').includes('cache.delete')) throw new Error('Nothing landed.');
  narrate('That was the whole loop. For a real project: npm start -- --project DIR');
  if (keyboard && !process.stdin.readableEnded) {
    narrate(`See it on the dashboard: ${link}\n# Press Enter to end the demo.`);
    await Promise.race([once(keyboard, 'line'), once(keyboard, 'close')]);
  }
}

/** The first lines that say something: no fence, and none of npm's echo. */
const indent = (text: string, most = 5) =>
  (text.match(/^(?!```|> ).+/gm) ?? []).slice(0, most).join('\n').replaceAll(/^/gm, '#   ');

let leaving: Promise<void> | undefined;
const leave = (code: number) => void (leaving ??= cleanUp().finally(() => process.exit(code)));
process.on('SIGINT', () => leave(130));
// The reader has gone, as in `npm run demo | head`.
process.stdout.on('error', () => leave(0));
try {
  await play();
} finally {
  keyboard?.close();
  await cleanUp();
}
