import { relative } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { isInside, shellQuote } from '@citadel/paths';
import type { CheckRun, UnmetPin } from '@citadel/spec-store';
import type { Confinement, Runner, RunOptions } from '@citadel/worker-runner';
import type { CommandRun } from '../order/check-request';
import { setUp, type SetupRequest } from '../installs/set-up';
import type { Site } from '../installs/shared-install';
import { type Folders, moveConfinement } from '../order/confinement';
import { complaintsIn, cutsStepsShort, findingsIn } from './beside-tests';
import { causeIn, NO_TESTS, NOT_STARTED, refusalIn, timeLimit } from './cause';
import { clip } from './clip';
import { workspaceAround } from './infer';
import { foldersOf, pathFirstFor, unmetPins } from './infer/programs';
import { execWithReport, type Report, type ReportedRun } from './reports';
import { lendVenv } from './venv';

export type { CommandRun };

export const forKeeping = <Run extends CommandRun>(ran: Run): Run => ({
  ...ran,
  fullOutput: undefined,
});

/** What runs commands, and hears of them. */
export interface CommandHost {
  runner: Pick<Runner, 'exec'>;
  /** Written for the project's folder. */
  confinement?: Confinement;
  /** Keeps installed packages for later checkouts. Without it, each installs its own. */
  cacheDir?: string;
  signal?: AbortSignal;
  onPermission?: RunOptions['onPermission'];
  /** Hears of each command as it starts. */
  onCommand?: (command: string, purpose: 'setup' | 'check') => void;
  /** Applied to all output. */
  redact?: (text: string) => string;
}

export const MAX_OUTPUT = 8000;
const MAX_FULL_OUTPUT = 2_000_000;

/** A shell's exit codes for a command that it cannot execute, or cannot find. */
const NOT_RUN = [126, 127];

/** The toolchain answered, but only to say that the test runner is missing. */
const NO_RUNNER = /: No module named pytest$|^error: Failed to spawn: `pytest`/m;

/** A runner that reports no test may also have failed to load them. */
const NO_TEST_FOUND = /\bno test(s| files) (found|ran|were found)/i;

/** Runs commands in one folder, confined. It throws only when the host's `signal` has aborted. */
export class Shell {
  constructor(
    private readonly folders: Folders & { isCleanCheckout?: boolean },
    private readonly timeoutMs: number,
    private readonly host: CommandHost,
  ) {}

  /** The same, for commands that the host need not hear of. */
  unannounced(): Shell {
    return new Shell(this.folders, this.timeoutMs, { ...this.host, onCommand: undefined });
  }

  /** Readies a fresh checkout. Resolves to the command that failed, if one did. */
  async setUp(request: SetupRequest): Promise<CommandRun | undefined> {
    const failed = await setUp(request, {
      site: this.site(),
      announce: (command) => this.host.onCommand?.(command, 'setup'),
      run: async (script, command) => {
        const ran = await this.unannounced().run(script, 'setup');
        return ran.run.result === 'passed' ? undefined : { ...ran, command };
      },
    });
    if (!failed) lendVenv(this.folders.projectDir, this.folders.cwd);
    return failed;
  }

  private site(): Site | undefined {
    const { folders, timeoutMs } = this;
    const { runner, cacheDir, signal, onPermission } = this.host;
    const { repository } = folders;
    if (!cacheDir || !repository) return undefined;
    const exec: Site['exec'] = (script, { command }, { cwd, top, sharedDir, mayAsk }) =>
      runner.exec(script, {
        cwd: top,
        confinement: this.confinementIn(cwd),
        // No program of this copy's has a hand in what other copies get.
        pathFirst: pathFirstFor(folders, foldersOf([command])).filter(
          (dir) => cwd === folders.cwd || !isInside(folders.cwd, dir),
        ),
        isCleanCheckout: folders.isCleanCheckout,
        sharedDir,
        timeoutMs,
        signal,
        onPermission:
          mayAsk && onPermission
            ? (request, ended) => onPermission({ ...request, detail: command }, ended)
            : undefined,
      });
    return { repository, cwd: folders.cwd, top: this.top(), cacheDir, signal, exec };
  }

  private confinementIn(cwd: string): Confinement {
    const { confinement, cacheDir } = this.host;
    const denyWrite = [...(confinement?.denyWrite ?? []), ...(cacheDir ? [cacheDir] : [])];
    return moveConfinement({ ...confinement, denyWrite }, { ...this.folders, cwd });
  }

  /** The member of a workspace installs and builds above its own folder. */
  private top(): string {
    const { cwd, repository } = this.folders;
    return (repository && workspaceAround(cwd)) ?? cwd;
  }

  /** The versions that the project pins, and that `commands` have to do without. */
  unmetPins(commands: string[]): Promise<UnmetPin[] | undefined> {
    const { cwd } = this.folders;
    const confinement = this.confinementIn(cwd);
    const options = { cwd, confinement, timeoutMs: this.timeoutMs, signal: this.host.signal };
    return unmetPins(cwd, commands, async (probe) => {
      const end = await this.host.runner.exec(probe, options);
      return end.outcome === 'exited' ? end.output : undefined;
    });
  }

  async run(
    command: string,
    purpose: 'setup' | 'check' = 'check',
    timeoutMs = this.timeoutMs,
  ): Promise<CommandRun> {
    const { runner, signal, onPermission, onCommand, redact = (text: string) => text } = this.host;
    const { cwd, isCleanCheckout } = this.folders;
    const confinement = this.confinementIn(cwd);
    const top = this.top();
    const enter = top === cwd ? '' : `cd ${shellQuote(`./${relative(top, cwd)}`)} || exit\n`;

    signal?.throwIfAborted();
    onCommand?.(command, purpose);
    const pathFirst = pathFirstFor(this.folders, foldersOf([command]));
    const options = { cwd: top, confinement, pathFirst, timeoutMs, signal, onPermission };
    const exec = purpose === 'check' ? execWithReport : execWithoutReport;
    const end = await exec(runner, enter + command, {
      ...options,
      isCleanCheckout,
      projectDir: cwd,
    });
    signal?.throwIfAborted();
    const tests = end.report.tests.map((test) => ({ ...test, name: redact(test.name) }));
    const redacted = { ...end, output: redact(end.output), report: { ...end.report, tests } };
    return interpret(command, redacted, options);
  }
}

/** What setup builds outlasts the command, and must not remember anything of a report's. */
const execWithoutReport: typeof execWithReport = async (runner, command, options) => {
  const end = await runner.exec(command, options);
  const report = { tests: [], runs: 0, stoppedEarly: false };
  return { ...end, output: stripVTControlCharacters(end.output), report };
};

/** Most runners succeed when a filter matches no test. */
export const ranNoTest = (report: Report | undefined): boolean =>
  !!report && report.tests.every(({ status }) => status === 'skipped');

function interpret(
  command: string,
  end: ReportedRun,
  { cwd, timeoutMs }: { cwd: string; timeoutMs: number },
): CommandRun {
  const report = end.report.runs > 0 ? end.report : undefined;
  const output = clip(end.output, MAX_FULL_OUTPUT);
  const seen = {
    output: clip(end.output, MAX_OUTPUT),
    durationMs: end.durationMs,
    tests: report && tally(report),
    closedPorts: end.closedPorts,
  };
  if (end.outcome === 'timed-out') {
    const cause = refusalIn(end) ?? causeIn(output) ?? timeLimit(timeoutMs);
    return { command, run: { result: 'timed-out', ...seen, cause }, report };
  }
  if (end.outcome !== 'exited') {
    return { command, run: { result: 'could-not-run', ...seen, cause: NOT_STARTED } };
  }
  const { exitCode } = end;
  if (exitCode === 0) return { command, run: { result: 'passed', exitCode, ...seen }, report };

  const foundNoTest = ranNoTest(report) && NO_TEST_FOUND.test(output);
  const cause = refusalIn(end) ?? causeIn(output) ?? (foundNoTest ? NO_TESTS : undefined);
  const result = NOT_RUN.includes(exitCode) || NO_RUNNER.test(output) ? 'could-not-run' : 'failed';
  const stoppedEarly = end.report.stoppedEarly || cutsStepsShort(command, output, end.report);
  return {
    command,
    run: { result, exitCode, ...seen, cause },
    report: report && { ...report, stoppedEarly },
    complaints: report ? complaintsIn(output, report, cwd) : findingsIn(command, output, cwd),
    fullOutput: output,
  };
}

function tally({ tests }: Report): NonNullable<CheckRun['tests']> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of tests) counts[status]++;
  return counts;
}
