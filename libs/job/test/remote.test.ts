import { existsSync, readdirSync, utimesSync } from 'node:fs';
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import {
  onCleanUp,
  scratchDir,
  scratchRepository,
  testWithSandbox,
  writeFiles,
} from '@citadel/test-kit';
import { createRunner } from '@citadel/worker-runner';
import { Depot, packCheck } from '../src';
import { sh } from './fixture';

const redact = (text) => text.replaceAll('hunter2', '[secret]');
const pack = (projectDir, request, confinement?) =>
  packCheck(
    { projectDir, confinement, request: { setup: [], checks: [], timeoutMs: 60_000, ...request } },
    { sender: 'a bot', redact },
  );

function openDepot() {
  const dir = scratchDir();
  const depot = new Depot(dir);
  const runner = createRunner({ env: { PATH: process.env.PATH, HOME: scratchDir() } });
  onCleanUp(() => runner.close());
  /** Gives what `command` prints there, and the bytes that had to travel. */
  async function check(projectDir, commit, command, confinement?) {
    const packed: any = await pack(projectDir, { commit, checks: [command] }, confinement);
    let bytes = 0;
    async function* objects(held) {
      for await (const piece of packed.objects(held, new AbortController().signal)) {
        bytes += piece.length;
        yield piece;
      }
    }
    const parcel = JSON.parse(JSON.stringify(packed.parcel));
    const report: any = await depot.check(parcel, { runner, objects });
    return { output: report.runs[0].run.output.trim(), bytes };
  }
  return { dir, depot, check };
}

testWithSandbox('a depot fetches only what it lacks, and forgets what nobody sends', async () => {
  const big = randomBytes(100_000).toString('hex');
  const { dir, git, commit } = scratchRepository({ big, 'app/n': '1', 'app/kept/a': 'a' });
  const project = join(dir, 'app');
  const { dir: depotDir, depot, check } = openDepot();
  const first = await check(project, git('rev-parse', 'HEAD'), 'cat n');
  expect(first.output).toBe('1');
  expect(first.bytes).toBeGreaterThan(100_000);

  const next = commit({ 'app/n': '2' });
  const second = await check(project, next, 'cat n; git rev-list --count HEAD');
  expect(second.output).toBe('22');
  expect(second.bytes).toBeLessThan(1000);
  const denyWrite = [join(project, 'kept'), '/elsewhere'];
  const third = await check(project, next, 'touch kept/a', { denyWrite });
  expect(third).toEqual({ output: expect.stringContaining('Read-only'), bytes: 0 });

  const [copy] = readdirSync(join(depotDir, 'sources')).map((name) =>
    join(depotDir, 'sources', name),
  );
  await depot.tidy();
  expect(existsSync(copy)).toBe(true);
  utimesSync(join(copy, 'repository'), 1, 1);
  await depot.tidy();
  expect(existsSync(copy)).toBe(false);
});

testWithSandbox('a shallow clone travels with its submodules, and may grow deeper', async () => {
  const inner = scratchRepository({ v: 'old' });
  inner.commit({ v: 'new' });
  const outer = scratchRepository({ n: '1' });
  const first = outer.git('rev-parse', 'HEAD');
  outer.git('-c', 'protocol.file.allow=always', 'submodule', 'add', inner.dir, 'lib/inner');
  const tip = outer.commit({ n: '2' });
  const dir = join(scratchDir(), 'clone');
  const flags = '--depth=1 --recurse-submodules';
  sh('/', `git -c protocol.file.allow=always clone ${flags} file://${outer.dir} ${dir}`);
  const { check } = openDepot();
  expect((await check(dir, tip, 'cat n lib/inner/v')).output).toBe('2new');

  sh(dir, 'git -C lib/inner checkout HEAD~; git -c user.name=a -c user.email=a@b commit -am Back');
  expect((await check(dir, sh(dir, 'git rev-parse HEAD').trim(), 'cat lib/inner/v')).output).toBe(
    'old',
  );
  sh(dir, 'git fetch --unshallow --no-recurse-submodules');
  expect((await check(dir, first, 'cat n')).output).toBe('1');
});

test('a check stays where it needs this machine, or would carry a secret', async () => {
  const { dir, git, commit } = scratchRepository({ 'sub/.gitattributes': '*.bin filter=crypt\n' });
  const base = git('rev-parse', 'HEAD');
  const why = async (request = {}, confinement?) =>
    ((await pack(dir, { commit: base, ...request }, confinement)) as any).reason;

  expect(await why({ setup: ['npm ci'], checks: ['/usr/bin/env npm test'] })).toBeUndefined();
  expect(await why({}, { localPorts: [5432] })).toContain('localPorts');
  expect(await why({ setup: [`cp "${dir}/.env" .`] })).toBe(`a command uses ${dir}/.env`);
  expect(await why({ setup: ['cp ~/keys/a .'] })).toBe('a command uses ~/keys/a');
  expect(await why({ checks: ['KEY=hunter2 npm test'] })).toBe('a command holds a secret');
  expect(await why({ base, commit: commit({ key: 'hunter2' }) })).toBe('the result holds a secret');

  writeFiles(dir, { '.venv/pyvenv.cfg': '' });
  expect(await why({ checks: ['.venv/bin/pytest'] })).toContain('your Python environment');
  git('config', 'filter.crypt.smudge', 'cat');
  expect(await why({ setup: ['python3 -m venv .venv'] })).toContain('the git filter crypt');
});
