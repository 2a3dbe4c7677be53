import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { mkdir, rm } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isInside, shellQuote } from '@citadel/paths';
import type { Env, WorkerSettings } from '../../settings';
import { boundaryOf, trustedSearchPath, type Boundary } from '../boundary';
import { unshareHardLinks } from '../hard-links';
import { makeLauncherDir, requestFor, spawnLauncher } from '../launch';
import { sandboxOf, type LauncherMessage, type LaunchRequest } from '../launcher';
import { LinuxSandbox } from '../linux/sandbox';
import { realPath } from '../paths';
import { markBusy, placePlaceholders } from '../placeholders';
import { Child, type Enclosure, type SandboxedProgram } from './child';
import type { Mark, Marks } from './marks';

interface Context {
  env: Env;
  marks: Marks;
  allowsHost: (host: string) => Promise<boolean>;
  /** Takes charge of the child, from the moment that it exists. */
  adopt: (child: Child) => void;
  signal: AbortSignal;
}

const GIVEN_APART = /^(PATH|TZ|LANG|LC_\w+)$/;
const PROXY_VARIABLES = ['HTTP_PROXY', 'HTTPS_PROXY', 'ALL_PROXY'].flatMap((name) => [
  name,
  name.toLowerCase(),
]);

/** The boundary of a program that is kept apart from its worker. */
async function boundaryApart(
  { dir, ports }: NonNullable<SandboxedProgram['apart']>,
  { cwd, confinement }: WorkerSettings,
  env: Env,
): Promise<Boundary> {
  const trusted = { ...env, PATH: trustedSearchPath({ cwd, confinement }, env) };
  const boundary = await boundaryOf({ cwd: dir, access: 'read-only', confinement }, trusted);
  // Only Linux can open a folder inside a hidden one.
  const denied = [...boundary.read.denied, realPath(cwd)].filter(
    (path) => process.platform === 'linux' || !isInside(path, boundary.cwd),
  );
  const given = Object.entries(boundary.outerEnv).filter(([name]) => GIVEN_APART.test(name));
  const { HOME, TMPDIR } = boundary.outerEnv;
  return {
    ...boundary,
    read: { ...boundary.read, denied },
    write: { roots: [boundary.cwd], deniedParents: [], denied: [] },
    hosts: [],
    localPorts: ports,
    isWorkCopy: false,
    gitDir: undefined,
    outerEnv: { ...Object.fromEntries(given), HOME, TMPDIR },
  };
}

/** The worker's boundary with the program's own needs. A reader keeps none of a writer's. */
async function boundaryFor(program: SandboxedProgram, settings: WorkerSettings, env: Env) {
  if (program.apart) return boundaryApart(program.apart, settings, env);
  const { hosts = [], writeDirs = [] } = program;
  await Promise.all(writeDirs.map((dir) => mkdir(dir, { recursive: true, mode: 0o700 })));
  const boundary = await boundaryOf(settings, env);
  const { cwd, write, scratch } = boundary;
  const own = writeDirs.map(realPath);
  const writer: Boundary = {
    ...boundary,
    write: { ...write, roots: [...write.roots, ...own] },
    hosts: [...boundary.hosts, ...hosts],
  };
  if (settings.access === 'write') return writer;
  const roots = [scratch.tmp, scratch.cache, ...own];
  return {
    ...boundary,
    hosts,
    localPorts: [],
    gitDir: undefined,
    write: { ...write, roots, denied: [cwd] },
  };
}

/** Without the set-up of a worker's shell, and without the proxy, which would lead nowhere. */
function requestApart(lines: string[], { cwd, outerEnv }: Boundary): LaunchRequest {
  const setUp = [
    `cd ${shellQuote(cwd)} || exit`,
    // Every writer can read the usual scratch folders.
    'export HOME="$PWD" TMPDIR="$PWD/tmp"; rm -rf tmp; mkdir tmp',
    `unset ${PROXY_VARIABLES.join(' ')}`,
  ];
  return { script: [...setUp, ...lines].join('\n'), env: outerEnv };
}

async function requestForProgram(
  program: SandboxedProgram,
  boundary: Boundary,
  env: Env,
  mark: Mark,
) {
  // Passed under other names, so that they neither stand on a command line nor act on the sandbox itself.
  const own = Object.entries({ ...program.env, ...mark.env });
  const lines = [
    ...own.map(([name], at) => `export ${shellQuote(name)}="$OWN_${at}"; unset OWN_${at}`),
    `exec ${[program.command, ...(program.args ?? [])].map(shellQuote).join(' ')}`,
  ];
  const request = program.apart
    ? requestApart(lines, boundary)
    : await requestFor(lines.join('\n'), boundary, env);
  const renamed = Object.fromEntries(own.map(([, value], at) => [`OWN_${at}`, value]));
  return { ...request, env: { ...request.env, ...renamed, ...mark.wrapperEnv } };
}

/** A platform's way to start a program in its sandbox. */
interface Starter {
  start(request: LaunchRequest): ChildProcessWithoutNullStreams;
  close(): Promise<void>;
}

type AllowsHost = Context['allowsHost'];

async function onLinux(boundary: Boundary, mark: Mark, allowsHost: AllowsHost): Promise<Starter> {
  const options = { allowsHost, env: mark.wrapperEnv, outlivesHost: true };
  const sandbox = await LinuxSandbox.open(boundary, options);
  return {
    start({ script, env }) {
      const [program, ...args] = sandbox.commandLine(script);
      return spawn(program, args, { cwd: sandbox.dir, env, detached: true });
    },
    close: () => sandbox.close(),
  };
}

async function onMacOs(boundary: Boundary, mark: Mark, allowsHost: AllowsHost): Promise<Starter> {
  const dir = await makeLauncherDir(boundary);
  return {
    start(request) {
      const launcher = spawnLauncher(dir, { ...boundary.outerEnv, ...mark.wrapperEnv }, 'pipe');
      const send = (message: object) => launcher.send(message, () => undefined);
      launcher.on('message', (message: LauncherMessage) => {
        if (message.type !== 'host') return;
        void allowsHost(message.host).then((allowed) => send({ id: message.id, allowed }));
      });
      send({ ...request, sandbox: sandboxOf(boundary), isAgent: true });
      return launcher as ChildProcessWithoutNullStreams;
    },
    close: () => rm(dir, { recursive: true, force: true }),
  };
}

/** A reader can change nothing in its folder, which thus needs no preparing. */
function enclosureOf(
  boundary: Boundary,
  starter: Starter,
  recordsDir: string | undefined,
  hasCommands: boolean,
): Enclosure {
  const writes = boundary.read.access === 'write';
  const takeAwayPlaceholders = writes ? placePlaceholders(boundary, recordsDir) : undefined;
  let release: (() => void) | undefined;
  const endRun = () => {
    release?.();
    release = undefined;
  };
  return {
    hasCommands,
    endRun,
    async beginRun(signal) {
      if (!writes) return;
      await unshareHardLinks(boundary, signal);
      release ??= markBusy(boundary.cwd);
    },
    async clearUp() {
      await starter.close();
      endRun();
      takeAwayPlaceholders?.();
    },
  };
}

/** Starts a program inside the sandbox, with its three streams. Resolves once it runs, or has failed to. */
export async function spawnSandboxed(
  program: SandboxedProgram,
  settings: WorkerSettings,
  { env, marks, allowsHost, adopt, signal }: Context,
): Promise<ChildProcessWithoutNullStreams> {
  const boundary = await boundaryFor(program, settings, env);
  const mark = marks.create();
  let enclosure, launcher;
  try {
    const open = process.platform === 'linux' ? onLinux : onMacOs;
    const starter = await open(
      boundary,
      mark,
      program.apart ? () => Promise.resolve(false) : allowsHost,
    );
    enclosure = enclosureOf(boundary, starter, marks.dir, !program.apart);
    const request = await requestForProgram(program, boundary, env, mark);
    await enclosure.beginRun(signal);
    signal.throwIfAborted();
    launcher = starter.start(request);
  } catch (error) {
    await Promise.all([mark.end(), enclosure?.clearUp()]);
    throw error;
  }

  const child = new Child(launcher, mark, enclosure);
  adopt(child);
  while (child.isRunning && !(child.programPid = mark.heads()[0])) await sleep(20);
  return launcher;
}
