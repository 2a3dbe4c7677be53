import { execFileSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { chmodSync, existsSync, writeFileSync } from 'node:fs';
import { testWithSandbox, until, writeFiles } from '@citadel/test-kit';
import type { PermissionRequest } from '../../src';
import { execConfined, probeSandbox } from '../../src/sandbox';
import { adviceFor } from '../../src/sandbox/advice';
import { machine, SECRET, viaProxy, webServer } from './setup';

const sandbox = { works: true } as const;
const broken = { works: false, reason: 'There is none.', mend: 'Install it.' } as const;
const processes = () =>
  execFileSync('ps', ['-Aww', '-o', 'pgid=,stat=,args='], { encoding: 'utf8' });
const waitFor = (file: string) => `until [ -e ${file} ]; do sleep 0.02; done`;

testWithSandbox('the probe finds a working sandbox', async () => {
  expect(await probeSandbox({ PATH: process.env.PATH })).toEqual({ works: true });
});

test('the probe tells a blocked sandbox from a missing one', async () => {
  const { at } = machine({ 'bin/bwrap': '#!/bin/sh\necho "bwrap: No permissions" >&2; exit 1' });
  execFileSync('chmod', ['+x', at('bin/bwrap')]);

  expect(await probeSandbox({ PATH: at('bin') })).toEqual({
    works: false,
    reason: expect.stringContaining('No permissions'),
    mend: expect.stringContaining('user namespaces'),
  });
});

test.each([
  ['Ubuntu 22.04', 'Unknown option --disable-userns', {}, /older than 0\.8.*conda-forge/],
  ['Ubuntu 24.04', 'setting up uid map', { restrictsNamespaces: true }, /userns=0$/],
  [
    'Ubuntu 25.04',
    'No permissions',
    { restrictsNamespaces: true, hasBwrapProfile: true },
    /userns=0 && .*apparmor_parser -R/,
  ],
  [
    'Docker on Ubuntu',
    'Failed to make / slave',
    { restrictsNamespaces: true, isContainer: true },
    /apparmor=unconfined.*on its host.*userns=0/,
  ],
])('the advice fits %s', (_, complaint, host, advice) => {
  const plain = { isContainer: false, restrictsNamespaces: false, hasBwrapProfile: false };

  expect(adviceFor(`bwrap: ${complaint}`, { ...plain, ...host })).toMatch(advice);
});

testWithSandbox(
  'a command works in its folder, and gives its exit code and both streams in order',
  async () => {
    const { cwd, env, git, list } = machine();
    git('@', 'init');
    const command = `echo "it's 1"; echo 2 > /dev/stderr; mktemp > made; git add -A; git commit -qm Start; echo 3; exit 7`;

    const result = await execConfined(command, { cwd, env, sandbox });

    expect(result).toMatchObject({ outcome: 'exited', exitCode: 7, output: "it's 1\n2\n3\n" });
    expect([git('@', 'ls-files'), list('@')]).toEqual([
      'made\nreadme.txt',
      ['.git', 'made', 'readme.txt'],
    ]);
  },
);

testWithSandbox('pnpm gets folders that it can write, and Yarn the way out', async () => {
  const { at, cwd, env } = machine({ 'home/pnpm/.keep': '', 'run/.keep': '' });
  const command =
    'mkdir -p "$PNPM_HOME/store" "$XDG_RUNTIME_DIR/locks" && test "$YARN_HTTPS_PROXY" = "${HTTPS_PROXY:?}"';
  const owners = { ...env, PNPM_HOME: at('home/pnpm'), XDG_RUNTIME_DIR: at('run') };

  expect(await execConfined(command, { cwd, env: owners, sandbox })).toMatchObject({ exitCode: 0 });
});

testWithSandbox("a command is confined as a worker's is", async () => {
  const { at, cwd, env, git, list, text } = machine({
    ...{ 'home/.ssh/id': SECRET, 'data [1]/token': SECRET, '@/state/queue': 'kept' },
  });
  git('@', 'init', '--template=');
  const inGit = list('@/.git');
  const targets =
    'state/queue config/workers.json ../beside .git/hooks/pre-commit .git/commondir .claude/settings.json';
  const command = `git config a.b planted; for f in ${targets}; do echo . > $f; done; mv config moved
    grep -Rs marz.pan ..; env; cat /proc/*/environ; unshare --user true && echo can-remount`;
  const confinement = {
    denyRead: [at('data [1]')],
    denyWrite: [at('@/state'), at('@/config/workers.json')],
  };

  const { output } = await execConfined(command, {
    cwd,
    env: { ...env, ANTHROPIC_API_KEY: SECRET, NPM_TOKEN: SECRET },
    sandbox,
    confinement,
  });

  expect(output).toContain('HOME=');
  expect(output).not.toMatch(/marzipan|can-remount/);
  expect([list('@'), text('@/state/queue')]).toEqual([['.git', 'readme.txt', 'state'], 'kept']);
  expect([existsSync(at('beside')), list('@/.git')]).toEqual([false, inGit]);
  expect(text('@/.git/config')).not.toContain('planted');
});

testWithSandbox(
  "commands run side by side, and one's end does not free a path for the other",
  async () => {
    const { at, cwd, env, list } = machine();
    const run = (command: string, ...denied: string[]) =>
      execConfined(command, { cwd, env, sandbox, confinement: { denyWrite: denied.map(at) } });

    const first = run(`touch first; ${waitFor('second')}; echo > b`, '@/a', '@/b');
    await until(() => existsSync(at('@/first')));
    const second = run(`touch second; ${waitFor('go')}; echo > a; echo > b`, '@/a');
    expect(await first).toMatchObject({ exitCode: 1 });
    writeFiles(cwd, { go: '' });

    expect(await second).toMatchObject({ exitCode: 0 });
    expect(list('@')).toEqual(['b', 'first', 'go', 'readme.txt', 'second']);
  },
);

testWithSandbox('a command reaches allowed hosts, and is asked once about any other', async () => {
  const { cwd, env } = machine();
  const [listed, other] = [await webServer(), await webServer()];
  const command = [listed, other, other].map(({ url }) => viaProxy(url)).join('; ');
  const options = {
    cwd,
    env,
    sandbox,
    confinement: { allowedHosts: [`127.0.0.1:${listed.port}`] },
  };
  const asked: PermissionRequest[] = [];

  await execConfined(command, options);
  expect([listed.hits, other.hits]).toEqual([['/'], []]);

  await execConfined(command, {
    ...options,
    onPermission: async (request) => (asked.push(request), 'once'),
  });
  expect([other.hits, asked]).toEqual([
    ['/', '/'],
    [{ kind: 'host', subject: '127.0.0.1', detail: command }],
  ]);
});

testWithSandbox('a cancelled command leaves no process and no placeholder', async () => {
  const { at, cwd, env, list } = machine();
  const sleep = `sleep ${randomInt(1e6, 1e7)}`;
  const stop = new AbortController();
  const options = { cwd, env, sandbox, signal: stop.signal };

  const running = execConfined(`trap '' TERM; set -m; ${sleep} & touch ready; ${sleep}`, options);
  await until(() => existsSync(at('@/ready')));
  // The launcher's group holds the sandbox's proxies, and the shell that names the command.
  const groups = processes().match(new RegExp(`(?<=^ *)\\d+(?= .*${sleep})`, 'gm'))!;
  stop.abort();

  expect(await running).toMatchObject({ outcome: 'cancelled' });
  expect(list('@')).toEqual(['readme.txt', 'ready']);
  await until(() => !new RegExp(`${sleep}|^ *(${groups.join('|')}) [^Z]`, 'm').test(processes()));
});

testWithSandbox(
  'a command that takes too long is ended, and a long output keeps both ends',
  async () => {
    const { cwd, env } = machine();

    const slow = await execConfined('sleep 600', { cwd, env, sandbox, timeoutMs: 50 });
    const { output } = await execConfined('seq 1 500000', { cwd, env, sandbox });

    expect(slow.outcome).toBe('timed-out');
    expect(output).toMatch(/^1\n2\n.*characters left out.*\n500000\n$/s);
    expect(output.length).toBeLessThan(65_000);
  },
);

test('without a sandbox a command runs only when it is allowed', async () => {
  const { cwd, env, list } = machine();
  const options = { cwd, env: { ...env, ANTHROPIC_API_KEY: SECRET }, sandbox: broken };
  const command = 'touch ran; echo "key=$ANTHROPIC_API_KEY"; sleep 600 &';
  const stop = new AbortController();
  const asked: PermissionRequest[] = [];

  const results = [
    await execConfined(command, options),
    await execConfined(command, { ...options, onPermission: async () => ({ deny: 'Not now.' }) }),
    await execConfined(command, {
      ...options,
      signal: stop.signal,
      onPermission: () => new Promise(() => stop.abort()),
    }),
  ];
  expect(results).toMatchObject([
    { outcome: 'denied' },
    { outcome: 'denied', output: 'Not now.' },
    { outcome: 'cancelled' },
  ]);
  expect(list('@')).toEqual(['readme.txt']);

  const allowed = await execConfined(command, {
    ...options,
    onPermission: async (request) => (asked.push(request), 'once'),
  });
  expect(allowed).toMatchObject({ outcome: 'exited', exitCode: 0, output: 'key=\n' });
  expect(asked).toMatchObject([{ kind: 'command', subject: command }]);
});

test('a command does not start when its folder, or the sandbox it was promised, is gone', async () => {
  const { at, cwd, env, list, pathWith } = machine();
  const PATH = pathWith('bash', 'touch');

  const homeless = await execConfined('true', { cwd: at('missing'), env, sandbox });
  const bare = await execConfined('touch ran', { cwd, env: { ...env, PATH }, sandbox });

  expect(homeless).toMatchObject({
    outcome: 'cannot-start',
    output: expect.stringContaining('missing'),
  });
  expect(bare).toMatchObject({
    outcome: 'cannot-start',
    output: expect.stringContaining('bubblewrap'),
  });
  expect(list('@')).toEqual(['readme.txt']);
});

testWithSandbox('breaking its own repository does not open the one around it', async () => {
  const { at, cwd, env, git } = machine();
  git('@', 'init');
  git('@', 'init', '..');
  const options = { cwd, env, sandbox };

  expect(await execConfined('echo x > .git/HEAD', options)).toMatchObject({ exitCode: 0 });
  const { output } = await execConfined('touch ../.git/planted', options);

  expect(output).toContain('planted');
  expect(existsSync(at('@/../.git/planted'))).toBe(false);
});

testWithSandbox("a program on PATH in a work copy's project runs only in the sandbox", async () => {
  const { at, cwd, env } = machine({ 'project/bin/own': '#!/bin/sh\necho found\n' });
  for (const name of ['git', 'bwrap']) {
    writeFileSync(at(`project/bin/${name}`), `#!/bin/sh\n: > ${at('ran')}\n`, { mode: 0o755 });
  }
  chmodSync(at('project/bin/own'), 0o755);

  const { output } = await execConfined('own', {
    cwd,
    env: { ...env, PATH: `${at('project/bin')}:${env.PATH}` },
    confinement: { workCopy: true, denyWrite: [at('project')] },
    sandbox: { works: true },
  });

  expect([existsSync(at('ran')), output]).toEqual([false, 'found\n']);
});
