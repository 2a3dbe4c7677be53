import { spawnSync } from 'node:child_process';
import { declare, sandboxWorks, scratchRepository, testWithSandbox } from '@citadel/test-kit';
import { installStage } from './stage';

function npmProject(packages: Record<string, object>, scripts = {}) {
  const dependencies = Object.fromEntries(Object.keys(packages).map((name) => [name, '1.0.0']));
  const entries = Object.entries(packages).map(([name, entry]) => [`node_modules/${name}`, entry]);
  return {
    'package.json': { name: 'shop', dependencies, scripts },
    'package-lock.json': {
      lockfileVersion: 3,
      packages: { '': { dependencies }, ...Object.fromEntries(entries) },
    },
  };
}

testWithSandbox(
  'checkouts share downloads and native addons, run other install scripts on their own sources, and keep their edits to themselves',
  async () => {
    const { registry, check, installs } = await installStage();
    const scripts = { postinstall: 'cp "$INIT_CWD/schema" client' };
    const orm = registry.publishToNpm('orm', { answer: 'published\n' }, { scripts });
    const compile = { scripts: { install: 'pwd >> compiled' } };
    const addon = registry.publishToNpm('addon', { 'binding.gyp': '{}' }, compile);
    const { dir, commit } = scratchRepository();
    const own = { postinstall: 'cat node_modules/orm/client >> built' };
    const base = commit({ ...npmProject({ orm, addon }, own), schema: 'old\n' });
    const result = commit({ schema: 'new\n' });
    const setup = ['npm ci && echo more >> built'];
    const look = 'cat node_modules/orm/answer built; echo edited > node_modules/orm/answer';

    const both = await Promise.all([base, result].map((one) => check(dir, one, setup, look)));
    expect(both).toEqual([['published\nold\nmore'], ['published\nnew\nmore']]);
    const overwrite = `echo edited > "${installs()[0]}/tree/node_modules/orm/answer"`;
    const compiled = 'cat node_modules/addon/compiled';
    expect(await check(dir, result, setup, look, overwrite, compiled)).toEqual([
      'published\nnew\nmore',
      expect.stringMatching(/Read-only|not permitted/),
      `${installs()[0]}/tree/node_modules/addon`,
    ]);
    expect(registry.downloads).toHaveLength(2);
  },
  120_000,
);

for (const [install, workspace] of [
  ['npm install', { workspaces: ['member'] }],
  ['pnpm install', { pnpm: { onlyBuiltDependencies: ['@db/orm', 'addon'] } }],
] as const) {
  testWithSandbox(
    `${install} in a workspace runs each script as often as it would by hand, and compiles an addon once`,
    async () => {
      const { registry, check } = await installStage();
      const note = (name: string) => `echo ${name} >> "$INIT_CWD/log"`;
      registry.publishToNpm('@db/orm', {}, { scripts: { postinstall: note('orm') } });
      registry.publishToNpm(
        'addon',
        { 'binding.gyp': '{}' },
        { scripts: { install: note('addon') } },
      );
      const { dir, commit } = scratchRepository();
      const base = commit({
        'package.json': { ...workspace, dependencies: { '@db/orm': '1.0.0', addon: '1.0.0' } },
        'pnpm-workspace.yaml': 'packages: [member]',
        'member/package.json': {
          name: 'member',
          scripts: { prepare: note('prepare'), prepublish: note('prepublish') },
        },
      });

      expect(await check(dir, base, [install], 'cat log')).toEqual(['orm\nprepare']);
    },
    120_000,
  );
}

testWithSandbox(
  'a local package is installed as each commit has it, and a failure is the one of the real command',
  async () => {
    const { check, installs } = await installStage();
    const { dir, commit } = scratchRepository();
    const manifest = { dependencies: { tax: 'file:vendor/tax' } };
    const first = commit({
      'package.json': manifest,
      '.npmrc': 'install-links=true',
      'vendor/tax/package.json': { name: 'tax', version: '1.0.0' },
      'vendor/tax/rate': '7',
    });
    const second = commit({ 'vendor/tax/rate': '19' });
    const broken = commit({ 'package.json': { ...manifest, scripts: { prepare: 'exit 3' } } });
    const install = 'npm install --no-package-lock';

    expect(await check(dir, first, [install], 'cat node_modules/tax/rate')).toEqual(['7']);
    expect(await check(dir, second, [install], 'cat node_modules/tax/rate')).toEqual(['19']);
    expect(installs()).toHaveLength(2);
    expect(await check(dir, broken, [install], 'true')).toMatchObject({
      command: install,
      run: { result: 'failed', exitCode: 3 },
    });
  },
  120_000,
);

declare(
  process.platform === 'linux' && sandboxWorks() && spawnSync('cargo', ['-V']).status === 0,
  'Linux, the sandbox and Cargo: sudo apt-get install cargo-web',
  "Cargo compiles a dependency once, and the project's own code in each checkout",
  async () => {
    const { registry, check } = await installStage();
    registry.publishCrate('rates', 'pub fn rate() -> u8 { 7 }');
    const { dir, commit } = scratchRepository();
    const source = (rate: number) => `#[test] fn taxes() { assert_eq!(rates::rate(), ${rate}); }`;
    const good = commit({
      'Cargo.toml':
        '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]\nrates = "1"\n',
      'src/lib.rs': source(7),
    });
    const bad = commit({ 'src/lib.rs': source(19) });

    const [passing] = await check(dir, good, [], 'cargo test --no-fail-fast');
    const [failing] = await check(dir, bad, [], 'cargo test --no-fail-fast');
    expect(passing).toContain('test taxes ... ok');
    expect(failing).toContain('test taxes ... FAILED');
    expect(passing + failing).not.toContain('Compiling rates');
    expect(registry.downloads).toHaveLength(1);
  },
  120_000,
);
