import { statSync } from 'node:fs';
import { join } from 'node:path';
import { rolesFile, testWithSandbox, until } from '@citadel/test-kit';
import { commandLine, UNSET } from './run';

const NODE_PROJECT = {
  'package.json': { scripts: { test: 'jest' }, devDependencies: { jest: '*' } },
  'package-lock.json': {},
};

test('init takes a new machine to a bot that starts with no flag and no variable', async () => {
  const cli = await commandLine({ env: UNSET, files: NODE_PROJECT });
  const { telegram } = cli;
  const init = cli.begin(['init', '--token', '-']);
  init.child.stdin.end(
    `Use this token to access the HTTP API:\r\n${telegram.token}\r\nKeep it safe.`,
  );
  const [, code] = await until(() => /\?start=(\w+)/.exec(init.output()));
  telegram.say(`/start ${code}`);
  await telegram.next('You are now the owner');

  expect(await init.exited).toBe(0);
  expect(init.output()).not.toContain(telegram.token);
  expect(cli.account()).toMatchObject({ botToken: telegram.token, ownerId: telegram.ownerId });
  expect(statSync(cli.accountFile).mode & 0o777).toBe(0o600);
  const roles = JSON.parse(cli.read('config/project_roles.json'));
  // What is inferred is shown and not written down, so that it follows the project.
  expect(init.output()).toMatch(/npm test[^]*npm ci/);
  expect(roles).toEqual({ $schema: expect.any(String), version: 1 });
  const workers = JSON.parse(cli.read('config/workers_registry.json'));
  // Both schemas are found from any clone of the project.
  const schemaOf = ({ $schema }) => JSON.parse(cli.read(join('config', $schema)));
  expect(schemaOf(roles).properties).toHaveProperty('checks');
  expect(schemaOf(workers).properties).toHaveProperty('workers');

  telegram.say('/workers');
  cli.begin(['start'], {}, cli.userHome);
  await telegram.next('serving shop');
  await telegram.next('Consultant');
});

test('init overwrites no config, token or owner, unless told to or the token is revoked', async () => {
  const cli = await commandLine({ env: UNSET, files: rolesFile({ checks: 'make mine' }) });
  const { telegram } = cli;
  const before = cli.read('config/project_roles.json');
  cli.write({ 'config/schemas/workers_registry.schema.json': 'mine' });
  const first = await cli.run(['init', '--token', telegram.token, '--owner', '7']);
  expect(first).toMatchObject({ code: 0, output: expect.stringContaining('Kept config/project') });

  expect((await cli.run(['init', '--check', 'make other'])).output).toContain('not applied');

  const rival = await cli.run(['init', '--owner', '8']);
  expect(rival).toMatchObject({ code: 1, output: expect.stringContaining('--replace') });
  expect(cli.account().ownerId).toBe(7);

  const token = '4242:a-new-token-after-the-first-was-revoked';
  telegram.configure({ token });
  expect((await cli.run(['init', '--token', token])).code).toBe(0);
  expect((await cli.run(['init', '--owner', '8', '--replace'])).code).toBe(0);
  expect(cli.account()).toMatchObject({ botToken: token, ownerId: 8 });
  expect(cli.read('config/project_roles.json')).toBe(before);
  expect(cli.read('config/schemas/workers_registry.schema.json')).toBe('mine');
});

test('without a terminal, init names the flag that it needs and stores no bad token', async () => {
  const cli = await commandLine({ env: UNSET });
  const { telegram } = cli;
  const failure = (text: string) => ({ code: 1, output: expect.stringContaining(text) });
  expect(await cli.run(['init'])).toEqual(failure('--token'));
  expect(await cli.run(['init', '--token', '1:wrong'])).toEqual(failure('refuses the bot token'));
  expect(await cli.run(['init'], {}, cli.userHome)).toEqual(failure('is your home folder'));
  expect(cli.account().botToken).toBeUndefined();
  expect(cli.has('config')).toBe(false);

  telegram.setWebhook('https://hooks.example.com/private-path');
  const flags = [
    'init',
    '--token',
    telegram.token,
    '--no-pair',
    '--check',
    'make prove',
    '--setup',
    '',
  ];
  expect(await cli.run(flags)).toEqual(failure('--remove-webhook'));
  expect((await cli.run([...flags, '--remove-webhook'])).code).toBe(0);
  expect(telegram.calls.filter(({ method }) => method === 'deleteWebhook')).toHaveLength(1);
  const roles = JSON.parse(cli.read('config/project_roles.json'));
  expect(roles).toEqual({ $schema: expect.any(String), version: 1, checks: ['make prove'] });
});

testWithSandbox('with --run-checks, init tries the checks that it has set up', async () => {
  const cli = await commandLine({ env: UNSET });
  const flags = ['--no-telegram', '--check', 'no-such-tool', '--run-checks'];
  expect(await cli.run(['init', ...flags])).toEqual({
    code: 0,
    output: expect.stringContaining('no-such-tool is not installed'),
  });
});
