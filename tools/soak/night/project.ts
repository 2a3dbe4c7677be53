import { type Files, rolesFile, specBlock } from '../../test-kit';
import type { Part } from './plan';

/** What each test tells the witness as it runs. */
export interface TestRun {
  cwd: string;
  /** The part whose test it is, or `start` for the test that the project began with. */
  test: string;
  /** The names of the checkout's test files. */
  tests: string[];
  /** Its source files, by name. */
  sources: Record<string, string | undefined>;
}

/** The project in the evening. Its tests report each of their runs to `port`. */
export const projectFiles = (port: number): Files => ({
  ...rolesFile({ checks: ['node --test'], localPorts: [port] }),
  'package.json': { private: true },
  'src/start.js': 'exports.value = (n) => n;\n',
  'test/start.test.js': testFile('start', [2]),
  'report.js': `const fs = require('node:fs');
const http = require('node:http');

module.exports = (test) =>
  new Promise((resolve) => {
    const read = (name) => [name, fs.readFileSync('src/' + name, 'utf8')];
    const sources = Object.fromEntries(fs.readdirSync('src').map(read));
    http
      .request('http://127.0.0.1:${port}', { method: 'POST', agent: false })
      .on('close', resolve)
      .on('error', resolve)
      .on('response', (response) => response.resume())
      .end(JSON.stringify({ cwd: process.cwd(), test, tests: fs.readdirSync('test'), sources }));
  });
`,
});

const testFile = (name: string, results: number[]) => `const assert = require('node:assert');
const test = require('node:test');

test('${name} has its value', async () => {
  await require('../report')('${name}');
  const { value } = require('../src/${name}');
${results.map((result) => `  assert.equal(value(2), ${result});`).join('\n')}
});
`;

const valueOf = ({ after, adds }: Part): number =>
  after.reduce((sum, lower) => sum + valueOf(lower), 2 + adds);

const resultsOf = (part: Part) => (part.fate === 'fails' ? [valueOf(part), 0] : [valueOf(part)]);

export function sourceOf({ after, adds }: Part): string {
  const terms = ['n', ...after.map(({ key }) => `require('./${key}').value(n)`), adds];
  return `exports.value = (n) => ${terms.join(' + ')};\n`;
}

/** What the developer writes for a part. */
export const workOn = (part: Part): Record<string, string> => ({
  [`src/${part.key}.js`]: sourceOf(part),
  [`test/${part.key}.test.js`]: testFile(part.key, resultsOf(part)),
});

export const blockOf = (part: Part): string =>
  specBlock({
    key: part.key,
    after: part.after.map(({ key }) => key),
    title: `Add ${part.key}`,
    problem: 'A value is missing.',
    approach: 'Add it up.',
    acceptance: [`value(2) is ${resultsOf(part).join(' and ')}`],
    files: Object.keys(workOn(part)),
    proof: undefined,
  });
