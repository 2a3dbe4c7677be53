import { posix } from 'node:path';
import { shellQuote } from '@citadel/paths';
import { folderEnteredBy, inFolder } from '../in-folder';

/** The `scripts` of a package.json. */
type Scripts = Record<string, unknown>;

/** Commands to be run one after the other in `dir`, which leads from the project folder. */
export interface Steps {
  dir: string;
  steps: string[];
}

/** Steps that read code and run none of it. That they object to a fault is no credit to a test. */
const READS_ONLY =
  /^(\w+=\S* )*((npx|uv run|poetry run|python3? -m|(pnpm|yarn)( exec)?) )?(\S*\/)?(\S*lint\S*|xo|standard|prettier|biome|tsd|attw|knip|flow|(vue-)?tsc .*--noEmit|ruff|flake8|mypy|pyright|black|isort|gofmt|go vet|staticcheck|cargo (clippy|fmt|check)|shellcheck|grep|rg|(npm|pnpm|yarn|make)( run)?( -\S+)* (\S*(lint|format|prettier)\S*|type-?check|audit))( |$)/;

const RUNS_SCRIPT = /^(?:npm|pnpm|yarn)(?: run(?:-script)?)?(?: -s| --silent)? ([\w:.-]+)$/;
const WORD = /(?:'[^']*'|"[^"]*"|[^\s'"])+/g;

const wordsOf = (step: string): string[] => step.match(WORD) ?? [];
const unquoted = (word: string) => word.replace(/['"]/g, '');
const isPlain = (command: string) =>
  !/[|;&<>()`\n\\]/.test(command.replace(/'[^']*'|"[^"]*"|&&/g, ''));

/**
 * The commands behind a check, in order and without linters: `npm test` may stand for `tsc` and
 * `mocha`. What is more than commands joined by `&&` stays in one piece.
 */
export function unfold(command: string, scripts: Scripts = {}): Steps {
  const dir = folderEnteredBy(command);
  const entry = inFolder(dir, '');
  return command.startsWith(entry)
    ? { dir, steps: stepsOf(command.slice(entry.length), scripts) }
    : { dir: '', steps: [command] };
}

function stepsOf(command: string, scripts: Scripts, depth = 0): string[] {
  if (!isPlain(command) || /(^|&&)\s*cd /.test(command)) return [command];
  const steps = wordsOf(command)
    .join('\0')
    .split('\0&&\0')
    .map((step) => step.replaceAll('\0', ' '));
  return steps
    .filter((step) => !READS_ONLY.test(step))
    .flatMap((step) => {
      const name = RUNS_SCRIPT.exec(step)?.[1];
      if (!name || typeof scripts[name] !== 'string' || depth > 5) return [step];
      return [`pre${name}`, name, `post${name}`].flatMap((hook) => {
        const script = scripts[hook];
        return typeof script === 'string' ? stepsOf(script, scripts, depth + 1) : [];
      });
    });
}

/** Runs steps as a package manager would: each in a shell of its own, with the packages' programs. */
export function commandOf({ dir, steps }: Steps): string {
  const bins = ['.', '..', '../..', '../../..']
    .map((up) => `$PWD/${up}/node_modules/.bin`)
    .join(':');
  const joined = steps
    .map((step) => (isPlain(step) ? step : `sh -c ${shellQuote(step)}`))
    .join(' && ');
  // Nothing is committed from a proof's checkout, so Python may keep what it compiles.
  return inFolder(dir, `export PATH="${bins}:$PATH" PYTHONDONTWRITEBYTECODE= && ${joined}`);
}

/** The files that steps run as scripts, as in `node check.js` or `./verify.sh`. */
export function scriptsRunBy({ dir, steps }: Steps): string[] {
  const form = /^(?:(?:node|tsx|python3?|sh|bash|ruby|php|perl)(?: -\S+)* +|(?=\.\/))([\w./-]+)$/;
  return steps.flatMap((step) => {
    const file = form.exec(step.replace(HIDES_FAILURE, '').trim())?.[1];
    return file && !/build|compile|generate/.test(file) ? [posix.join(dir, file)] : [];
  });
}

/** An ending after which a shell reports success, whatever came before. */
export const HIDES_FAILURE =
  /( 2>&1)?\s*((\|\||;)\s*(true|:|exit 0|echo\b[^|;&]*)|\|\s*(tail|head|tee|cat)\b[^|;&]*)\s*$/;

interface TestRunner {
  call: RegExp;
  /** The test files that it can run. */
  files: RegExp;
  /** Whether an argument chooses tests, and so makes way for the chosen ones. */
  chooses: (argument: string, known: string[]) => boolean;
  choose: (files: string[]) => string[];
}

const byFile: Pick<TestRunner, 'chooses' | 'choose'> = {
  chooses: (argument, known) =>
    /^[^-=][^=]*\*|^\*/.test(argument) ||
    known.some((file) =>
      `${file}/`.startsWith(posix.normalize(`${argument}/`).replace(/^\.\/$/, '')),
    ),
  choose: (files) => files.map((file) => (/^[-.]/.test(file) ? `./${file}` : file)),
};

const classOf = (file: string) => posix.parse(file).name;

const RUNNERS: TestRunner[] = [
  {
    call: /(^|[ /])(jest|vitest|_?mocha|ava|tape?|(node|tsx) (\S+ )*--test)( |$)/,
    files: /\.[cm]?[jt]sx?$/,
    ...byFile,
  },
  { call: /(^|[ /])py\.?test( |$)/, files: /\.py$/, ...byFile },
  {
    call: /(^| )go test .*\.\/\.\.\./,
    files: /\.go$/,
    chooses: (argument) => argument === './...',
    // Vet is a linter, which would keep some faults from the tests. Most of a run is compiling,
    // and a third of that goes into inlining and a debugger's tables.
    choose: (files) => [
      '-vet=off',
      '-gcflags=-l -dwarf=false',
      ...new Set(files.map((file) => `./${posix.dirname(file)}`)),
    ],
  },
  {
    call: /(^|[ /])cargo test( --(workspace|all|no-fail-fast|all-features|locked|offline))*$/,
    files: /\.rs$/,
    chooses: () => false,
    // All but the doctests, each of which is compiled anew in every run.
    choose: () => ['--tests'],
  },
  {
    call: /(^|[ /])mvnw? /,
    files: /\.java$/,
    chooses: () => false,
    choose: (files) => [
      `-Dtest=${files.map(classOf).join()}`,
      '-Dsurefire.failIfNoSpecifiedTests=false',
    ],
  },
  {
    call: /(^|[ /])gradlew? .*\btest$/,
    files: /\.java$/,
    chooses: () => false,
    choose: (files) => files.flatMap((file) => ['--tests', classOf(file)]),
  },
];

/** Measuring coverage takes time, and a part of the tests cannot meet its threshold. */
const withoutCoverage = (step: string) =>
  step
    .replace(/^(npx )?(nyc|c8)( -\S+)* (?=[a-z])| --coverage(?= |$)/g, '')
    .replace(/ --cov(?=[ =]|$)/, ' --no-cov$&');

/**
 * The steps that run only `files`, of the `known` test files. Absent if no step has a runner that
 * can be told so. What comes before that runner stays, since it may build the code.
 */
export function narrowed(
  { dir, steps }: Steps,
  files: string[],
  known: string[],
): Steps | undefined {
  const within = (paths: string[]) =>
    paths
      .map((path) => posix.relative(`/${dir}`, `/${path}`))
      .filter((path) => !path.startsWith('../'));
  for (const [at, step] of steps.entries()) {
    const runner = isPlain(step) && RUNNERS.find(({ call }) => call.test(step));
    const chosen = runner ? within(files).filter((file) => runner.files.test(file)) : [];
    if (!runner || chosen.length === 0) continue;
    const [program = '', ...rest] = wordsOf(withoutCoverage(step));
    const kept = rest.filter(
      (word) => !runner.chooses(unquoted(word), [...within(known), ...chosen]),
    );
    const only = [program, ...kept, ...runner.choose(chosen).map(shellQuote)].join(' ');
    return { dir, steps: [...steps.slice(0, at), only] };
  }
  return undefined;
}
