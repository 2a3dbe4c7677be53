import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { RawRun, RawTest } from './report';

/**
 * Names the folder in which the listeners write. A runner removes it from its own environment, so
 * that a test which starts another runner on a fixture does not have that one's results counted.
 */
export const RECORDS_VARIABLE = 'CITADEL_TEST_RECORDS';

/**
 * The part that the listeners in JavaScript share. Each run has a file, named so that it sorts by
 * its start, with one line of JSON for each test and `{"end":true}` once it has reached them all.
 */
export const RECORDER = String.raw`
const fs = require('node:fs');
const recordsDir = process.env.${RECORDS_VARIABLE};
let recording = false;

function startRun() {
  if (recording) return undefined;
  recording = true;
  delete process.env.${RECORDS_VARIABLE};
  const path = recordsDir + '/' + Date.now() + '-' + process.pid;
  const append = (text) => {
    try {
      fs.appendFileSync(path, text);
    } catch {}
  };
  append('');
  return {
    add: (titles, file, status) => append(JSON.stringify({ titles, file, status }) + '\n'),
    end(reachedAll = true) {
      if (reachedAll) append('{"end":true}\n');
      recording = false;
      process.env.${RECORDS_VARIABLE} = recordsDir;
    },
  };
}
`;

/** Reads what the listeners wrote. The command could write there too, so nothing is assumed. */
export async function readRecords(dir: string): Promise<RawRun[]> {
  const entries = await readdir(dir, { withFileTypes: true }).catch(() => []);
  const names = entries.filter((entry) => entry.isFile() && /^\d+-\d+$/.test(entry.name));
  const runs: RawRun[] = [];
  for (const name of names.map((entry) => entry.name).sort()) {
    const lines = (await readFile(join(dir, name), 'utf8')).split('\n');
    runs.push({ tests: lines.flatMap(testIn), stoppedEarly: !lines.includes('{"end":true}') });
  }
  return runs;
}

function testIn(line: string): RawTest[] {
  try {
    const { titles, file, status } = JSON.parse(line) as RawTest;
    if (!['passed', 'failed', 'skipped'].includes(status)) return [];
    return [
      { titles: titles.map(String), file: typeof file === 'string' ? file : undefined, status },
    ];
  } catch {
    return [];
  }
}
