import { posix } from 'node:path';
import { languageOf } from './faults/languages';
import { partTests } from './faults/syntax';

/** The tests' part of a file that also holds other things. */
export interface Parted {
  tests: string;
  /** The file with another version of that part. */
  withTests(tests: string): string;
}

/** Files that keep the tests' configuration in sections of their own. */
const SECTIONS: [name: RegExp, section: RegExp][] = [
  [/^(pyproject\.toml|setup\.cfg)$/, /^\[tool[.:]pytest.*\n(?:(?!\[).*\n?)*/gm],
  [/^(GNUm|M|m)akefile$/, /^(?:test|check)[\w-]*:(?!=).*\n(?:\t.*\n?)*/gm],
];

export async function partFile(file: string, text: string): Promise<Parted | undefined> {
  const name = posix.basename(file);
  if (name === 'package.json') return partManifest(text);
  const section = SECTIONS.find(([pattern]) => pattern.test(name))?.[1];
  if (section) return appended(text.replace(section, ''), (text.match(section) ?? []).join(''));
  const language = languageOf(file);
  if (!language?.test) return undefined;
  const { code, tests } = await partTests(language, text);
  return appended(code, tests);
}

const appended = (rest: string, tests: string): Parted => ({
  tests,
  withTests: (other) => `${rest}\n${other}`,
});

const isRunnerKey = (key: string) => ['jest', 'mocha', 'ava', 'tap'].includes(key);

/** Another script, such as a build, belongs with the code. */
const isTestScript = (name: string) => /test|spec|mocha|jest|\b(ava|tape?|unit|e2e)\b/.test(name);

const pick = (from: object | undefined, keep: (key: string) => boolean) =>
  Object.fromEntries(Object.entries(from ?? {}).filter(([key]) => keep(key)));

function partManifest(text: string): Parted {
  const manifest = parseManifest(text);
  const scripts = pick(manifest.scripts, isTestScript);
  return {
    tests: JSON.stringify({ ...pick(manifest, isRunnerKey), scripts }),
    withTests(other) {
      const tests = parseManifest(other);
      return JSON.stringify({
        ...pick(manifest, (key) => !isRunnerKey(key)),
        ...tests,
        scripts: { ...pick(manifest.scripts, (name) => !isTestScript(name)), ...tests.scripts },
      });
    },
  };
}

/** A package.json that cannot be read counts as empty. */
export function parseManifest(text = ''): { scripts?: Record<string, unknown> } {
  try {
    return { ...(JSON.parse(text.trim()) as object) };
  } catch {
    return {};
  }
}
