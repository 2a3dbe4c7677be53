import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { type Files, scratchDir } from '@citadel/test-kit';
import { pinsAt } from '../../src/checks/infer/pins';

const INSTALLED = [
  '.nvm/versions/node/v18.9.0/bin',
  '.nvm/versions/node/v18.20.1/bin',
  '.local/share/fnm/node-versions/v22.3.0/installation/bin',
  '.volta/tools/image/node/21.1.0/bin',
  '.asdf/installs/nodejs/16.1.0/bin',
  '.local/share/mise/installs/python/3.13.1/bin',
  '.pyenv/versions/3.1.5/bin',
  '.rustup/toolchains/1.80.1-x86_64-unknown-linux-gnu/bin',
];
const homeWithToolchains = () =>
  scratchDir(Object.fromEntries(INSTALLED.map((bin) => [`${bin}/tool`, ''])));

test.each<[Files, number]>([
  [{ '.nvmrc': '\uFEFF# Ours\r\nv18\r\n' }, 1],
  [{ '.nvmrc': 'lts/hydrogen' }, 1],
  [{ '.nvmrc': 'lts/*' }, 2],
  [{ '.node-version': '22.3.0' }, 2],
  [{ 'package.json': { volta: { node: '21.1.0' } } }, 3],
  [{ '.tool-versions': 'ruby 3.3.0\nnodejs 16.1.0 system' }, 4],
  [{ 'mise.toml': '[tools]\npython = { version = "3.13" }' }, 5],
  [{ '.python-version': '3.1' }, 6],
  [{ 'rust-toolchain.toml': '[toolchain]\nchannel = "1.80"' }, 7],
])('%j finds its toolchain', (files, at) => {
  const HOME = homeWithToolchains();
  expect(pinsAt(scratchDir(files), { HOME })).toMatchObject([{ bin: join(HOME, INSTALLED[at]) }]);
});

test('the nearest pin holds', () => {
  const dir = scratchDir({ '.git/HEAD': '', '.nvmrc': '18', 'web/.nvmrc': '22', 'api/a': '' });
  const files = ['web', 'api'].map((name) => pinsAt(join(dir, name), { HOME: dir })[0]?.file);
  expect(files).toEqual(['web/.nvmrc', '.nvmrc']);
});

test('a pin is never a path, nor read through a link', () => {
  const HOME = homeWithToolchains();
  const dir = scratchDir({ '.nvmrc': '../node/v18.9.0', secret: 'hunter2' });
  symlinkSync('secret', join(dir, '.python-version'));
  expect(pinsAt(dir, { HOME }).map(({ tool, bin }) => [tool, bin])).toEqual([['Node', undefined]]);
});
