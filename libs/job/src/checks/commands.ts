import { relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { shellQuote } from '@citadel/paths';
import type { CheckRun, UnmetPin } from '@citadel/spec-store';
import type { Confinement, ExecResult, Runner, RunOptions } from '@citadel/worker-runner';
import { type Folders, moveConfinement } from '../order/confinement';
import { clip } from './clip';
import { failuresIn } from './failures';
import { workspaceAround } from './infer';
import { foldersOf, pathFirstFor, unmetPins } from './infer/programs';
import { ranNoTest } from './unwritten';
import { lendVenv } from './venv';

/** One run of a command of setup or the checks. */
export interface CommandRun {
  command: string;
  run: CheckRun;
  /** The failing tests that it named, also in the part of its output that is not kept. */
  failures?: string[];
  /** A test runner found no test to run. */
  empty?: boolean;
}

/** What runs commands, and hears of them. */
export interface CommandHost {
  runner: Pick<Runner, 'exec'>;
  /** Written for the project's folder. */
  confinement?: Confinement;
  signal?: AbortSignal;
  onPermission?: RunOptions['onPermission'];
  /** Hears of each command as it starts. */
  onCommand?: (command: string, purpose: 'setup' | 'check') => void;
  /** Applied to all output. */
  redact?: (text: string) => string;
}

const MAX_OUTPUT = 8000;

/** A shell's exit codes for a command that it cannot execute, or cannot find. */
const NOT_RUN = [126, 127];

/** The toolchain answered, but only to say that the test runner is missing. */
const NO_RUNNER = /: No module named pytest$|^error: Failed to spawn: `pytest`/m;

/** Runs commands in one folder, confined. It throws only when the host's `signal` has aborted. */
export class Shell {
  constructor(
    private readonly folders: Folders,
    private readonly timeoutMs: number,
    private readonly host: CommandHost,
  ) {}

  /** Readies a fresh checkout. Resolves to the command that failed, if one did. */
  async setUp(commands: string[]): Promise<CommandRun | undefined> {
    for (const command of commands) {
      const ran = await this.run(command, 'setup');
      if (ran.run.result !== 'passed') return ran;
    }
    lendVenv(this.folders.projectDir, this.folders.cwd);
    return undefined;
  }

  /** The versions that the project pins, and that `commands` have to do without. */
  unmetPins(commands: string[]): Promise<UnmetPin[] | undefined> {
    const { cwd } = this.folders;
    const confinement = moveConfinement(this.host.confinement ?? {}, this.folders);
    const options = { cwd, confinement, timeoutMs: this.timeoutMs, signal: this.host.signal };
    return unmetPins(cwd, commands, async (probe) => {
      const end = await this.host.runner.exec(probe, options);
      return end.outcome === 'exited' ? end.output : undefined;
    });
  }

  async run(command: string, purpose: 'setup' | 'check' = 'check'): Promise<CommandRun> {
    const { runner, signal, onPermission, onCommand, redact } = this.host;
    const { cwd, repository } = this.folders;
    const confinement = moveConfinement(this.host.confinement ?? {}, this.folders);
    // The member of a workspace installs and builds above its own folder.
    const top = (repository && workspaceAround(cwd)) ?? cwd;
    const enter = top === cwd ? '' : `cd ${shellQuote(`./${relative(top, cwd)}`)} || exit\n`;

    signal?.throwIfAborted();
    onCommand?.(command, purpose);
    const pathFirst = pathFirstFor(this.folders, foldersOf([command]));
    const options = {
      cwd: top,
      confinement,
      pathFirst,
      timeoutMs: this.timeoutMs,
      signal,
      onPermission,
    };
    const end = await runner.exec(enter + command, options);
    signal?.throwIfAborted();
    const output = stripVTControlCharacters(end.output);
    return { command, ...interpret({ ...end, output: redact?.(output) ?? output }, top) };
  }
}

function interpret(end: ExecResult, cwd: string): Omit<CommandRun, 'command'> {
  const { output } = end;
  const run = { output: clip(output, MAX_OUTPUT), durationMs: end.durationMs };
  if (end.outcome !== 'exited') {
    return { run: { result: end.outcome === 'timed-out' ? 'timed-out' : 'could-not-run', ...run } };
  }
  const { exitCode } = end;
  const ran = !NOT_RUN.includes(exitCode) && !NO_RUNNER.test(output);
  const result = exitCode === 0 ? 'passed' : ran ? 'failed' : 'could-not-run';
  const failures = result === 'failed' ? failuresIn(output, cwd) : undefined;
  return { run: { result, exitCode, ...run }, failures, empty: ranNoTest(output) };
}
