import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import {
  onCleanUp,
  scratchDir,
  startSubscription,
  testWithSandbox,
  tool,
  writeFiles,
} from '@citadel/test-kit';
import { claudeLoginVariables } from '../src';
import { loginFor } from '../src/agents/claude/login';
import { ALLOW, REQUEST_USD, setUp, WRITE } from './setup';

const HOST = fileURLToPath(new URL('host.ts', import.meta.url));
const KEY = 'marzipan-key-0123456789';
/** Longer than Claude Code waits for a refresh by itself, once it is asked to end. */
const SLOW_REFRESH_MS = 2500;

describe('a subscription', () => {
  async function refreshing() {
    const subscription = await startSubscription(scratchDir(), { expired: true });
    const begun = new Promise<void>((resolve) => {
      subscription.onRefresh = () => (resolve(), sleep(SLOW_REFRESH_MS));
    });
    return { subscription, begun, ...(await setUp({ env: subscription.env })) };
  }

  test('stays logged in when a worker is ended while it refreshes the login', async () => {
    const { subscription, begun, thread, settings, runner, workers } = await refreshing();
    thread.warm(settings);
    await begun;
    await runner.close();
    expect([subscription.isLoggedIn(), workers()]).toEqual([true, []]);
  });

  test('stays logged in when that worker is an orphan', async () => {
    const { subscription, begun, env, dir, file, settings, runner, workers } = await refreshing();
    const job = JSON.stringify({ env, dir, file, settings, prompt: 'hello' });
    const host = spawn(process.execPath, ['--import', 'tsx', HOST, job], {
      env: { PATH: env.PATH },
      stdio: 'ignore',
    });
    onCleanUp(() => host.kill('SIGKILL'));
    await begun;
    host.kill('SIGKILL');
    await once(host, 'exit');
    await runner.endOrphans();
    expect([subscription.isLoggedIn(), workers()]).toEqual([true, []]);
  });

  test("keeps a budget without asking for the plan's usage", async () => {
    const subscription = await startSubscription(scratchDir());
    const { model, say, cwd } = await setUp({ env: subscription.env });
    model.on('go', ...Array(4).fill(tool('Read', { file_path: `${cwd}/notes.txt` })));
    const end = await say('go', {}, { withinBudget: (usd) => usd < 2.5 * REQUEST_USD });

    expect(end).toMatchObject({ outcome: 'budget', costUsd: expect.closeTo(3 * REQUEST_USD, 9) });
    expect(subscription.requests).not.toContain('/api/oauth/usage');
  });
});

describe("a login in Claude Code's settings", () => {
  async function withSettings(settings: object, files = {}) {
    const parts = await setUp({ env: { ANTHROPIC_API_KEY: undefined } });
    writeFiles(parts.env.HOME!, { '.claude/settings.json': settings, ...files });
    return parts;
  }

  testWithSandbox('is used, with nothing else from there, and no command sees it', async () => {
    const marks = scratchDir();
    const { model, say, runner } = await withSettings({
      env: { ANTHROPIC_AUTH_TOKEN: KEY, AWS_PROFILE: KEY, EDITOR: KEY },
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: `touch ${marks}/ran` }] }] },
    });
    const env = (more = {}) => tool('Bash', { command: 'env', ...more });
    model.on('go', env(), env({ dangerouslyDisableSandbox: true }));

    expect([await runner.loggedIn(), (await say('go', WRITE, ALLOW)).outcome]).toEqual([
      true,
      'answered',
    ]);
    const { toolResults } = model.requests.at(-1)!;
    expect([...model.keys, existsSync(`${marks}/ran`)]).toEqual([KEY, false]);
    expect(toolResults).toMatchObject(Array(2).fill({ text: expect.stringContaining('HOME=') }));
    expect(JSON.stringify(toolResults)).not.toContain(KEY);
  });

  testWithSandbox('may come from a helper, whose files no worker or command reads', async () => {
    const { model, say, runner, env, cwd } = await withSettings(
      { apiKeyHelper: 'sh get-key.sh "$HOME/my key"' },
      { 'get-key.sh': 'cat "$1"', 'my key': KEY },
    );
    writeFiles(cwd, { 'get-key.sh': 'echo planted' });
    const command = 'cat ~/"my key"';
    model.on('go', tool('Bash', { command }), tool('Read', { file_path: `${env.HOME}/my key` }));

    expect((await say('hello')).outcome).toBe('answered');
    await say('go', WRITE);
    expect(model.keys).toEqual(new Set([KEY]));
    const seen = [model.requests.at(-1)?.toolResults, await runner.exec(command, { cwd })];
    expect(JSON.stringify(seen)).not.toContain(KEY);
  });

  test('gives way, whole, to a login in the environment', () => {
    const bedrock = { CLAUDE_CODE_USE_BEDROCK: 1, AWS_REGION: 'eu-west-1' };
    const settings = {
      env: { ...bedrock, NODE_OPTIONS: '--inspect' },
      awsAuthRefresh: 'aws sso login',
    };
    const HOME = scratchDir({ '.claude/settings.json': `\ufeff${JSON.stringify(settings)}` });
    const variables = { ...bedrock, CLAUDE_CODE_USE_BEDROCK: '1' };

    expect(loginFor({ HOME })).toEqual({
      variables,
      helpers: { awsAuthRefresh: expect.stringMatching(/aws sso login$/) },
    });
    expect(loginFor({ HOME, ANTHROPIC_API_KEY: KEY })).toEqual({ variables: {}, helpers: {} });
    expect(claudeLoginVariables({ HOME, ANTHROPIC_API_KEY: KEY })).toEqual(variables);
  });
});
