import { randomBytes } from 'node:crypto';
import { findBrowser } from '@citadel/job';
import {
  registryFile,
  rolesFile,
  scratchRepository,
  writeFiles,
  scratchDir,
  testWithSandbox,
} from '@citadel/test-kit';
import { examineNode } from '../../src/cli/doctor/machine';
import { commandLine } from './run';

test('doctor swallows no waiting update, and does not poll beside a running bot', async () => {
  const { dir } = scratchRepository(rolesFile({ checks: 'true' }));
  const cli = await commandLine({ dir });
  const { telegram } = cli;
  telegram.say('/help');
  writeFiles(cli.home, { 'work/job/file': randomBytes(1e6).toString('hex') });
  const idle = await cli.run(['doctor']);
  expect(idle.output).toMatch(/✓ Disk .*: [12] MB in work copies, 0 MB in caches/);
  expect(idle).toEqual({ code: 0, output: expect.stringContaining('0 problems') });
  for (const topic of ['Node', 'git', 'Claude', 'Token', 'Updates', 'project state']) {
    expect(idle.output).toContain(`✓ ${topic}`);
  }

  const bot = await cli.start();
  await telegram.next('Commands');
  const beside = await cli.run(['doctor']);
  expect(beside).toEqual({ code: 0, output: expect.stringContaining('with a bot running') });
  expect(bot.output()).not.toContain('Another program');
  const probes = telegram.calls.filter(
    ({ method, params }) => method === 'getUpdates' && params.limit,
  );
  expect(probes).toHaveLength(1);
});

testWithSandbox('doctor examines the agents in use, and no other', async () => {
  const ids = ['consultant', 'developer', 'ui-designer'];
  const files = registryFile(...ids.map((id) => ({ id, agent: 'codex' })), {
    id: 'reviewer',
    agent: 'gemini',
  });
  const cli = await commandLine({
    files,
    agents: ['codex'],
    env: { ANTHROPIC_API_KEY: undefined },
  });
  const { output } = await cli.run(['doctor'], { GEMINI_API_KEY: undefined });
  expect(output).toMatch(/✓ Codex .*\d+\.\d+.*API key.*sandbox/);
  expect(output).toMatch(/✗ Gemini .*(npm install|GEMINI_API_KEY).*needed by reviewer/);
  expect(output).not.toMatch(/[✓✗] Claude/);
});

test('doctor says when a preview has no browser', async () => {
  const cli = await commandLine({ files: rolesFile({ preview: { command: 'x', port: 3000 } }) });
  const { output } = await cli.run(['doctor'], { PATH: cli.userHome });
  // Chrome may also lie where it is usually installed.
  const isMissing = !findBrowser({ HOME: cli.userHome });
  expect(/! shop config .*no pictures.*Install Chromium/.test(output)).toBe(isMissing);
});

test('doctor reports every fault at once, each with its mend and without the token', async () => {
  const files = { ...rolesFile({ chekcs: [] }), 'state/spec_queue.json': '[{' };
  const cli = await commandLine({ files, env: { ANTHROPIC_API_KEY: undefined } });
  writeFiles(cli.home, { 'private/citadel.db': 'not a database, and long enough to be read' });
  cli.telegram.setWebhook('https://hooks.example.com/private-path');
  const { code, output } = await cli.run(['doctor'], {
    PATH: cli.userHome,
    CITADEL_DASHBOARD_PORT: 'http',
  });

  expect(code).toBe(1);
  expect(output).toMatch(/! git .*Install git/);
  expect(output).toMatch(/✗ Home .*citadel\.db/);
  expect(output).toMatch(/✗ Dashboard .*must be a port number/);
  expect(output).toMatch(/✗ Claude .*citadel login/);
  expect(output).toMatch(/✗ Updates .*hooks\.example\.com.*--remove-webhook/);
  expect(output).toMatch(/✗ shop config .*Did you mean "checks"/);
  expect(output).toMatch(/✗ shop state .*spec_queue\.json/);
  if (process.platform === 'linux') expect(output).toMatch(/! Sandbox .*install bubblewrap/);
  expect(output).not.toMatch(/private-path|\n\s+at /);
  expect(output).not.toContain(cli.telegram.token);
});

testWithSandbox(
  'doctor runs a real check, and so finds what a bare sandbox does not show',
  async () => {
    const cli = await commandLine();
    const TMPDIR = scratchDir({ [`confined-${process.getuid()}`]: 'in the way' });

    const { output } = await cli.run(['doctor'], { TMPDIR });

    expect(output).toMatch(/✗ Sandbox .*no check can run.*confined-/);
  },
);

test('doctor tells a second poller from a refused token', async () => {
  const cli = await commandLine();
  cli.telegram.fail('getUpdates', 'conflict');
  expect((await cli.run(['doctor'])).output).toMatch(/✗ Updates .*Another program/);
  const refused = await cli.run(['doctor'], { TELEGRAM_BOT_TOKEN: '1:wrong' });
  expect(refused.output).toMatch(/✗ Token .*@BotFather/);
});

test('a bot can start while the doctor is at work', async () => {
  const cli = await commandLine();
  await (await cli.start()).kill('SIGKILL');
  await new Promise<void>((listening) => {
    const unhook = cli.telegram.before('getWebhookInfo', () => {
      unhook();
      listening();
      return 'hang';
    });
    cli.begin(['doctor']);
  });
  await cli.start();
  expect((await cli.telegram.ask('/help')).text).toContain('Commands');
});

test.each([
  ['20.9.0', 'problem'],
  ['20.19.0', 'ok'],
  ['24.1.0', 'ok'],
])('Node %s is found %s', (version, level) => {
  expect(examineNode(version, '>=20.19').level).toBe(level);
});

testWithSandbox(
  'with --run-checks, doctor says which checks cannot work, and how to mend that',
  async () => {
    const { dir } = scratchRepository(rolesFile({ checks: ['true', 'no-such-tool'] }));
    const cli = await commandLine({ dir });
    const { code, output } = await cli.run(['doctor', '--run-checks']);
    expect(output).toMatch(/✓ project checks +true passes/);
    expect(output).toMatch(
      /✗ project checks +no-such-tool cannot work. no-such-tool is not installed/,
    );
    expect(code).toBe(1);
  },
);
