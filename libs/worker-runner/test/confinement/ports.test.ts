import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { onCleanUp, testWithSandbox, until } from '@citadel/test-kit';
import { createRunner } from '../../src';
import { execConfined } from '../../src/sandbox';
import { processesIn } from '../setup';
import { bash, machine, viaProxy, webServer, worker } from './setup';

const sandbox = { works: true } as const;
const HOST = fileURLToPath(new URL('../host.ts', import.meta.url));

const startServer = (port: number) =>
  `node -e "http.createServer((_, out) => out.end('own')).listen(${port})" >/dev/null 2>&1 &
  until curl -s localhost:${port} >/dev/null; do sleep 0.02; done`;
const serversIn = (cwd: string) =>
  processesIn(cwd).filter(({ command }) => command.startsWith('node -e'));

testWithSandbox('a listed port is open under each name, and any other is reported', async () => {
  const { at, cwd, env } = machine();
  const [listed, closed] = [await webServer(), await webServer()];
  const confinement = { localPorts: [listed.port] };
  const urls = ['127.0.0.1', 'localhost', '[::1]'].map((host) => `'${host}:${listed.port}'`);
  const command = `curl -s ${urls.join(' ')} ${closed.url}`;
  const writer = await worker(at('home'), { cwd, access: 'write', confinement });

  const check = await execConfined(command, { cwd, env, sandbox, confinement });
  const [result] = await writer.tries(bash(command));

  expect(check).toMatchObject({ output: 'served'.repeat(3), closedPorts: [closed.port] });
  expect([result!.text, closed.hits]).toEqual([expect.stringContaining(check.output), []]);
});

testWithSandbox("a command's own server may take a port that is taken outside", async () => {
  const { cwd, env } = machine();
  const [listed, taken] = [await webServer(), await webServer()];
  const command = `${startServer(taken.port)}; curl -s ${taken.url} ${listed.url}`;
  const confinement = { localPorts: [listed.port] };

  const result = await execConfined(command, { cwd, env, sandbox, confinement });

  expect([result.output, result.closedPorts, taken.hits]).toEqual(['ownserved', undefined, []]);
});

testWithSandbox('a host that was not allowed is reported', async () => {
  const { cwd, env } = machine();
  const { url } = await webServer();

  const { deniedHosts } = await execConfined(viaProxy(url), { cwd, env, sandbox });

  expect(deniedHosts).toEqual(['127.0.0.1']);
});

testWithSandbox("a writer's server serves its next command, and ends with the run", async () => {
  const { at, cwd, list } = machine();
  const writer = await worker(at('home'), { cwd, access: 'write' });

  const [, reached] = await writer.tries(bash(startServer(4000)), bash('curl -s localhost:4000'));

  expect([reached!.text, serversIn(cwd), list('@')]).toEqual(['own', [], ['readme.txt']]);
});

testWithSandbox('what runs in the background stays as confined as its command', async () => {
  const { at, cwd, list } = machine();
  const writer = await worker(at('home'), { cwd, access: 'write' });
  const later = 'until [ -e go ]; do sleep 0.02; done; echo > .mcp.json; touch done';

  await writer.tries(
    bash(`(${later}) >/dev/null 2>&1 &`),
    bash('touch go; until [ -e done ]; do sleep 0.02; done'),
  );

  expect(list('@')).toEqual(['done', 'go', 'readme.txt']);
});

testWithSandbox("a writer's server ends when the run is stopped", async () => {
  const { at, cwd } = machine();
  const settings = { cwd, access: 'write' as const };
  const { model, thread } = await worker(at('home'), settings);
  model.on('Serve', bash(startServer(4000)), bash('touch ready; sleep 600'));
  const stop = new AbortController();

  const run = thread.run('Serve', settings, stop);
  void until(() => existsSync(at('@/ready'))).then(() => stop.abort());

  expect([(await run).outcome, serversIn(cwd)]).toEqual(['cancelled', []]);
});

testWithSandbox("a writer's server ends when its host is killed", async () => {
  const { at, cwd } = machine();
  const settings = { cwd, access: 'write' as const };
  const { model } = await worker(at('home'), settings);
  model.on('Serve', bash(startServer(4000)), bash('touch ready; sleep 600'));
  const env = model.env(at('home'));
  const job = { env, dir: at('records'), file: at('thread.json'), settings, prompt: 'Serve' };
  const host = spawn(process.execPath, ['--import', 'tsx', HOST, JSON.stringify(job)], {
    env: { PATH: env.PATH },
    stdio: 'ignore',
  });
  onCleanUp(() => host.kill('SIGKILL'));
  onCleanUp(() => createRunner({ env, dir: job.dir }).endOrphans());
  await until(() => existsSync(at('@/ready')));
  expect(serversIn(cwd)).toHaveLength(1);

  host.kill('SIGKILL');
  await once(host, 'exit');

  await until(() => serversIn(cwd).length === 0);
});
