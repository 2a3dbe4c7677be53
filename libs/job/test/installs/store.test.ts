import { existsSync, mkdirSync, readdirSync, truncateSync, utimesSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { scratchDir, writeFiles } from '@citadel/test-kit';
import { trimCaches } from '../../src';
import { dependenciesOf, installIn } from '../../src/installs/installers';
import {
  add,
  find,
  installsIn,
  installsLimit,
  isStillThere,
  trimInstalls,
} from '../../src/installs/store';

const fill = (bytes: number) => async (dir: string) => {
  writeFiles(dir, { 'tree/package': 'x'.repeat(bytes) });
  return { made: [], cache: '' };
};

test('the installs that were used longest ago go first, across projects', async () => {
  const [shop, blog] = [scratchDir(), scratchDir()];
  const all = [
    await add(shop, 'a', fill(100)),
    await add(blog, 'b', fill(100)),
    await add(shop, 'c', fill(100)),
  ];
  all.forEach(({ dir }, at) => utimesSync(dir, at + 1, at + 1));
  await find(shop, 'a');

  await trimInstalls([shop, blog], { maxBytes: 200 });
  expect(all.map(isStillThere)).toEqual([true, false, true]);
  await trimInstalls([shop, blog], { unusedSince: 1e6 });
  expect(all.map(isStillThere)).toEqual([true, false, false]);
});

test('installs take 10 GB at most, and a quarter of the room on a small disk', () => {
  expect([installsLimit(1e9, 500e9), installsLimit(3e9, 1e9)]).toEqual([10e9, 1e9]);
});

test('an install that is being made is neither found nor trimmed, and one that fails leaves nothing', async () => {
  const cache = scratchDir();
  const failing = add(cache, 'a', async (dir) => {
    await fill(1)(dir);
    await trimInstalls([cache], { maxBytes: 0 });
    expect([await find(cache, 'a'), existsSync(dir)]).toEqual([undefined, true]);
    throw new Error('no space left');
  });
  await expect(failing).rejects.toThrow('no space left');
  expect(readdirSync(installsIn(cache))).toEqual([]);
});

test('what a crash or a power cut has left is never used, and goes at the next trim', async () => {
  const [earlier, cache] = [scratchDir(), scratchDir()];
  truncateSync(join((await add(earlier, 'a', fill(100))).dir, 'tree/package'));
  await cp(earlier, cache, { recursive: true });
  mkdirSync(join(installsIn(cache), 'b-99999999-dead'));
  mkdirSync(join(installsIn(cache), `b-${process.pid}-dead`));
  writeFiles(cache, { 'trash-1/node_modules/half/deleted.js': '', 'runs.json': '[]' });

  expect([await find(cache, 'a'), await find(cache, 'b')]).toEqual([undefined, undefined]);
  await trimCaches([cache]);
  expect(readdirSync(cache, { recursive: true }).sort()).toEqual(['installs', 'runs.json']);
});

test('an install is shared only in a form whose inputs are known', () => {
  expect(installIn("cd 'my app' && npm ci --no-audit && npm run build")).toMatchObject({
    dir: 'my app',
    call: 'npm ci --no-audit',
    rest: "cd 'my app' && true && npm run build",
  });
  const others = [
    'npm ci --prefix web',
    'npm install left-pad',
    'npm ci || true',
    'NODE_ENV=production npm ci',
    'cp ../.npmrc . && npm ci',
    'cd /srv && npm ci',
    'yarn build',
  ];
  expect(others.filter(installIn)).toEqual([]);
  expect(dependenciesOf('cargo test --workspace --no-fail-fast')).toBeDefined();
  expect(dependenciesOf('cargo test --manifest-path other/Cargo.toml')).toBeUndefined();
});
