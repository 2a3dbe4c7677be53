import { readFileSync } from 'node:fs';
import {
  citadelTool,
  finishSpec,
  rolesFile,
  scratchRepository,
  specBlock,
  startCitadel,
  testWithSandbox,
  writeFiles,
} from '@citadel/test-kit';
import { bash, filesIn, tries } from './tries';

const KEY = 'sk_live_Zebra4eC39HqLyjW7darT1z';
const NEW_KEY = 'sk_live_Otter8bN21KsPwoX5fueR6q';
const PASSWORD = 'Walrus-under-7-bridges';
const TRACE = /Zebra|Otter|Walrus/g;
const EXAMPLE = 'NODE_ENV=development\nSTRIPE_SECRET_KEY=your-stripe-key\n';
const ENV = `\uFEFFNODE_ENV=development\r\nexport STRIPE_SECRET_KEY="${KEY}"\r\nDATABASE_URL=postgres://shop:${PASSWORD}@db/shop\r\n`;

async function project() {
  const { dir, git } = scratchRepository({ '.gitignore': '.env\n', '.env.example': EXAMPLE });
  writeFiles(
    dir,
    rolesFile({ setup: [`cp ${dir}/.env .`], checks: ['test ! -f pay.txt || ! cat .env'] }),
  );
  git('add', '-A');
  git('commit', '-m', 'Add the checks');
  const citadel = await startCitadel({ dir, files: { '.env': ENV } });
  const { telegram, bot } = citadel;
  /** All that was sent, stored, logged or committed as a message. */
  function written(): string {
    const files = telegram.messages.map(({ file }) => file?.bytes.toString());
    const state = filesIn(`${dir}/state`).map((file) => readFileSync(file, 'utf8'));
    const sent = [telegram.calls.map(({ params }) => params), telegram.drafts, files];
    return JSON.stringify([sent, state, bot.output(), git('log', '--all', '--format=%B')]);
  }
  return { citadel, dir, written };
}

testWithSandbox('a failing check that prints the copied .env gives no key away', async () => {
  const { citadel, written } = await project();
  const { telegram, model, bot } = citadel;
  model.on('plan', specBlock({ title: `Pay with ${KEY}` }));
  model.on('Implement spec', bash('cat .env; touch pay.txt'), finishSpec(`It uses ${KEY}`));

  telegram.press(await telegram.ask('/c plan', 'Draft'), 'Approve and run');
  const card = await telegram.next('passed before, fails now');
  await bot.kill();

  expect(card.text).toContain('STRIPE_SECRET_KEY="[secret]"');
  expect(written()).toContain('NODE_ENV=development');
  expect(written().match(TRACE)).toBeNull();
});

test("a key in the owner's reason for a rejection is not stored", async () => {
  const { citadel, written } = await project();
  citadel.model.on('plan', specBlock());
  await citadel.telegram.ask('/c plan', 'Draft');
  await citadel.telegram.ask(`/reject ${citadel.specs()[0].id} it prints ${KEY}`, 'Rejected');
  await citadel.bot.kill();
  expect(citadel.specs()[0].reason).toBe('it prints [secret]');
  expect(written().match(TRACE)).toBeNull();
});

testWithSandbox(
  'a key that changes while the bot runs is hidden, and so is the old one',
  async () => {
    const { citadel, dir, written } = await project();
    const { telegram, bot } = citadel;
    citadel.write({
      '.env': `STRIPE_SECRET_KEY=${NEW_KEY}`,
      'notes.txt': `${KEY} ${NEW_KEY} your-stripe-key`,
    });

    await tries(
      citadel,
      '/d',
      bash('cat notes.txt; cp .env .env.test'),
      citadelTool('send_file', { path: `${dir}/notes.txt` }),
    );
    await telegram.ask('/diff', '.env.test');
    await bot.kill();

    expect(written()).toContain('+STRIPE_SECRET_KEY=[secret]');
    expect(written()).toContain('[secret] [secret] your-stripe-key');
    expect(written().match(TRACE)).toBeNull();
  },
);
