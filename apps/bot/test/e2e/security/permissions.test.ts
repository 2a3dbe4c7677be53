import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import {
  finishSpec,
  rolesFile,
  scratchDir,
  specQueue,
  startCitadel,
  testWithSandbox,
  webServer,
} from '@citadel/test-kit';
import {
  bash,
  decide,
  fetchPage,
  nextCard,
  settled,
  statuses,
  tries,
  unconfined,
  write,
} from './tries';

testWithSandbox('the owner allows once, allows for the run, or denies', async () => {
  const citadel = await startCitadel();
  const { telegram } = citadel;
  const outside = scratchDir();
  const command = `echo x >> ${outside}/count`;
  const count = () => readFileSync(`${outside}/count`, 'utf8').length / 2;

  const first = tries(citadel, '/d', ...Array(4).fill(unconfined(command)), write(`${outside}/a`));
  const once = await decide(citadel, 'Allow once');
  const second = await nextCard(citadel);
  telegram.press(once, 'Allow for this run');
  await telegram.next('no longer waiting');
  telegram.press(second, 'Allow once', { from: 666 });
  telegram.say('/c yes', { replyTo: second });
  await settled(citadel);
  expect(count()).toBe(1);
  telegram.press(second, 'Allow for this run');
  const writing = await decide(citadel, 'Deny');

  expect((await first).at(-1)).toContain('The owner denied this');
  expect([count(), readdirSync(outside)]).toEqual([4, ['count']]);
  expect(once.text).toContain(`\n${command}\n`);
  expect(writing.text).toContain(`${outside}/a`);
  expect(
    [once, second, writing].map(({ text, buttons }) => [text.split('\n').at(-1), buttons]),
  ).toEqual([
    ['✅ Allowed once.', []],
    ['✅ Allowed for this run.', []],
    ['🚫 Denied.', []],
  ]);

  const disguised = `${command} # \u202egnp\u200b${'\n'.repeat(30)}ls`;
  const later = tries(citadel, '/d', unconfined(command), unconfined(disguised));
  await decide(citadel, 'Deny');
  const padded = await decide(citadel, 'Deny');
  await later;
  expect(padded.text).toMatch(/# ⟨U\+202E⟩gnp⟨U\+200B⟩[^]*Read it from its start/);
  expect(count()).toBe(4);
});

testWithSandbox('a host outside allowedHosts is asked, and no answer in time is a no', async () => {
  const citadel = await startCitadel({ files: rolesFile({ askTimeoutMinutes: 0.01 }) });
  const server = await webServer();
  const curl = `curl -sS --noproxy '' ${server.url}`;
  const cards = () => citadel.telegram.messages.filter(({ text }) => text.includes('🔐'));

  const results = await tries(citadel, '/d', bash(curl), unconfined(curl));

  expect(server.hits).toEqual([]);
  expect(results[1]).toContain('No answer in 1 s, so it was denied');
  expect(cards().map(({ text }) => text)).toEqual([
    expect.stringContaining(`${curl}\n\n⌛ No answer in 1 s`),
    expect.stringMatching(/outside the sandbox[^]*⌛ No answer in 1 s/),
  ]);

  const sent = citadel.telegram.calls.find(({ params }) => params.text?.includes('🔐'));
  expect(JSON.stringify(sent.params.reply_markup).match(/Allow [a-z ]+/g)).toEqual([
    'Allow for this run',
  ]);

  citadel.write(rolesFile({ askTimeoutMinutes: 0.01, allowedHosts: ['127.0.0.1'] }));
  await citadel.bot.prints('Reloaded');
  await tries(citadel, '/d', bash(curl));
  expect([server.hits, cards().length]).toEqual([['/'], 2]);
});

test('with no sandbox, start-up gives the mend, and every command and check is asked', async () => {
  const PATH = scratchDir();
  for (const name of ['bash', 'sh', 'git', 'touch']) {
    const found = execFileSync('sh', ['-c', `command -v ${name}`], { encoding: 'utf8' });
    symlinkSync(found.trim(), join(PATH, name));
  }
  const citadel = await startCitadel({
    files: { ...rolesFile({ checks: ['touch checked'] }), ...specQueue({ id: 'job' }) },
    env: { PATH },
  });
  const { telegram, model, bot, has } = citadel;
  await bot.prints('apt-get install bubblewrap socat');

  const run = tries(
    citadel,
    '/d',
    bash('touch denied'),
    bash('echo $TELEGRAM_BOT_TOKEN. > allowed'),
  );
  const card = await decide(citadel, 'Deny');
  await decide(citadel, 'Allow once');
  await run;
  expect(card.text).toMatch(/touch denied[^]*bwrap is not installed/);
  expect([has('denied'), citadel.read('allowed')]).toEqual([false, '.\n']);

  model.on('Implement spec job', finishSpec());
  telegram.say('/run job');
  expect((await decide(citadel, 'Deny')).text).toContain('touch checked');
  const check = await nextCard(citadel);
  expect([has('checked'), statuses(citadel)]).toEqual([false, ['executing']]);
  telegram.press(check, 'Allow once');
  await telegram.next('✅ Done');
  expect(has('checked')).toBe(true);
});

test("a terminal worker's WebFetch is asked for a host outside allowedHosts, and for no other", async () => {
  // Every name leads to the test's own server, so an allowed fetch ends at the address rule.
  const resolver = `require('dns').promises.lookup = async () => [{ address: '127.0.0.1' }];`;
  const server = await webServer();
  const citadel = await startCitadel({
    files: rolesFile({ allowedHosts: ['*.docs.invalid'] }),
    env: {
      NODE_OPTIONS: `--require "${scratchDir({ 'dns.cjs': resolver })}/dns.cjs"`,
      HTTPS_PROXY: server.url,
      NO_PROXY: '127.0.0.1',
    },
  });
  const pages = ['https://api.docs.invalid/a', 'https://other.invalid/?q=1'];

  const run = tries(citadel, '/d', ...pages.map(fetchPage));
  const card = await nextCard(citadel);
  const offered = card.buttons.map(({ label }) => label);
  citadel.telegram.press(card, 'Deny');
  const results = await run;

  expect(offered).toEqual(['Allow once', 'Deny', 'Allow for this run']);
  expect(card.text).toMatch(/not in allowedHosts[^]*https:\/\/other\.invalid\/\?q=1/);
  expect(results).toEqual([
    expect.stringContaining('api.docs.invalid is a loopback'),
    expect.stringContaining('The owner denied this'),
  ]);
});
