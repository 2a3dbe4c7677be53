import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, existsSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { onCleanUp, scratchDir, testWithSandbox, until, writeFiles } from '@citadel/test-kit';
import { execConfined } from '../../src/sandbox';
import { CALLS } from '../../src/sandbox/linux/seccomp';
import { bash, machine, worker } from './setup';

const sandbox = { works: true } as const;

/** A socket outside the sandbox, which counts its visitors. */
async function hostSocket(path: string) {
  const server = Object.assign(
    createServer((client) => {
      server.visitors += 1;
      client.end('host');
    }),
    { visitors: 0 },
  );
  await once(server.listen(path), 'listening');
  onCleanUp(() => server.close());
  return server;
}

const serve = (path: string) =>
  `socat UNIX-LISTEN:${path},fork SYSTEM:'echo own' >/dev/null 2>&1 & until [ -S ${path} ]; do sleep 0.02; done`;
const visit = (path: string) => `socat -u UNIX-CONNECT:${path},retry=3,interval=0.05 - 2>/dev/null`;

testWithSandbox("a command's own sockets work, wherever it puts them", async () => {
  const { cwd, env } = machine();
  const places = ['here', '/tmp/own', '/var/tmp/own', '/dev/shm/own', '$HOME/own'];
  const command = [
    ...places.flatMap((path) => [serve(path), visit(path)]),
    `ln -s /tmp/own link; ${visit('link')}`,
    `socat ABSTRACT-LISTEN:own SYSTEM:'echo own' & socat -u ABSTRACT-CONNECT:own,retry=500,interval=0.02 -`,
  ].join('\n');

  expect((await execConfined(command, { cwd, env, sandbox })).output).toBe('own\n'.repeat(7));
});

testWithSandbox('tsx, which talks to its child through a socket, runs a test', async () => {
  const { cwd, env } = machine({
    '@/a.test.ts': `import test from 'node:test'; test('adds', (): void => {});`,
  });
  const tsx = join(process.cwd(), 'node_modules/.bin/tsx');

  const result = await execConfined(`'${tsx}' --test a.test.ts`, { cwd, env, sandbox });

  expect(result).toMatchObject({ exitCode: 0, output: expect.stringContaining('pass 1') });
});

testWithSandbox("the host's sockets stay closed, also those that open later", async () => {
  const { at, cwd, env } = machine();
  const name = randomUUID();
  const paths = [at('home/agent'), at('@/early'), join(scratchDir(), 'other')];
  const servers = await Promise.all([...paths, `\0${name}`].map(hostSocket));
  const command = [
    ...['$HOME/agent', 'early', paths[2]!].map(visit),
    `socat -u ABSTRACT-CONNECT:${name} - 2>/dev/null`,
    // A name that was once its own proves nothing.
    `${serve('mine')}; ln -sf early mine; ${visit('mine')}`,
    `touch ready; until [ -S late ]; do sleep 0.02; done; ${visit('late')}`,
  ].join('\n');

  const running = execConfined(command, { cwd, env, sandbox });
  await until(() => existsSync(at('@/ready')));
  servers.push(await hostSocket(at('@/late')));
  const { output, closedSockets } = await running;

  expect([output, ...servers.map(({ visitors }) => visitors)]).toEqual(['', 0, 0, 0, 0, 0]);
  expect(closedSockets).toEqual(expect.arrayContaining([at('@/early'), at('@/late')]));
});

testWithSandbox('a pair of datagram sockets works, and sends to no other', async () => {
  const { cwd, env } = machine({
    '@/pair.pl': `use Socket;
      socketpair(A, B, AF_UNIX, SOCK_DGRAM, 0) or die $!;
      send(A, 'kept', 0, pack_sockaddr_un('elsewhere'));
      recv(B, $got, 9, MSG_DONTWAIT);
      print $got, socket(C, AF_UNIX, SOCK_DGRAM, 0) ? ' opened' : ' refused';`,
  });

  expect((await execConfined('perl pair.pl', { cwd, env, sandbox })).output).toBe('kept refused');
});

testWithSandbox(
  "a writer's commands share their sockets, and reach none of the host's",
  async () => {
    const { at, cwd } = machine();
    const host = await hostSocket(at('@/host'));
    const writer = await worker(at('home'), { cwd, access: 'write' });

    const [, own] = await writer.tries(
      bash(serve('/tmp/own')),
      bash(visit('/tmp/own')),
      bash(visit('host')),
    );

    expect([own!.text, host.visitors]).toEqual(['own', 0]);
  },
);

testWithSandbox('a kernel that cannot tell sockets apart leaves them all closed', async () => {
  const { at, cwd, env } = machine();
  const perl = execFileSync('sh', ['-c', 'command -v perl'], { encoding: 'utf8' }).trim();
  // Starts Perl as on Linux before 5.6, which has no pidfd_getfd.
  writeFiles(at('bin'), {
    perl: `#!${perl}
      $filter = pack '(SCCL)*', 0x20,0,0,0, 0x15,0,1,${CALLS.pidfd_getfd}, 6,0,0,0x50026, 6,0,0,0x7fff0000;
      syscall(${CALLS.seccomp}, 1, 0, pack 'Sx6P', 4, $filter);
      exec '${perl}', @ARGV;`,
  });
  chmodSync(at('bin/perl'), 0o755);
  const host = await hostSocket(at('@/host'));
  const PATH = `${at('bin')}:${env.PATH}`;

  const { output } = await execConfined('echo runs; socat -u UNIX-CONNECT:host -', {
    cwd,
    env: { ...env, PATH },
    sandbox,
  });

  expect([output, host.visitors]).toEqual([expect.stringMatching(/^runs\n.*not permitted/), 0]);
});
