import { fingerprint } from '@citadel/paths';
import { withoutNoise } from './excerpt';
import type { Report } from './reports';

/** How compilers and linters point at code: `a.ts(3,7): …`, `a.py:3:7: …` or `3:7  error …`. */
const DIAGNOSTIC =
  /^\W*(?:\S+\.\w+(?:[:(]\d+[:,]\d+\)?:? |:\d+: error)|\d+:\d+ +(?:error|\w.* {2}\S+$))|^✖ +\d+:\d+/;
const COMPLAINT = /\b(?:errors?|fail\w*|warn|threshold|would reformat)\b|[✖✘]/i;
const SUCCESS = /^(?:[✔✓√-]|ok |PASS|# |=== |test .* ok$)|\bPASSED\b/;

/**
 * Fingerprints of what a failed check objects to beside its tests. Where tests failed, their
 * messages are many and vary, so only a diagnostic counts.
 */
export function complaintsIn(output: string, { tests }: Report, cwd: string): string[] {
  const testsFailed = tests.some(({ status }) => status === 'failed');
  const counts = (line: string) =>
    DIAGNOSTIC.test(line) || (!testsFailed && COMPLAINT.test(line) && !SUCCESS.test(line));
  return fingerprintsOf(linesOf(output, cwd).filter(counts));
}

const ONLY_LINTS =
  /^(?:\w+ run (?:lint|type-?check|check-types)|(?:npx )?(?:eslint|tsc)|(?:uv run |python3? -m )?(?:flake8|mypy))(?: [^;|]*)?$/;
/** After an error of syntax or settings, or in a project that others need, these look no further. */
const LOOKS_NO_FURTHER = /error TS[156]\d{3}\b|\btsc (?:-b|--build)\b|prevented further checking/;

/** Fingerprints of a linter's or a type checker's findings, if the check is one and has listed all. */
export function findingsIn(command: string, output: string, cwd: string): string[] | undefined {
  const scripts = scriptsOf(command, output);
  const isWhole =
    ONLY_LINTS.test(scripts[0]) &&
    !scripts.some((script) => script.includes('&&') || givesUp(script)) &&
    !LOOKS_NO_FURTHER.test(`${command}\n${output}`);
  if (!isWhole) return undefined;
  return fingerprintsOf(linesOf(output, cwd).filter((line) => DIAGNOSTIC.test(line)));
}

const linesOf = (output: string, cwd: string) =>
  withoutNoise(output.replaceAll(cwd, ''))
    .split('\n')
    .map((line) => line.trim().slice(0, 300));

/** They hold no numbers, so that a line which has only moved is the same. */
function fingerprintsOf(lines: string[]): string[] {
  const seen = new Map<string, number>();
  return lines.map((line) => {
    const text = line
      .replace(/[\d.]*\d/g, '0')
      .replace(/\s+/g, ' ')
      .replace(/s\b/g, '');
    seen.set(text, (seen.get(text) ?? 0) + 1);
    return fingerprint([text, seen.get(text)], 10);
  });
}

/** The command, and the scripts that npm, pnpm or yarn echo as they run them. */
const scriptsOf = (command: string, output: string): [string, ...string[]] => [
  command.replace(/^cd [^&]+&& */, ''),
  ...(output.match(/(?<=^[>$] ).*/gm) ?? []),
];

const RUNS_STEPS =
  /(?:^|&& *|npx )(?:make|turbo|lerna|run-[sp]|npm-run-all|yarn workspaces|pnpm\b[^&]* (?:-r|--recursive|--filter))(?: |$)/;
const GOES_ON = / --(?:continue|no-bail)/;

/** Whether a script runs steps through a tool that leaves out the rest once one has failed. */
const givesUp = (script: string) => RUNS_STEPS.test(script) && !GOES_ON.test(script);

const RUNS_TESTS =
  /^(?!cd |cmake ).*(?:test|spec|\b(?:jest|mocha|ava|tape?|unit|e2e|integration)\b)/;

/**
 * Whether a failure may have kept later steps from running. In an `&&` chain, each link that looks
 * like tests accounts for one run of them. If those passed, the failure is in a link after them.
 */
export function cutsStepsShort(command: string, output: string, { tests, runs }: Report): boolean {
  const testsFailed = tests.some(({ status }) => status === 'failed');
  return scriptsOf(command, output).some((script) => {
    const links = script.split('&&').map((link) => link.trim());
    const testLinks = links.flatMap((link, at) => (RUNS_TESTS.test(link) ? at : []));
    const lastHeard = testLinks.slice(0, runs).at(-1) ?? Infinity;
    return givesUp(script) || lastHeard + (testsFailed ? 1 : 2) < links.length;
  });
}
