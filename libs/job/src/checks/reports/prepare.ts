import { mkdir, mkdtemp, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readJUnitFiles } from './junit';
import { GO_LISTENER } from './listen-go';
import { NODE_LISTENER } from './listen-node';
import { PYTHON_LISTENER } from './listen-python';
import { cargoRuns, ctestRuns, mavenStoppedEarly } from './printed';
import { readRecords } from './records';
import { type Report, reportOf, withoutEchoes } from './report';
import { preludeFor, standIn } from './shell';
import { tapRuns } from './tap';

export interface PreparedReport {
  /** Holds the listeners and what they write. The command must be able to write in it. */
  sharedDir: string;
  /** Bash to run before the command, in its shell. */
  prelude: string;
  /** After the command has ended. `output` is all of it, without colours. */
  collect(output: string): Promise<Report>;
  remove(): Promise<void>;
}

/**
 * Readies one run of `command` in `cwd`, so that the test runners behind it report test by test.
 * Nothing is written in `cwd`. Files are named from `projectDir`, which is `cwd` or lies in it.
 */
export async function prepareReport(
  command: string,
  cwd: string,
  projectDir = cwd,
): Promise<PreparedReport> {
  // A folder that is missing is the command's to complain of.
  const real = (path: string) => realpath(path).catch(() => path);
  const [top, project] = await Promise.all([real(cwd), real(projectDir)]);
  const dir = await realpath(await mkdtemp(join(tmpdir(), 'citadel-report-')));
  await Promise.all(['records', 'python', 'bin'].map((name) => mkdir(join(dir, name))));
  const files = {
    'node.cjs': NODE_LISTENER,
    'go.cjs': GO_LISTENER,
    'python/sitecustomize.py': PYTHON_LISTENER,
    'stand-in': standIn(dir),
  };
  await Promise.all(
    Object.entries(files).map(([name, text]) => writeFile(join(dir, name), text, { mode: 0o700 })),
  );
  // By the clock that stamps files, which lags behind Date.now().
  const started = (await stat(join(dir, 'stand-in'))).mtimeMs;
  return {
    sharedDir: dir,
    prelude: preludeFor(dir, command),
    async collect(output) {
      const direct = [
        ...(await readRecords(join(dir, 'records'))),
        ...cargoRuns(output),
        ...ctestRuns(output),
      ];
      const written = [...tapRuns(output), ...(await readJUnitFiles(top, started))];
      const report = reportOf([...direct, ...withoutEchoes(direct, written)], project, top);
      return { ...report, stoppedEarly: report.stoppedEarly || mavenStoppedEarly(output) };
    },
    remove: () => rm(dir, { recursive: true, force: true }),
  };
}
