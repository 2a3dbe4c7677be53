import type { RawRun, RawTest } from './report';

const CARGO_TARGET = /^ +(?:Running (?:unittests )?(\S+) \(.*?([^/]+)-[\da-f]+\)|(Doc-tests \S+))$/;
const CARGO_TEST = /^test (.+?)(?: - should panic| - compile(?: fail)?)? \.\.\. (ignored)?/;

/** Stable Cargo has no report, but its output lists each test, and the failures once more. */
export function cargoRuns(output: string): RawRun[] {
  const runs: RawRun[] = [];
  let target = '';
  let block: string[] | undefined;
  const close = (summary?: string) => {
    if (block) runs.push(cargoRun(target, block, summary));
    block = undefined;
  };
  for (const line of output.split(/\r?\n/)) {
    const heading = CARGO_TARGET.exec(line);
    if (heading) {
      close();
      target = heading[3] ?? `${heading[2]} (${heading[1]})`;
    } else if (/^running \d+ tests?$/.test(line)) block ??= [];
    else if (line.startsWith('test result: ')) close(line);
    else block?.push(line);
  }
  if (target) close();
  // Without --no-fail-fast, the first target that fails is the last that runs.
  const gaveUp = /^error: test failed, to rerun/m.test(output);
  const last = runs.at(-1);
  if (last && gaveUp && !/^error: \d+ targets? failed/m.test(output)) last.stoppedEarly = true;
  return runs;
}

function cargoRun(target: string, lines: string[], summary?: string): RawRun {
  const hasFailures = lines.includes('failures:');
  const progress = hasFailures ? lines.slice(0, lines.indexOf('failures:')) : lines;
  const listed = hasFailures ? lines.slice(lines.lastIndexOf('failures:') + 1) : [];
  const statuses = new Map<string, RawTest['status']>();
  for (const line of progress) {
    const [, name, ignored] = CARGO_TEST.exec(line) ?? [];
    const passed = summary !== undefined || line.endsWith(' ok');
    if (name) statuses.set(name, ignored ? 'skipped' : passed ? 'passed' : 'failed');
  }
  for (const line of listed) if (line.trim()) statuses.set(line.trim(), 'failed');
  // Tests are printed as they end, and those in comments are told apart only by their lines.
  const inOrder = [...statuses].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }));
  const tests = inOrder.map(([name, status]): RawTest => {
    return { titles: [target, name.replace(/ ?\(line \d+\)$/, '')], status };
  });
  // With --quiet, a test that passes is only a dot.
  const passedUnnamed =
    /\b[1-9]\d* passed/.test(summary ?? '') && !tests.some(({ status }) => status === 'passed');
  if (passedUnnamed) tests.push({ titles: [target], status: 'passed' });
  if (summary !== undefined) return { tests };
  return { tests: [...tests, { titles: [target], status: 'failed' }], stoppedEarly: true };
}

/** A result that quotes the patterns for a test's output goes on over several lines. */
const CTEST = /^ *\d+\/\d+ +Test +#\d+: (.+?) \.+ *(?:\*\*\*)?(.+?)(?: +[\d.]+ sec$| Regex=\[)/gm;

/** `make test` calls ctest by its full path, where no flag can be added. It prints every result. */
export function ctestRuns(output: string): RawRun[] {
  const tests = [...output.matchAll(CTEST)].map(([, name = '', result = '']): RawTest => {
    const skipped = /Skipped|Disabled/.test(result);
    const status = result === 'Passed' ? 'passed' : skipped ? 'skipped' : 'failed';
    return { titles: [name], status };
  });
  return tests.length > 0 || output.includes('No tests were found!!!') ? [{ tests }] : [];
}

/** Maven leaves out the modules that follow one that fails. */
export const mavenStoppedEarly = (output: string): boolean =>
  /^\[INFO\] .+ \.* ?SKIPPED$/m.test(output);
