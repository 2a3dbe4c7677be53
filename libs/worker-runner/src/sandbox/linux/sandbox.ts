import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { cp, mkdir, mkdtemp, rename } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { json, text } from 'node:stream/consumers';
import { isInside, shellQuote } from '@citadel/paths';
import type { Env } from '../../settings';
import type { Boundary } from '../boundary';
import { withoutSecretVariables } from '../credentials';
import { linkTarget, realPath } from '../paths';
import { send } from '../processes/marks';
import { keptDirOf, passingDirPrefix, removeTree } from '../scratch';
import { openGateway, type Gateway } from './gateway';
import { GUARD } from './guard';
import { announceClosed, announceOpened, type Holdable } from './holds';
import { KEEPER } from './keeper';
import { layersOf, type Layer } from './layers';
import { mountOptions, type Mount } from './mounts';
import { refusalsIn, type Refusals } from './refusals';

export interface SandboxOptions {
  /** Asked about a host that the boundary does not list. */
  allowsHost: (host: string) => Promise<boolean>;
  /** Added to the environment of the sandbox's own processes. */
  env?: Env;
  /** Lets what runs in it go on when this process dies, for `endOrphans` to end. */
  outlivesHost?: boolean;
}

const words = (line: string) => line.split(' ');

/** The keeper is root of these namespaces, and of nothing else. */
export const ISOLATE = words(
  'bwrap --bind / / --dev /dev --proc /proc --unshare-user --unshare-pid --unshare-net ' +
    '--unshare-ipc --uid 0 --gid 0 --cap-add ALL --as-pid-1',
);

/** Makes a command the user again, without what it would need to rearrange its mounts. */
export const DROP_RIGHTS = words(
  `--unshare-user --disable-userns --cap-drop ALL --uid ${process.getuid?.()} --gid ${process.getgid?.()}`,
);

const CANNOT_HOLD =
  'A command that runs in the background cannot be paused meanwhile, as under a debugger. End it first.';

const ENTER = words('nsenter --preserve-credentials --user --mount --net --pid --ipc --target');
const KERNEL_MOUNTS = words(
  '--dev-bind /dev /dev --bind /proc /proc --ro-bind /proc/sys /proc/sys',
);

/**
 * A small machine of its own, for one check or for all the commands of one run. They share its
 * network, its processes and its private folders, so one finds the server that another has started.
 */
export class LinuxSandbox implements Holdable {
  #gateway: Gateway | undefined;
  #keeper: { process: ChildProcess; pid?: number; exited: Promise<unknown> } | undefined;
  #keepersLines: AsyncIterator<string, undefined> | undefined;
  #holders = 0;
  #held: Promise<void> | undefined;
  #layers: Layer[] = [];
  #mounts: Mount[] = [];
  #closed: Promise<void> | undefined;

  private constructor(
    readonly boundary: Boundary,
    /** Commands cannot see into it. */
    readonly dir: string,
  ) {}

  static async open(boundary: Boundary, options: SandboxOptions): Promise<LinuxSandbox> {
    await mkdir(boundary.scratch.dir, { recursive: true });
    const sandbox = new LinuxSandbox(boundary, await mkdtemp(passingDirPrefix(boundary.scratch)));
    await sandbox.#start(options).catch(async (error: unknown) => {
      await sandbox.close();
      throw error;
    });
    announceOpened(sandbox);
    return sandbox;
  }

  /** The program and arguments that run a Bash script inside. Its mounts are those of this moment. */
  commandLine(script: string): [string, ...string[]] {
    const variables = Object.entries({ ...this.#gateway?.variables, SANDBOX_RUNTIME: '1' });
    const exports = variables.map(([name, value]) => `export ${name}=${shellQuote(value)}`);
    const mounts = [...mountOptions(this.boundary, this.#mounts), ...KERNEL_MOUNTS];
    return [
      ...(ENTER as [string, ...string[]]),
      String(this.#keeper?.pid),
      ...['perl', join(this.dir, 'guard.pl'), join(this.dir, 'refused'), join(this.dir, 'held')],
      ...['bwrap', ...mounts, ...DROP_RIGHTS],
      ...['bash', '-c', [...exports, script].join('\n')],
    ];
  }

  /** Whether a command, or something that one has left behind, is running. */
  get isBusy(): boolean {
    const proc = `/proc/${this.#keeper?.pid}/root/proc`;
    const usersOf = (pid: string) => linkTarget(join(proc, pid, 'ns/user'));
    const pids = existsSync(proc) ? readdirSync(proc).filter((name) => /^\d+$/.test(name)) : [];
    return pids.map(usersOf).some((users) => users && users !== usersOf('1'));
  }

  async hold(): Promise<void> {
    if (this.#holders++ === 0) this.#held = this.#stopAll();
    await this.#held;
  }

  letGo(): void {
    if (--this.#holders > 0) return;
    this.#keeper?.process.stdin?.write('g');
    rmSync(join(this.dir, 'held'), { force: true });
  }

  async #stopAll(): Promise<void> {
    if (this.#closed) return this.#closed;
    // The keeper stops what runs. A command that has yet to start waits for this file to go.
    writeFileSync(join(this.dir, 'held'), '');
    this.#keeper?.process.stdin?.write('h');
    const answer = await this.#keepersLines?.next();
    if (answer?.done) await this.#keeper?.exited;
    else if (answer?.value !== '1') throw new Error(CANNOT_HOLD);
  }

  /** Where the host finds a file that a command has written to a private folder. */
  privateCopyOf(path: string): string | undefined {
    const copies = this.#layers
      .filter(({ dir, split }) => isInside(dir, path) && !split?.includes(path))
      .map(({ dir, changes }) => join(changes, relative(dir, path)));
    return copies.findLast(
      (copy) => existsSync(copy) && realPath(copy) === copy && statSync(copy).isFile(),
    );
  }

  refusals(): Promise<Refusals> {
    return refusalsIn(join(this.dir, 'refused'));
  }

  /** Resolves once nothing runs in it. */
  async stop(): Promise<void> {
    const keeper = this.#keeper;
    if (!keeper) return;
    const isRunning = keeper.process.exitCode === null && keeper.process.signalCode === null;
    if (keeper.pid && isRunning) send(keeper.pid, 'SIGKILL');
    keeper.process.stdin?.destroy();
    await keeper.exited;
  }

  close(): Promise<void> {
    return (this.#closed ??= this.stop().then(() => {
      announceClosed(this);
      this.#gateway?.close();
      return removeTree(this.dir);
    }));
  }

  async #start({ allowsHost, env, outlivesHost }: SandboxOptions): Promise<void> {
    const { boundary, dir } = this;
    const store = boundary.isWorkCopy ? await keptDirOf(boundary.scratch, boundary.cwd) : dir;
    this.#layers = layersOf(boundary.outerEnv, store);
    this.#gateway = await openGateway(dir, boundary, allowsHost);
    writeFileSync(join(dir, 'keeper.pl'), KEEPER);
    writeFileSync(join(dir, 'guard.pl'), GUARD);

    const overlays = this.#layers.filter(({ split }) => !split);
    const mounted = await this.#startKeeper(env, [
      dir,
      outlivesHost ? 'outlive' : 'end',
      this.#gateway.ports.join(),
      ...overlays.flatMap((layer) => [layer.dir, layer.changes]),
    ]);
    this.#mounts = [
      { kind: 'hidden', path: dir },
      ...overlays.map(({ dir: path }, at): Mount => {
        const source = join(dir, 'views', String(at));
        return mounted.includes(at)
          ? { kind: 'private', path, source, mayBeGone: true }
          : readOnly(path);
      }),
      ...this.#layers.flatMap(({ dir: path, changes: source, split }): Mount[] =>
        split ? [{ kind: 'private', path, source }, ...split.map(readOnly)] : [],
      ),
      { kind: 'writable', path: boundary.scratch.cacheAlias, source: boundary.scratch.cache },
      ...(await privateGitDir(boundary, store, dir)),
    ];
  }

  /** Resolves to the numbers of the overlays that it could mount. */
  async #startKeeper(env: Env | undefined, args: string[]): Promise<number[]> {
    const keeper = ['--info-fd', '3', 'perl', join(this.dir, 'keeper.pl'), ...args];
    const child = spawn('bwrap', [...ISOLATE.slice(1), ...keeper], {
      cwd: this.dir,
      env: { ...withoutSecretVariables(this.boundary.outerEnv), ...env },
      stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
      detached: true,
    });
    if (child.pid === undefined) {
      const [cause] = (await once(child, 'error')) as [Error];
      throw new Error(`bubblewrap does not start: ${cause.message}`, { cause });
    }
    this.#keeper = { process: child, exited: once(child, 'exit') };
    const complaint = text(child.stderr).catch(() => '');
    const info = json(child.stdio[3] as Readable).catch(() => ({}));
    child.stdin.on('error', () => undefined); // It has ended, and so has all that it would hold.
    this.#keepersLines = createInterface(child.stdout)[Symbol.asyncIterator]();
    const first = await this.#keepersLines.next();
    if (first.done) throw new Error(`The sandbox does not start: ${(await complaint).trim()}`);
    this.#keeper.pid = ((await info) as { 'child-pid'?: number })['child-pid'];
    return JSON.parse(first.value) as number[];
  }
}

const readOnly = (path: string): Mount => ({ kind: 'read-only', path, mayBeGone: true });

/**
 * Commands in a work copy get a copy of its git folder, hooks and configuration included. No git
 * outside the sandbox ever sees what they write there.
 */
async function privateGitDir(
  { isWorkCopy, gitDir }: Boundary,
  store: string,
  draftDir: string,
): Promise<Mount[]> {
  if (!isWorkCopy || !gitDir) return [];
  const [source, draft] = [join(store, 'git'), join(draftDir, 'git')];
  if (!existsSync(join(source, 'HEAD'))) {
    // The system clears old files out of its temporary folder.
    await removeTree(source);
    await cp(gitDir, draft, { recursive: true, preserveTimestamps: true, verbatimSymlinks: true });
    // It fails if another command was quicker.
    await rename(draft, source).catch(() => undefined);
  }
  return [{ kind: 'writable', path: gitDir, source }];
}
