import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isInside } from '@citadel/paths';
import { spawnCitadel } from './citadel';
import { onCleanUp, scratchDir, until } from './scratch';
import { declare, sandboxWorks } from './system';
import { freePort } from './web-server';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url));

/** Declares a test that needs Redis, and bubblewrap to hide files from a runner. */
export function testWithRunners(name: string, body: () => unknown, timeoutMs?: number): void {
  const hasRedis = spawnSync('redis-server', ['--version']).status === 0;
  const possible = process.platform === 'linux' && sandboxWorks() && hasRedis;
  const needs = 'Linux, the sandbox and Redis: sudo apt-get install bubblewrap socat redis-server';
  declare(possible, needs, name, body, timeoutMs);
}

/** A Redis on loopback with a password. It saves nothing, so it starts empty each time. */
export async function startRedis() {
  const [port, password] = [String(await freePort()), `p@${randomBytes(12).toString('hex')}`];
  const flags = ['--bind', '127.0.0.1', '--port', port, '--requirepass', password, '--save', ''];
  const cwd = scratchDir();
  let stop = () => Promise.resolve<unknown>(undefined);
  onCleanUp(() => stop());

  async function start(): Promise<void> {
    const server = spawn('redis-server', flags, { cwd });
    const exited = once(server, 'close');
    let output = '';
    server.stdout.on('data', (text: Buffer) => (output += text.toString()));
    stop = () => {
      server.kill('SIGKILL');
      return exited;
    };
    await until(
      () => output.includes('Ready to accept'),
      () => `Redis:\n${output}`,
    );
  }

  await start();
  const env = { PATH: process.env.PATH, REDISCLI_AUTH: password };
  return {
    url: `redis://:${encodeURIComponent(password)}@127.0.0.1:${port}`,
    password,
    start,
    stop: () => stop(),
    /** Runs a command, and gives the lines of its reply. */
    run: (...command: string[]) =>
      execFileSync('redis-cli', ['-p', port, ...command], { env, encoding: 'utf8' })
        .split('\n')
        .filter(Boolean),
  };
}

export interface RunnerOptions {
  name: string;
  url: string;
  home?: string;
  env?: Record<string, string>;
}

/**
 * `citadel runner` as on another machine, with one place. Of all scratch folders it sees only its
 * `home`. It resolves once that takes checks.
 */
export async function startRunner({ name, url, home = scratchDir(), env }: RunnerOptions) {
  const pidFile = join(home, 'pid');
  const scratch = dirname(home);
  const needed = [home, CHECKOUT, process.execPath].filter((path) => isInside(scratch, path));
  const runner = spawnCitadel(['runner'], {
    env: {
      PATH: process.env.PATH,
      HOME: home,
      CITADEL_REDIS_URL: url,
      CITADEL_RUNNER_NAME: name,
      CITADEL_MAX_CHECKS: '1',
      ...env,
    },
    within: [
      ...['bwrap', '--die-with-parent', '--dev-bind', '/', '/'],
      // Hidden one by one, folders would cost each command a mount for everything beside them.
      ...['--tmpfs', scratch, ...needed.flatMap((path) => ['--bind', path, path])],
      ...['sh', '-c', 'echo $$ > "$0" && exec "$@"', pidFile],
    ],
  });
  await runner.prints('takes checks');
  // Bubblewrap passes no signal on.
  const kill = (signal: NodeJS.Signals = 'SIGTERM') => {
    process.kill(Number(readFileSync(pidFile, 'utf8')), signal);
    return runner.exited;
  };
  return { ...runner, home, kill };
}
