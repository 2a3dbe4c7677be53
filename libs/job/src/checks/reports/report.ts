import { isAbsolute, relative } from 'node:path';
import type { Report, TestResult } from '../../order/check-request';

export type { Report, TestResult };

/** A test as its runner tells it. `file` may be absolute. */
export interface RawTest {
  titles: string[];
  file?: string;
  status: TestResult['status'];
}

/** One run of one test runner. */
export interface RawRun {
  tests: RawTest[];
  stoppedEarly?: boolean;
}

/** The same for one test in any checkout, different for any two tests, and fit to be shown. */
export const idOf = ({ file, name }: Pick<TestResult, 'file' | 'name'>): string =>
  file && file !== name ? `${file} › ${name}` : name;

/** Joins the runs, with names in which nothing is left of where the checkout lies. */
export function reportOf(runs: RawRun[], projectDir: string, top = projectDir): Report {
  const local = (text: string) => text.replaceAll(`${projectDir}/`, '').replaceAll(top, '.');
  const seen = new Map<string, number>();
  const tests = runs
    .flatMap((run) => run.tests)
    .map(({ titles, file: path, status }): TestResult => {
      const file = path && isAbsolute(path) ? relative(projectDir, path) : path;
      const name = local(titles.filter(Boolean).join(' › ')) || file || '(unnamed)';
      const count = (seen.get(idOf({ file, name })) ?? 0) + 1;
      seen.set(idOf({ file, name }), count);
      return { name: count > 1 ? `${name} (${count})` : name, ...(file && { file }), status };
    });
  return { tests, runs: runs.length, stoppedEarly: runs.some((run) => run.stoppedEarly) };
}

const wordsOf = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

/**
 * Drops those of `others` that only tell a `known` run again: a runner that was listened to may
 * also print TAP, or write JUnit. Those put a file or a group before each title, in their own way.
 */
export function withoutEchoes(known: RawRun[], others: RawRun[]): RawRun[] {
  const own = known.flatMap((run) => run.tests).map(({ titles }) => titles.at(-1) ?? '');
  const titles = new Set(own.map((title) => wordsOf(title).join(' ')));
  const endsInKnown = (title: string) =>
    wordsOf(title).some((_, start, words) => titles.has(words.slice(start).join(' ')));
  const isEcho = ({ tests }: RawRun) =>
    known.length > 0 &&
    tests.filter((test) => test.titles.some(endsInKnown)).length * 2 >= tests.length;
  return others.filter((run) => !isEcho(run));
}
