import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { rolesFile, scratchDir, specQueue, writeFiles } from '@citadel/test-kit';
import { commandLine } from './run';

test('help and the version go to standard output, and a usage error exits with 2', async () => {
  const { runOffline: run } = await commandLine();
  expect(run(['--version'])).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d+\./) });
  expect(run(['--help'])).toMatchObject({ status: 0, stdout: expect.stringContaining('doctor') });
  expect(run(['docter'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining('Did you mean doctor?'),
  });
  expect(run(['project', 'remove']).status).toBe(2);
  // Whatever is not proven gives 1.
  expect([run(['prove', '--prof']).status, run(['prove', '--help']).status]).toEqual([1, 0]);
});

test('login hands over to the bundled Claude Code', async () => {
  const { status, stdout } = (await commandLine()).runOffline(['login', '--', '--help']);
  expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining('auth login') });
});

test('projects are added once, listed, and removed even when their folder is gone', async () => {
  const { runOffline: run, dir } = await commandLine();
  const other = scratchDir({ 'blog/README': '', 'shop/README': '' });
  const names = () =>
    JSON.parse(run(['project', 'list', '--json']).stdout).map(({ name }: any) => name);
  for (const folder of ['.', `${dir}/`, join(other, 'blog')]) run(['project', 'add', folder]);
  expect(run(['project', 'add', join(other, 'shop')]).stderr).toContain('both be called');
  expect(names()).toEqual(['shop', 'blog']);
  expect(run(['service', '--project', 'blog']).stdout).toContain(join(other, 'blog'));
  expect(run(['project', 'remove', '']).status).toBe(1);

  rmSync(join(other, 'blog'), { recursive: true });
  expect(run(['start']).stderr).toContain('citadel project remove blog');
  expect(run(['project', 'remove', 'Blog']).status).toBe(0);
  expect(run(['project', 'remove', 'blog']).status).toBe(1);
  expect(run(['project', 'list']).stdout).toBe(`shop  ${dir}\n`);
});

test('specs lists those of the project around you, as harmless text or as JSON', async () => {
  const title = 'Red \u001b[31m\nline';
  const files = specQueue({ id: 'one', title }, { id: 'second', status: 'draft', mine: 1 });
  const { runOffline: run, dir, userHome } = await commandLine({ files });
  expect(run(['specs']).stdout).toBe(
    'one     approved  Red ⟨U+001B⟩[31m line\nsecond  draft     Add a cache\n',
  );
  expect(run(['specs', '--json'], {}, userHome).stdout).toBe('[]\n');

  for (const folder of [dir, userHome]) run(['project', 'add', folder]);
  mkdirSync(join(dir, 'src'));
  const json = [{ id: 'one', title, project: 'shop' }, { mine: 1 }];
  expect(JSON.parse(run(['specs', '--json'], {}, join(dir, 'src')).stdout)).toMatchObject(json);
  expect(
    JSON.parse(run(['specs', '--json', '--project', 'shop'], {}, userHome).stdout),
  ).toMatchObject(json);
});

describe('start ends with one message, no stack and no secret', () => {
  const WRONG = '1:a-token-that-telegram-has-revoked';
  test.each([
    ['a refused token', { env: { TELEGRAM_BOT_TOKEN: WRONG } }, 'refuses the bot token'],
    ['half a token', { env: { TELEGRAM_BOT_TOKEN: WRONG.slice(2) } }, 'malformed'],
    ['an owner by name', { env: { CITADEL_OWNER_ID: '@me' } }, 'numeric'],
    [
      'the bot as its own owner',
      { env: { TELEGRAM_BOT_TOKEN: WRONG, CITADEL_OWNER_ID: '1' } },
      "bot's own id",
    ],
    ['a file named state', { files: { state: 'on' } }, 'is a file'],
    ['an empty path', { flags: ['--project', ''] }, 'path is empty'],
    ['a path through a file', { files: { a: '' }, flags: ['--project', 'a/b'] }, 'no folder'],
    ['state among the config', { flags: ['--state-dir', 'config'] }, 'folder of its own'],
    ['bad config', { files: rolesFile({ chekcs: [] }) }, 'Did you mean "checks"'],
    ['a home under a file', { env: { CITADEL_HOME: '/dev/null/home' } }, 'CITADEL_HOME'],
    ['a damaged account', { home: { 'private/account.json': `{"botToken": ${WRONG}` } }, 'damaged'],
    ['a damaged project list', { home: { 'projects.json': '{' } }, 'projects.json'],
    ['a damaged database', { home: { 'private/citadel.db': 'x'.repeat(200) } }, 'citadel.db'],
  ])('on %s', async (_, { home = {}, flags = [], ...options }: any, cause) => {
    const cli = await commandLine(options);
    writeFiles(cli.home, home);
    const { code, output } = await cli.run(['start', ...flags], { NO_COLOR: '1' });
    expect(code).toBe(1);
    expect(output.match(/^error: .*/gm)).toEqual([expect.stringContaining(cause)]);
    expect(output).not.toMatch(/\n\s+at |a-token-that/);
    expect(output).not.toContain('\u001b');
  });
});
