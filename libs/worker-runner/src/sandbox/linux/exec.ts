import { spawn } from 'node:child_process';
import { addAbortListener, once } from 'node:events';
import { constants } from 'node:os';
import { MAX_TIMER_MS } from '../../max-timer';
import type { Boundary } from '../boundary';
import type { Ending, LaunchOptions } from '../launch';
import type { LaunchRequest } from '../launcher';
import type { Refusals } from './refusals';
import { LinuxSandbox } from './sandbox';

/** Node's pipes are sockets, and a script cannot open /dev/stderr on one. */
const THROUGH_A_PIPE = 'exec > >(exec cat) 2>&1; exec "$@"';

/** Runs one command in a sandbox of its own, which ends with it. */
export async function execOnLinux(
  { script, env }: LaunchRequest,
  boundary: Boundary,
  { signal, timeoutMs = Infinity, onOutput, allowsHost }: LaunchOptions,
): Promise<Ending & Refusals> {
  const ended = new AbortController();
  const sandbox = await LinuxSandbox.open(boundary, {
    allowsHost: (host) => allowsHost(host, ended.signal),
  });
  let timer: NodeJS.Timeout | undefined;
  let cancel: Disposable | undefined;
  try {
    if (signal?.aborted) return { outcome: 'cancelled' };
    const args = ['--norc', '-c', THROUGH_A_PIPE, 'bash', ...sandbox.commandLine(script)];
    const stdio = ['ignore', 'pipe', 'ignore'] satisfies ['ignore', 'pipe', 'ignore'];
    const child = spawn('bash', args, { cwd: sandbox.dir, env, stdio, detached: true });
    await once(child, 'spawn');
    child.stdout.setEncoding('utf8').on('data', onOutput);
    const drained = once(child, 'close');
    const ending = await new Promise<Ending>((end) => {
      child.on('exit', (code, killedBy) =>
        end({
          outcome: 'exited',
          exitCode: code ?? 128 + constants.signals[killedBy ?? 'SIGKILL'],
        }),
      );
      cancel = signal && addAbortListener(signal, () => end({ outcome: 'cancelled' }));
      timer = setTimeout(() => end({ outcome: 'timed-out' }), Math.min(timeoutMs, MAX_TIMER_MS));
    });
    await sandbox.stop();
    await drained;
    return { ...ending, ...(await sandbox.refusals()) };
  } finally {
    ended.abort();
    clearTimeout(timer);
    cancel?.[Symbol.dispose]();
    await sandbox.close();
  }
}
