import { posix } from 'node:path';
import type { ChangedFile } from './change';
import { languageOf } from './faults/languages';
import { partFile } from './embedded';

/** The files of a checkout that differ from the result: as on the base, or with another text. */
export interface Variant {
  fromBase: string[];
  texts: Map<string, string>;
}

/** A change, parted into what is tested and what does the testing. */
export interface Sides {
  code: ChangedFile[];
  /** Files of tests. */
  tests: ChangedFile[];
  /** Their helpers, data and configuration. */
  support: ChangedFile[];
  /** Of files that hold both, such as package.json or a Rust module, the tests' part, if changed. */
  embedded: { file: string; before: string; after: string }[];
  /** The old code under the new tests. */
  oldCode: Variant;
  /** The new code under the old tests. */
  oldTests: Variant;
}

/** What the checks have shown about where the tests are. */
export interface KnownTests {
  /** The files in which a runner found tests, on the base or on the result. */
  reported: ReadonlySet<string>;
  /** The files that a check runs as scripts. */
  scripts: ReadonlySet<string>;
}

/** Names that a language or every runner keeps for tests, whether they run or not. */
const RESERVED_NAME = /\.(test|spec)\.\w+$|_test\.go$|(^|\/)tests\.rs$/;
const SUPPORT =
  /(^|\/)(__(tests|snapshots|mocks|fixtures)__|testdata|fixtures)\/|\.snap(shot)?$|(^|\/)conftest\.py$/;
const RUNNER_CONFIG =
  /(^|\/)((pytest|tox)\.ini|\.(mocha|tap|nyc|c8)rc[^/]*|(jest|vitest|ava|playwright)\.(config|setup|preset|workspace)\.\w+)$/;
const TEST_FOLDER = /^(?:.*?\/)??(?:tests?|specs?|e2e)\//;

export const isRunnerConfig = (file: string): boolean => RUNNER_CONFIG.test(file);

export function roleOf(
  file: string,
  { reported, scripts }: KnownTests,
): 'code' | 'tests' | 'support' {
  if (reported.has(file) || scripts.has(file) || RESERVED_NAME.test(file)) return 'tests';
  if (SUPPORT.test(file) || isRunnerConfig(file)) return 'support';
  const folder = TEST_FOLDER.exec(file)?.[0];
  // Where no runner names files, their names are all there is to go by.
  if (reported.size === 0) {
    const isNamedSo = folder !== undefined || /^tests?\.\w+$/.test(file);
    return isNamedSo ? (languageOf(file) ? 'tests' : 'support') : 'code';
  }
  // A product can have a folder named `spec` or `test`, too.
  const holdsTests =
    folder && (/^tests?\/$/.test(folder) || [...reported].some((test) => test.startsWith(folder)));
  return holdsTests ? 'support' : 'code';
}

/** A runner names such a file for the examples or tests in it, and yet it is the product. */
function isCodeWithTests({ file, after = '' }: ChangedFile): boolean {
  if (TEST_FOLDER.test(file) || RESERVED_NAME.test(file)) return false;
  const hasDoctests = /^\s*>>> /m.test(after) && !/^\s*def test/m.test(after);
  return after.includes('import.meta.vitest') || (file.endsWith('.py') && hasDoctests);
}

export async function partSides(change: ChangedFile[], known: KnownTests): Promise<Sides> {
  const having = (role: string) =>
    change.filter(
      (changed) => role === (isCodeWithTests(changed) ? 'code' : roleOf(changed.file, known)),
    );
  const [code, tests, support] = [having('code'), having('tests'), having('support')];
  const oldCode: Variant = { fromBase: [], texts: new Map() };
  const oldTests: Variant = {
    fromBase: [...tests, ...support].map(({ path }) => path),
    texts: new Map(),
  };
  const embedded: Sides['embedded'] = [];
  for (const { path, file, before, after } of code) {
    const was = before !== undefined && (await partFile(file, before));
    const is = after !== undefined && (await partFile(file, after));
    if (was && is && was.tests !== is.tests) {
      oldCode.texts.set(path, was.withTests(is.tests));
      oldTests.texts.set(path, is.withTests(was.tests));
      embedded.push({ file, before: was.tests, after: is.tests });
    } else {
      oldCode.fromBase.push(path);
    }
  }
  return { code, tests, support, embedded, oldCode, oldTests };
}

/** The changed tests, and those named after changed code. Go and Rust keep them with the code. */
export function filesNear({ code, tests }: Sides, reported: string[]): string[] {
  const stemOf = (file: string) =>
    posix.parse(file).name.replace(/^test_|[._-]?(test|spec)s?$/i, '');
  const stems = new Set(code.map(({ file }) => stemOf(file)));
  const changed = [...tests, ...code.filter(({ file }) => /\.(go|rs)$/.test(file))].filter(
    ({ status }) => status !== 'deleted',
  );
  const namesakes = reported.filter((file) => stems.has(stemOf(file)));
  return [...new Set([...changed.map(({ file }) => file), ...namesakes])];
}
