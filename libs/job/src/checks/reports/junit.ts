import { readdirSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { XMLParser } from 'fast-xml-parser';
import type { RawRun, RawTest } from './report';

interface Suite {
  testsuites?: Suite[];
  testsuite?: Suite[];
  testcase?: Case[];
}

interface Case {
  '@_name'?: string;
  '@_classname'?: string;
  '@_file'?: string;
  failure?: unknown;
  error?: unknown;
  skipped?: unknown;
}

const parser = new XMLParser({
  ignoreAttributes: false,
  isArray: (name) => ['testsuites', 'testsuite', 'testcase'].includes(name),
  stopNodes: ['*.system-out', '*.system-err', '*.failure', '*.error'],
});

/** The tests in one JUnit report. Any other text has none. */
export function junitTests(xml: string): RawTest[] {
  try {
    return /<testsuite[\s>]/.test(xml) ? testsIn(parser.parse(xml) as Suite) : [];
  } catch {
    return [];
  }
}

function testsIn({ testsuites = [], testsuite = [], testcase = [] }: Suite): RawTest[] {
  const own = testcase.map((test): RawTest => {
    const failed = 'failure' in test || 'error' in test;
    const status = failed ? 'failed' : 'skipped' in test ? 'skipped' : 'passed';
    // Java prints an object with no name of its own by its address, which differs in each run.
    const name = (test['@_name'] ?? '').replace(/@[\da-f]{5,8}\b/g, '');
    return { titles: [test['@_classname'] ?? '', name], file: test['@_file'], status };
  });
  return [...own, ...[...testsuites, ...testsuite].flatMap(testsIn)];
}

/** Folders that are large, and hold no report. Cargo's is `target/debug`. */
const BARREN = /^(\..*|node_modules|venv|vendor|classes|test-classes|debug|CMakeFiles)$/;

/** The JUnit reports that Surefire, Gradle or anything else has written under `dir` since then. */
export async function readJUnitFiles(dir: string, since: number): Promise<RawRun[]> {
  const runs: RawRun[] = [];
  for (const path of (await xmlFilesIn(dir)).sort()) {
    if ((await stat(path)).mtimeMs <= since) continue;
    const tests = junitTests(await readFile(path, 'utf8').catch(() => ''));
    if (tests.length > 0) runs.push({ tests });
  }
  return runs;
}

/** Links are not followed: the command could have them lead anywhere. */
async function xmlFilesIn(top: string): Promise<string[]> {
  const [folders, found] = [[top], [] as string[]];
  for (const [at, dir] of folders.entries()) {
    // Reading in this thread is far quicker, as long as other work gets its turns.
    if (at % 200 === 199) await nextTurn();
    for (const entry of entriesOf(dir)) {
      if (entry.isDirectory() && !BARREN.test(entry.name)) folders.push(join(dir, entry.name));
      if (entry.isFile() && entry.name.endsWith('.xml')) found.push(join(dir, entry.name));
    }
  }
  return found;
}

function entriesOf(dir: string) {
  try {
    return readdirSync(dir, { withFileTypes: true });
  } catch {
    return [];
  }
}
