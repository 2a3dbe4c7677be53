import { stat } from 'node:fs/promises';
import { shellQuote } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import type { Confinement, Env } from '../settings';
import { boundaryOf } from './boundary';
import { unshareHardLinks } from './hard-links';
import { judgeCommand } from './judge';
import { launch, requestFor, type Ending } from './launch';
import { sandboxOf } from './launcher';
import { execOnLinux } from './linux/exec';
import type { Refusals } from './linux/refusals';
import { boundedOutput } from './output';
import { realPath } from './paths';
import { rememberAnswers, settle, type Ask } from './permissions';
import { holdPlaceholders } from './placeholders';
import type { SandboxStatus } from './probe';
import { ask, type Ruling } from './ruling';

/** What lets the caller observe a command, without changing the command that the owner is shown. */
export interface Observation {
  /** Bash that runs before the command, as confined as it is. What it exports, the command gets. */
  prelude?: string;
  /** A folder of the caller's, outside `cwd`, in which the command may also write. */
  sharedDir?: string;
  /** Gets all of the output as it comes, however long it is. */
  onOutput?: (text: string) => void;
}

export interface ExecOptions extends Observation {
  cwd: string;
  env: Env;
  confinement?: Confinement;
  pathFirst?: string[];
  isCleanCheckout?: boolean;
  /** Counted from the start of the command, not from the request for permission. */
  timeoutMs?: number;
  signal?: AbortSignal;
  sandbox: SandboxStatus;
  /** Where to note the placeholders, for clearing up after a crash. */
  recordsDir?: string;
  /** Asked for a host, and for the command where the sandbox does not work. Absent, it is a no. */
  onPermission?: Ask;
}

type Outcome = Ending &
  Refusals & {
    /** Hosts that it wanted, and that the owner did not allow. */
    deniedHosts?: string[];
  };

export type ExecResult = Outcome & {
  /** Both streams in the order written. Of a long one, the start and the end. */
  output: string;
  durationMs: number;
};

/** A worker in the same folder may have left files in the usual one. */
const OWN_TMPDIR = 'if [ -w /tmp ]; then export TMPDIR=/tmp; fi';

/** Runs a Bash command, confined as a worker's is. It never rejects, and leaves nothing running. */
export async function execConfined(command: string, options: ExecOptions): Promise<ExecResult> {
  const started = performance.now();
  const output = boundedOutput();
  const add = (text: string) => {
    output.add(text);
    options.onOutput?.(text);
  };
  const ending = await run(command, options, add).catch((error: unknown): Ending => {
    add(`The command could not be run: ${messageOf(error)}`);
    return { outcome: 'cannot-start' };
  });
  return { ...ending, output: output.text(), durationMs: Math.round(performance.now() - started) };
}

async function run(
  command: string,
  options: ExecOptions,
  onOutput: (text: string) => void,
): Promise<Outcome> {
  const { cwd, env, confinement, pathFirst, sandbox } = options;
  const { signal = new AbortController().signal } = options;
  if (!(await stat(cwd)).isDirectory()) throw new Error(`${cwd} is not a folder.`);
  const askOwner = rememberAnswers(options.onPermission);

  const ruling = await unlessAborted(signal, () =>
    settle(judgeCommand(command, sandbox), askOwner, signal),
  );
  if (!ruling) return { outcome: 'cancelled' };
  if (ruling.is === 'refused') {
    onOutput(ruling.reason);
    return { outcome: 'denied' };
  }

  const boundary = await boundaryOf({ cwd, access: 'write', confinement, pathFirst }, env);
  if (options.sharedDir) boundary.write.roots.push(realPath(options.sharedDir));
  const isOnLinux = sandbox.works && process.platform === 'linux';
  const request = await requestFor(
    `${isOnLinux ? OWN_TMPDIR : ''}\n${options.prelude ?? ''}\nexec bash -c ${shellQuote(command)}`,
    boundary,
    env,
  );
  if (sandbox.works && !isOnLinux) request.sandbox = sandboxOf(boundary);

  // One answer serves a host for the whole command, as it does in a worker's.
  const answers = new Map<string, Promise<Ruling>>();
  const denied = new Set<string>();
  async function allowsHost(host: string, ended: AbortSignal) {
    const answer =
      answers.get(host) ??
      settle(ask({ kind: 'host', subject: host, detail: command }), askOwner, ended);
    answers.set(host, answer);
    const isAllowed = (await answer).is === 'allowed';
    if (!isAllowed) denied.add(host);
    return isAllowed;
  }

  // On Linux no confined command can make such a link, since its folder is a mount of its own.
  if (!(isOnLinux && options.isCleanCheckout)) await unshareHardLinks(boundary, signal);
  const release = sandbox.works ? holdPlaceholders(boundary, options.recordsDir) : undefined;
  const start = isOnLinux ? execOnLinux : launch;
  const end = await start(request, boundary, { ...options, onOutput, allowsHost }).finally(release);
  return denied.size > 0 ? { ...end, deniedHosts: [...denied] } : end;
}

async function unlessAborted<T>(
  signal: AbortSignal,
  work: () => Promise<T>,
): Promise<T | undefined> {
  if (signal.aborted) return undefined;
  const done = new AbortController();
  return new Promise<T | undefined>((resolve, reject) => {
    signal.addEventListener('abort', () => resolve(undefined), done);
    work().then(resolve, reject);
  }).finally(() => done.abort());
}
