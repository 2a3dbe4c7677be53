import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { shellQuote } from '@citadel/paths';
import { MAX_TIMER_MS } from '../max-timer';
import type { Env } from '../settings';
import type { Boundary } from './boundary';
import { withoutSecretVariables } from './credentials';
import { LAUNCHER, type LaunchRequest, type LauncherMessage } from './launcher';
import { writeShellSetup } from './shell-setup';

/** How a command ended. */
export type Ending =
  | { outcome: 'exited'; exitCode: number }
  | { outcome: 'timed-out' | 'cancelled' | 'denied' | 'cannot-start' };

export interface LaunchOptions {
  timeoutMs?: number;
  signal?: AbortSignal;
  onOutput: (text: string) => void;
  /** `signal` aborts when the command ends. */
  allowsHost: (host: string, signal: AbortSignal) => Promise<boolean>;
}

/** Only a daemon started outside the sandbox can keep the output open once the group is dead. */
const DRAIN_MS = 2000;

/** Has `lines` run in the worker's folder, after the shell's set-up and with no secret variable. */
export async function requestFor(
  lines: string,
  boundary: Boundary,
  env: Env,
): Promise<LaunchRequest> {
  const script = [
    `cd ${shellQuote(boundary.cwd)} || exit`,
    `. ${shellQuote(await writeShellSetup(boundary, env))}`,
    lines,
  ].join('\n');
  return { script, env: withoutSecretVariables(boundary.outerEnv) };
}

export const makeLauncherDir = ({ outerEnv }: Boundary) =>
  mkdtemp(join(outerEnv.TMPDIR, 'launcher-'));

export function spawnLauncher(dir: string, env: Env, stdin: 'ignore' | 'pipe') {
  return spawn(process.execPath, ['--input-type=module', '--eval', LAUNCHER], {
    cwd: dir,
    env: { ...env, TMPDIR: dir, NODE_OPTIONS: undefined },
    stdio: [stdin, 'pipe', 'pipe', 'ipc'],
    detached: true,
  });
}

/** Runs a launcher until its command ends, then ends its whole process group. */
export async function launch(
  request: LaunchRequest,
  boundary: Boundary,
  options: LaunchOptions,
): Promise<Ending> {
  const dir = await makeLauncherDir(boundary);
  try {
    return options.signal?.aborted
      ? { outcome: 'cancelled' }
      : await supervise(request, dir, boundary, options);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

async function supervise(
  request: LaunchRequest,
  dir: string,
  { outerEnv }: Boundary,
  options: LaunchOptions,
) {
  const child = spawnLauncher(dir, outerEnv, 'ignore');
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];
  const streams = [child.stdout, child.stderr];
  for (const stream of streams) stream?.setEncoding('utf8').on('data', options.onOutput);
  const closed = new Promise((resolve) => child.on('close', resolve));
  const ended = new AbortController();
  const send = (message: object) => child.send(message, () => undefined);
  let timer: NodeJS.Timeout | undefined;

  try {
    return await new Promise<Ending>((end, fail) => {
      child.on('exit', (code, signal) =>
        fail(new Error(`Its launcher died (${signal ?? String(code)}).`)),
      );
      child.on('message', (message: LauncherMessage) => {
        if (message.type === 'exited') end({ outcome: 'exited', exitCode: message.exitCode });
        else if (message.type === 'failed') fail(new Error(message.reason));
        else
          void options
            .allowsHost(message.host, ended.signal)
            .then((allowed) => send({ id: message.id, allowed }));
      });
      options.signal?.addEventListener('abort', () => end({ outcome: 'cancelled' }), ended);
      const limit = Math.min(options.timeoutMs ?? Infinity, MAX_TIMER_MS);
      timer = setTimeout(() => end({ outcome: 'timed-out' }), limit);
      send(request);
    });
  } finally {
    ended.abort();
    clearTimeout(timer);
    endGroup(pid);
    timer = setTimeout(() => streams.map((stream) => stream?.destroy()), DRAIN_MS);
    await closed;
    clearTimeout(timer);
  }
}

function endGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // Nothing of it is left.
  }
}
