import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import {
  findChromium,
  findPostgres,
  onCleanUp,
  testWithChromium,
  testWithPostgres,
  testWithSandbox,
  until,
} from '@citadel/test-kit';
import { buildSync } from 'esbuild';
import type { Confinement, ExecResult } from '../../src';
import { machine, SECRET } from './setup';

const CHECK = fileURLToPath(new URL('check.ts', import.meta.url));
/** PostgreSQL refuses root, in the owner's shell too, so root runs these tests as nobody. */
const USER = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

function usersMachine(files = {}) {
  const made = machine({ 'tmp/.keep': '', ...files });
  const { at, cwd } = made;
  const outfile = at('check.mjs');
  buildSync({ entryPoints: [CHECK], outfile, bundle: true, platform: 'node', format: 'esm' });
  if (USER) execFileSync('chown', ['-R', `${USER.uid}:${USER.gid}`, at('')]);
  const PATH = `${findPostgres()}:/usr/local/bin:/usr/bin:/bin`;
  const env = { HOME: at('home'), TMPDIR: at('tmp'), PATH };
  const asUser = { ...USER, env, cwd };

  async function check(commands: string[], confinement?: Confinement, within: string[] = []) {
    const job = JSON.stringify({ commands, cwd, env, confinement });
    const [program, ...args] = [...within, process.execPath, outfile, job];
    return JSON.parse((await promisify(execFile)(program!, args, asUser)).stdout) as ExecResult[];
  }
  return { ...made, asUser, check };
}

testWithSandbox("a user has private folders and sockets, and none of the host's", async () => {
  const { at, check, list } = usersMachine({ 'home/.m2/old': 'old\n', 'home/.ssh/id': SECRET });
  let visitors = 0;
  const host = createServer(() => (visitors += 1));
  await once(host.listen({ path: at('home/agent'), writableAll: true }), 'listening');
  onCleanUp(() => host.close());
  const command = `echo new | tee -a ~/.m2/old /tmp/$RANDOM$RANDOM >/dev/null; cat ~/.m2/old ~/.ssh/* 2>/dev/null
    socat UNIX-LISTEN:$HOME/own SYSTEM:'echo own' &
    socat -u UNIX-CONNECT:$HOME/own,retry=500,interval=0.02 -; socat -u UNIX-CONNECT:$HOME/agent - 2>/dev/null
    id -u; unshare --user true 2>/dev/null && echo can-remount`;

  const [result] = await check([command]);

  expect(result!.output).toBe(`old\nnew\nown\n${USER?.uid ?? process.getuid?.()}\n`);
  expect([visitors, list('home')]).toEqual([0, ['.gitconfig', '.m2', '.ssh', 'agent']]);
});

testWithSandbox('a home folder with a drive mounted in it is private all the same', async () => {
  const { at, check, list, text } = usersMachine({
    ...{ 'home/.m2/old': 'old\n', 'home/.netrc': SECRET, 'home/.ssh/id': SECRET },
    'home/media/drive/.keep': '',
  });
  const withDrive = ['bwrap', '--dev-bind', '/', '/', '--tmpfs', at('home/media/drive')];

  const [, result] = await check(
    [
      'echo new >> ~/.m2/old; mkdir ~/.gradle; echo made > ~/.gradle/a',
      'cat ~/.m2/old ~/.gradle/a; git config user.name; grep -rs marz.pan ~',
    ],
    { workCopy: true },
    withDrive,
  );

  expect(result!.output).toBe('old\nnew\nmade\nOwner\n');
  expect([text('home/.m2/old'), list('home').includes('.gradle')]).toEqual(['old\n', false]);
});

testWithPostgres("a check reaches the owner's PostgreSQL once listed, beside its own", async () => {
  const { at, asUser, check } = usersMachine();
  const port = await freePort();
  const init = ['--no-sync', '--auth=trust', '--username=owner', at('data')];
  await promisify(execFile)('initdb', init, asUser);
  const owners = spawn('postgres', ['-D', at('data'), '-p', `${port}`, '-k', ''], asUser);
  onCleanUp(() => (owners.kill('SIGQUIT'), once(owners, 'exit')));
  let log = '';
  owners.stderr.on('data', (text) => (log += text));
  await until(() => log.includes('ready to accept'));
  const whoAmI = (how: string) => `psql -At ${how} -c 'select current_user' postgres`;
  const askOwners = whoAmI(`-U owner -h localhost -p ${port}`);
  const askOwn = `initdb --no-sync --auth=trust --username=own /tmp/data-$$ >/dev/null &&
    pg_ctl -s -D /tmp/data-$$ -o '-p 6543 -k /tmp' -l /dev/null start &&
    ${whoAmI('-U own -h /tmp -p 6543')} && ${whoAmI('-U own -h 127.0.0.1 -p 6543')}`;

  const [closed] = await check([askOwners]);
  const [open] = await check([`${askOwn} && ${askOwners}`], { localPorts: [port] });

  expect(closed).toMatchObject({ exitCode: 2, closedPorts: [port] });
  expect(open).toMatchObject({ exitCode: 0, output: 'own\nown\nowner\n' });
});

testWithChromium("Chromium pictures a page of the command's own server", async () => {
  const { at, check } = usersMachine();
  const command = `'${process.execPath}' -e "http.createServer((_, out) => out.end('Hello')).listen(4000)" &
    until curl -s localhost:4000; do sleep 0.02; done
    ${findChromium()} --headless --no-sandbox --disable-gpu --disable-background-networking \\
      --screenshot=page.png http://localhost:4000`;

  expect(await check([command])).toMatchObject([{ exitCode: 0 }]);
  expect(execFileSync('head', ['-c4', at('@/page.png')], { encoding: 'latin1' })).toBe('\x89PNG');
});

async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as { port: number };
  await once(server.close(), 'close');
  return port;
}
