import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { MAX_TIMER_MS } from '../max-timer';
import type { Boundary } from './boundary';
import { LAUNCHER, type Launch, type LauncherMessage } from './launcher';

/** How a command ended. */
export type Ending =
  | { outcome: 'exited'; exitCode: number }
  | { outcome: 'timed-out' | 'cancelled' | 'denied' | 'cannot-start' };

interface Watch {
  timeoutMs?: number;
  signal?: AbortSignal;
  onOutput: (text: string) => void;
  /** `signal` aborts when the command ends. */
  allowsHost: (host: string, signal: AbortSignal) => Promise<boolean>;
}

/** Only a daemon started outside the sandbox can keep the output open once the group is dead. */
const DRAIN_MS = 2000;

/** Runs a launcher until its command ends, then ends its whole process group. */
export async function launch(job: Launch, boundary: Boundary, watch: Watch): Promise<Ending> {
  const dir = await mkdtemp(join(boundary.scratch.dir, 'x'));
  try {
    return watch.signal?.aborted
      ? { outcome: 'cancelled' }
      : await supervise(job, dir, boundary, watch);
  } finally {
    await rm(dir, { recursive: true, force: true });
  }
}

async function supervise(job: Launch, dir: string, { outerEnv }: Boundary, watch: Watch) {
  const child = spawn(process.execPath, ['--input-type=module', '--eval', LAUNCHER], {
    cwd: dir,
    env: { ...outerEnv, TMPDIR: dir, NODE_OPTIONS: undefined },
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
    detached: true,
  });
  const { pid } = child;
  if (pid === undefined) throw (await once(child, 'error'))[0];
  const streams = [child.stdout, child.stderr];
  for (const stream of streams) stream?.setEncoding('utf8').on('data', watch.onOutput);
  const closed = new Promise((resolve) => child.on('close', resolve));
  const over = new AbortController();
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
          void watch
            .allowsHost(message.host, over.signal)
            .then((allowed) => send({ id: message.id, allowed }));
      });
      watch.signal?.addEventListener('abort', () => end({ outcome: 'cancelled' }), over);
      const limit = Math.min(watch.timeoutMs ?? Infinity, MAX_TIMER_MS);
      timer = setTimeout(() => end({ outcome: 'timed-out' }), limit);
      send(job);
    });
  } finally {
    over.abort();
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
