import { fingerprint } from '@citadel/paths';
import { withoutNoise } from './excerpt';
import type { Report } from './reports';

/** How compilers and linters point at code: `a.ts(3,7): …`, `a.py:3:7: …` or `3:7  error …`. */
const DIAGNOSTIC =
  /^\W*(?:\S+\.\w+(?:[:(]\d+[:,]\d+\)?:? |:\d+: error)|\d+:\d+ +(?:error|\w.* {2}\S+$))|^✖ +\d+:\d+/;
const COMPLAINT = /\b(?:errors?|fail\w*|warn|threshold|would reformat)\b|[✖✘]/i;
const SUCCESS = /^(?:[✔✓√-]|ok |PASS|# |=== |test .* ok$)|\bPASSED\b/;

/**
 * Fingerprints of what a failed check objects to beside its tests, with no numbers or folders in
 * them. Where tests failed, their messages are many and vary, so only a diagnostic counts.
 */
export function complaintsIn(output: string, { tests }: Report, cwd: string): string[] {
  const testsFailed = tests.some(({ status }) => status === 'failed');
  const seen = new Map<string, number>();
  return withoutNoise(output.replaceAll(cwd, ''))
    .split('\n')
    .map((line) => line.trim().slice(0, 300))
    .filter(
      (line) =>
        DIAGNOSTIC.test(line) || (!testsFailed && COMPLAINT.test(line) && !SUCCESS.test(line)),
    )
    .map((line) => {
      const text = line
        .replace(/[\d.]*\d/g, '0')
        .replace(/\s+/g, ' ')
        .replace(/s\b/g, '');
      seen.set(text, (seen.get(text) ?? 0) + 1);
      return fingerprint([text, seen.get(text)], 10);
    });
}

const RUNS_TESTS =
  /^(?!cd |cmake ).*(?:test|spec|\b(?:jest|mocha|ava|tape?|unit|e2e|integration)\b)/;

/**
 * Whether failed tests kept the rest of an `&&` chain from running. The chains are the command and
 * the scripts that npm, pnpm or yarn echo. Each link that looks like tests accounts for one run.
 */
export function cutsChainShort(command: string, output: string, { tests, runs }: Report): boolean {
  if (!tests.some(({ status }) => status === 'failed')) return false;
  const scripts = output.match(/(?<=^[>$] ).*&&.*/gm) ?? [];
  return [command, ...scripts].some((chain) => {
    const links = chain.split('&&').map((link) => RUNS_TESTS.test(link.trim()));
    const testLinks = links.filter(Boolean).length;
    return testLinks > 0 && links.length > 1 && (!links.at(-1) || runs < testLinks);
  });
}
