import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync } from 'node:fs';
import { realpathSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import {
  citadelTool,
  finishSpec,
  onCleanUp,
  rolesFile,
  scratchDir,
  scratchRepository,
  setStage,
  specBlock,
  startScriptedModel,
  testWithSandbox,
  tool,
  until,
} from '@citadel/test-kit';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));
const LIBRARIES = [
  'forge',
  'job',
  'jsonl-logger',
  'registry',
  'router',
  'spec-store',
  'worker-runner',
];

/** An empty folder, into which the tarballs are installed as a stranger would. */
const folder = realpathSync(mkdtempSync(join(tmpdir(), 'citadel-packages-')));
const installed = (name: string, path = '') => join(folder, 'node_modules', name, path);
const read = (path: string) => readFileSync(path, 'utf8');
const manifestOf = (name: string) => JSON.parse(read(installed(name, 'package.json')));
const tarballOf = (name: string) =>
  join(folder, `citadel-${name}-${manifestOf(`@citadel/${name}`).version}.tgz`);

async function run(program: string, args: string[], options: object = {}) {
  try {
    return await promisify(execFile)(program, args, { cwd: folder, ...options });
  } catch (error: any) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

const node = (args: string[], options?: object) =>
  run(process.execPath, args, { env: {}, ...options });
const bash = (command: string) => tool('Bash', { command });
const devTool = (name: string) => join(ROOT, 'node_modules/.bin', name);

function folderInside(name: string): string {
  mkdirSync(join(folder, name));
  return join(folder, name);
}

beforeAll(async () => {
  const sources = [ROOT, ...LIBRARIES.map((name) => join(ROOT, 'libs', name))];
  await run('npm', ['pack', '--ignore-scripts', ...sources]);
  const tarballs = readdirSync(folder).map((name) => `./${name}`);
  writeFileSync(join(folder, 'package.json'), '{}');
  const quick = ['--prefer-offline', '--ignore-scripts', '--no-audit', '--no-fund'];
  await run('npm', ['install', ...quick, ...tarballs]);
  cpSync(new URL('watch-import.cjs', import.meta.url), join(folder, 'watch-import.cjs'));
}, 400_000);

afterAll(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));

/** The packages that the built files in `dir` load. */
function packagesLoadedBy(dir: string): string[] {
  const loading =
    /(?:^import .*?|^\} from |\bimport\(|\brequire\w*\()"((?:@[\w-]+\/)?\w[\w.:-]*)/gm;
  const names = readdirSync(dir)
    .filter((file) => /\.c?js$/.test(file))
    .flatMap((file) => [...read(join(dir, file)).matchAll(loading)].map(([, name]) => name));
  return [...new Set(names)].filter((name) => !isBuiltin(name));
}

describe.each(LIBRARIES)('@citadel/%s', (library) => {
  const name = `@citadel/${library}`;

  test('passes publint and attw, and has its licence', async () => {
    await Promise.all([
      node([devTool('publint'), 'run', '--strict', tarballOf(library)]),
      node([devTool('attw'), '--no-definitely-typed', tarballOf(library)]),
    ]);
    expect(read(installed(name, 'LICENSE'))).toBe(read(join(ROOT, 'LICENSE')));
  });

  test('declares what it loads, as the ranges that the bot runs with, or pins for a reason', () => {
    const { dependencies = {}, pinned = {} } = manifestOf(name);
    // The bot bundles the libraries, so it does not depend on them.
    const bundled = LIBRARIES.map((one) => `@citadel/${one}`).map((one) => [
      one,
      `^${manifestOf(one).version}`,
    ]);
    expect({ ...manifestOf('citadel').dependencies, ...Object.fromEntries(bundled) }).toMatchObject(
      dependencies,
    );
    const declared = Object.keys(dependencies);
    expect(declared).toEqual(expect.arrayContaining(packagesLoadedBy(installed(name, 'dist'))));
    expect(declared.filter((one) => !dependencies[one].startsWith('^'))).toEqual(
      Object.keys(pinned),
    );
  });

  test('starts nothing, reads no variable and prints nothing when imported or required', async () => {
    const [imported, required] = await Promise.all(
      ['import', 'require'].map((how) => node(['watch-import.cjs', how, name])),
    );
    expect(JSON.parse(imported.stdout)).toEqual({
      exports: expect.arrayContaining([expect.any(String)]),
      variables: [],
      started: [],
      listeners: [],
    });
    expect({ ...required }).toEqual({ stdout: imported.stdout, stderr: '' });
    expect(imported.stderr).toBe('');
  });

  (library === 'job' ? testWithSandbox : test)(
    "runs its README's first example, which ends by itself",
    async () => {
      const cwd = folderInside(library);
      const [, example] = /```js\n([^]*?)```/.exec(read(installed(name, 'README.md')))!;
      writeFileSync(join(cwd, 'example.mjs'), example);
      const model = await startScriptedModel();
      model.on('Implement spec', bash('echo "echo Hello" > greet.sh'), finishSpec());
      const env = model.env(scratchDir());
      const lastWords = {
        forge: 'https://github.com/acme/shop/tree/fix',
        job: '\nmerged\n',
        'jsonl-logger': 'live: Hello to you',
        registry: 'Did you mean "model"?',
        router: "suggestion: 'approve'",
        'spec-store': ' done\n',
        'worker-runner': 'answered, $',
      }[library];
      expect((await node(['example.mjs'], { cwd, env })).stdout).toContain(lastWords);
    },
  );
});

test('a stock jest loads them all, and uses the spec store and its schema', async () => {
  const cwd = folderInside('jest');
  writeFileSync(join(cwd, 'package.json'), '{}');
  writeFileSync(
    join(cwd, 'stock.test.js'),
    `${LIBRARIES.map((name) => `require('@citadel/${name}');`).join('\n')}
    test('creates a spec', async () => {
      const store = require('@citadel/spec-store').openSpecStore('specs.json');
      const content = { title: 't', problem: 'p', approach: 'a', acceptance: ['x'], files: [], complexity: 'low' };
      expect((await store.create(content)).id).toMatch(/^[a-z0-9]{8}$/);
      expect(require('@citadel/spec-store/schema.json').type).toBe('array');
    });`,
  );
  const { stderr } = await node([devTool('jest'), '--cacheDirectory', scratchDir()], { cwd });
  expect(stderr).toContain('1 passed');
});

testWithSandbox(
  'the orchestrator example merges a change that passes its check, and no other',
  async () => {
    const example = join(folderInside('orchestrator'), 'example.mjs');
    cpSync(installed('citadel', 'docs/examples/orchestrator.js'), example);
    const { dir, git } = scratchRepository({
      'package.json': { scripts: { test: 'node cache.js' } },
      'cache.js': '',
    });
    const model = await startScriptedModel();
    model.on('add a cache', specBlock());
    model.on('break it', specBlock({ title: 'Break it' }));
    const child = spawn(process.execPath, [example], { cwd: dir, env: model.env(scratchDir()) });
    onCleanUp(() => child.kill());
    let output = '';
    for (const stream of [child.stdout, child.stderr])
      stream.on('data', (text) => (output += text));
    const printed = (pattern: RegExp) =>
      until(
        () => pattern.exec(output),
        () => output,
      );

    child.stdin.write('/c add a cache\n/c break it\n');
    const [, good] = await printed(/(\w+) draft: Add a cache/);
    const [, bad] = await printed(/(\w+) draft: Break it/);
    model.on(`Implement spec ${good}`, bash('echo "// cache" > cache.js'), finishSpec());
    model.on(`Implement spec ${bad}`, bash('echo "throw 1" > cache.js'), finishSpec());
    model.on(
      'Review the result',
      citadelTool('submit_review', { verdicts: [{ criterion: 1, verdict: 'met' }] }),
    );
    child.stdin.end(`/approve ${good} ${bad}\n/run all\n/merge ${bad}\n/merge ${good}\n`);
    expect(await once(child, 'close')).toEqual([0, null]);
    for (const line of [
      `${bad} checks-failed`,
      `${bad} not-passed`,
      ': met',
      `${good} done: Add a cache`,
    ]) {
      expect(output).toContain(line);
    }
    expect(git('log', '--format=%s')).toBe('Add a cache\nFirst commit');
    expect(read(join(dir, 'cache.js'))).toBe('// cache\n');
  },
);

test('the root package declares what its apps load, and its lockfile names no host', () => {
  const loaded = ['bot', 'dashboard'].flatMap((app) =>
    packagesLoadedBy(installed('citadel', `apps/${app}/dist`)),
  );
  expect(loaded).toContain('commander');
  expect(Object.keys(manifestOf('citadel').dependencies)).toEqual(expect.arrayContaining(loaded));
  expect(read(join(ROOT, 'package-lock.json'))).not.toMatch(/"resolved": "\w+:/);
});

testWithSandbox('the installed command runs the whole loop, and serves the dashboard', async () => {
  const { dir, git } = scratchRepository(rolesFile({ checks: ['test -f cache.js'] }));
  const env = { CITADEL_DASHBOARD_PORT: '0', CITADEL_DASHBOARD_TOKEN: 'the-token-of-this-test' };
  const stage = await setStage({ dir, env, bin: installed('.bin', 'citadel') });
  const { telegram, model } = stage;
  model.on('add a cache', specBlock());
  model.on('Implement spec', bash('echo "// cache" > cache.js'), finishSpec());
  const bot = await stage.start();

  await telegram.ask('/c add a cache', 'Draft');
  const [{ id }] = stage.specs();
  await telegram.ask(`/approve ${id}`, 'Approved');
  await telegram.ask(`/run ${id}`, ({ buttons }) => buttons.some(({ label }) => label === 'Merge'));
  await telegram.ask(`/merge ${id}`, 'Merged');
  expect(git('show', 'HEAD:cache.js')).toBe('// cache');
  expect(stage.specs()).toMatchObject([{ status: 'done' }]);

  const [address] = await until(() => /http:\/\/[\w.]+:\d+/.exec(bot.output()), bot.output);
  const headers = { authorization: `Bearer ${env.CITADEL_DASHBOARD_TOKEN}` };
  const page = await (await fetch(address, { headers })).text();
  const [, script] = /<script[^>]* src="([^"]+)"/.exec(page)!;
  expect((await fetch(new URL(script, address), { headers })).status).toBe(200);
});
