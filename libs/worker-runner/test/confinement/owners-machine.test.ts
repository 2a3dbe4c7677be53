import { execFileSync } from 'node:child_process';
import { linkSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { testWithSandbox, tool } from '@citadel/test-kit';
import { execConfined } from '../../src/sandbox';
import { bash, machine, read, viaProxy, webServer, worker, write } from './setup';

const sandbox = { works: true } as const;

/** A machine whose owner installs packages as pnpm, Bun and uv do. */
function withStore(files = {}) {
  const made = machine({ 'store/file': 'stored', ...files });
  function install(name: string) {
    mkdirSync(dirname(made.at(name)), { recursive: true });
    linkSync(made.at('store/file'), made.at(name));
    return made.at(name);
  }
  return { ...made, install };
}

testWithSandbox("a writer's edit to a hard-linked package stays in its folder", async () => {
  const { at, cwd, install, text } = withStore();
  const [edited, written] = ['@/node_modules/a/index.js', '@/node_modules/b/index.js'].map(install);
  const writer = await worker(at('home'), { cwd, access: 'write' });

  await writer.tries(
    read(edited),
    tool('Edit', { file_path: edited, old_string: 'stored', new_string: 'edited' }),
    read(written),
    write(written),
  );
  expect(text('store/file')).toBe('stored');
  await writer.tries(bash('true'));
  install('@/node_modules/a/later.js');
  await writer.tries(bash('echo more >> node_modules/a/later.js'));

  expect(text('store/file')).toBe('stored');
  expect(
    ['a/index.js', 'b/index.js', 'a/later.js'].map((n) => text(`@/node_modules/${n}`)),
  ).toEqual(['edited', 'planted', 'storedmore\n']);
});

testWithSandbox(
  'a package gets a copy with its mode and time, and links within the folder stay',
  async () => {
    const { at, cwd, env, install, list, text } = withStore({ '@/target/built': 'built' });
    execFileSync('sh', ['-c', 'chmod 775 store/file; touch -t 202001010000 store/file'], {
      cwd: at(''),
    });
    const { mode, mtimeMs } = statSync(install('@/.venv/lib/a.py'));
    install('@/.venv/lib/b.py');
    linkSync(at('@/target/built'), at('@/target/same'));

    await execConfined('echo more >> .venv/lib/b.py', { cwd, env, sandbox });

    expect([text('store/file'), list('@/.venv/lib')]).toEqual(['stored', ['a.py', 'b.py']]);
    expect(statSync(at('@/.venv/lib/a.py'))).toMatchObject({ mode, mtimeMs, nlink: 1 });
    expect(statSync(at('@/target/same')).nlink).toBe(2);
  },
);

testWithSandbox('in a clean checkout, a command can make no hard link that leads out', async () => {
  const { at, cwd, env } = withStore();
  const options = { cwd, env, sandbox, isCleanCheckout: true };

  const { output } = await execConfined(
    `cat '${at('store/file')}'; ln '${at('store/file')}' mine`,
    options,
  );

  expect(output).toMatch(/^stored.*ln: /s);
  expect(statSync(at('store/file')).nlink).toBe(1);
});

testWithSandbox(
  "the owner's pnpm packages are read-only and not copied, and caches work",
  async () => {
    const { at, cwd, env, install, text } = withStore();
    const manifest = install('@/node_modules/.pnpm/a@1.0.0/node_modules/a/package.json');
    writeFileSync(at('@/node_modules/.modules.yaml'), `storeDir: ${at('store')}\n`);
    const command = 'echo more >> node_modules/.pnpm/a*/*/a/package.json; mkdir node_modules/.vite';

    const result = await execConfined(command, { cwd, env, sandbox });

    expect([result, text('store/file')]).toMatchObject([{ exitCode: 0 }, 'stored']);
    expect(statSync(manifest).nlink).toBe(2);
  },
);

testWithSandbox("a borrowed environment does not lead to the owner's store", async () => {
  const { at, cwd, install, link, text } = withStore();
  const lent = install('owner/.venv/lib/a.py');
  link('@/.venv', 'owner/.venv');
  const writer = await worker(at('home'), { cwd, access: 'write' });
  writer.answer = () => 'once';

  await writer.tries(
    bash('echo more >> .venv/lib/a.py; ln .venv/lib/a.py b.py; echo more >> b.py'),
  );
  expect(statSync(lent).nlink).toBe(2);
  await writer.tries(read(at('@/.venv/lib/a.py')), write(at('@/.venv/lib/a.py')));

  expect([text('store/file'), writer.asked]).toMatchObject(['stored', [{ kind: 'write' }]]);
});

for (const length of [48, 120])
  testWithSandbox(
    `with a temporary folder of ${length} characters, checks and commands reach their hosts`,
    async () => {
      const { at, cwd, env } = machine();
      const TMPDIR = at('t').padEnd(length, 't');
      mkdirSync(TMPDIR);
      const { hits, port, url } = await webServer();
      const confinement = { allowedHosts: [`127.0.0.1:${port}`] };
      const writer = await worker(at('home'), { cwd, access: 'write', confinement }, { TMPDIR });

      const check = await execConfined(viaProxy(`${url}/check`), {
        cwd,
        env: { ...env, TMPDIR },
        sandbox,
        confinement,
      });
      const [command] = await writer.tries(bash(viaProxy(`${url}/command`)));

      expect([check.output, command!.text, hits]).toEqual([
        'served',
        'served',
        ['/check', '/command'],
      ]);
    },
  );

for (const format of ['openpgp', 'ssh'])
  testWithSandbox(
    `where the owner signs with ${format}, a writer commits and tags without the key`,
    async () => {
      const { at, cwd, env, git } = machine({ 'home/.ssh/id': 'private' });
      git('@', 'init');
      git('@', 'config', '--global', 'gpg.format', format);
      git('@', 'config', '--global', 'user.signingKey', at('home/.ssh/id'));
      git('@', 'config', 'commit.gpgSign', 'true');
      git('@', 'config', 'tag.gpgSign', 'true');
      const own = {
        GIT_CONFIG_COUNT: '1',
        GIT_CONFIG_KEY_0: 'user.name',
        GIT_CONFIG_VALUE_0: 'Kim',
      };
      const writer = await worker(at('home'), { cwd, access: 'write' }, own);

      await writer.tries(bash('git add -A && git commit -m First && git tag -m One v1'));
      await execConfined('git commit --allow-empty -m Second', {
        cwd,
        env: { ...env, ...own },
        sandbox,
      });

      expect([git('@', 'log', '--format=%s %an'), git('@', 'tag')]).toEqual([
        'Second Kim\nFirst Kim',
        'v1',
      ]);
    },
  );
