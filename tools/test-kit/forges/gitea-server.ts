import { execFile, execFileSync, spawn } from 'node:child_process';
import { promisify } from 'node:util';
import { GITEA } from '../../setup/gitea.js';
import { onCleanUp, scratchDir, until } from '../scratch';
import { freePort } from '../web-server';
import { PASSWORD } from './driver';

const NOBODY = 65534;

const settings = (port: number) => `
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = MEMORY
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$16
[repository]
ROOT = repositories
[oauth2]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
`;

/** A real Gitea on loopback, whose administrator is `colleague`. `cleanUp` ends it. */
export async function startGiteaServer() {
  const port = await freePort();
  const dir = scratchDir({ 'custom/conf/app.ini': settings(port) });
  const isRoot = process.getuid?.() === 0;
  if (isRoot) execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, dir]);
  const options = {
    cwd: dir,
    // With one thread and little collecting, each of Gitea's many starts costs about half.
    env: {
      PATH: process.env.PATH,
      HOME: dir,
      USER: 'git',
      GITEA_WORK_DIR: dir,
      GOMAXPROCS: '1',
      GOGC: '400',
    },
    ...(isRoot && { uid: NOBODY, gid: NOBODY }),
  };
  const server = spawn(GITEA, ['web'], options);
  onCleanUp(() => server.kill('SIGKILL'));
  let output = '';
  for (const stream of [server.stdout, server.stderr])
    stream.on('data', (text: Buffer) => (output += text.toString()));
  const origin = `http://127.0.0.1:${port}`;
  await until(() => {
    if (server.exitCode !== null) throw new Error(`Gitea ended:\n${output}`);
    return fetch(`${origin}/api/healthz`).then(
      ({ ok }) => ok,
      () => false,
    );
  }, 'Gitea to start');
  const user = ['--username=colleague', '--email=colleague@example.com', `--password=${PASSWORD}`];
  await promisify(execFile)(GITEA, ['admin', 'user', 'create', '--admin', ...user], options);
  return { origin, dir };
}
