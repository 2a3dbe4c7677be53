import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import {
  packageRegistry,
  scratchRepository,
  startProxy,
  testWithSandbox,
  writeFiles,
} from '@citadel/test-kit';
import { installStage, PATH } from './stage';

testWithSandbox('pnpm fetches many packages over one connection to the registry', async () => {
  const registry = await packageRegistry();
  const proxy = await startProxy({ 'npm.citadel.test': registry.url });
  const { check, home } = await installStage({ registry, env: { HTTPS_PROXY: proxy.url } });
  const names = ['one', 'two', 'three', 'four', 'five', 'six'];
  for (const name of names) registry.publishToNpm(name, {});
  const dependencies = Object.fromEntries(names.map((name) => [name, '1.0.0']));
  const { dir, commit } = scratchRepository({ 'package.json': { dependencies } });
  const byHand = { cwd: dir, env: { PATH, HOME: home } };
  await promisify(execFile)('pnpm', ['install', '--lockfile-only'], byHand);
  const overTls = `registry=https://npm.citadel.test/\ncafile=${proxy.certFile}\nnetwork-concurrency=1`;
  writeFiles(home, { '.npmrc': `${registry.settings['.npmrc']}${overTls}` });

  const setup = ['pnpm install --frozen-lockfile'];
  expect(await check(dir, commit(), setup, 'ls node_modules | wc -l')).toEqual(['6']);
  expect(proxy.requests).toEqual(['CONNECT npm.citadel.test']);
});
