import { RECORDER } from './records';

/**
 * Stands in for `go test`, which reports only with `-json`, and then in place of its usual output.
 * This asks for JSON, records it, and prints what `go test` would have printed.
 */
export const GO_LISTENER = String.raw`'use strict';
${RECORDER}
const args = process.argv.slice(2);
const has = (flag) => new RegExp('(^| )--?(test\\.)?' + flag + '(=true)?( |$)').test([process.env.GOFLAGS, ...args].join(' '));
const [wantsJson, verbose] = [has('json'), has('v')];
const run = startRun();
if (!wantsJson) args.splice(args.indexOf('test') + 1, 0, '-json');
const env = { ...process.env, NODE_OPTIONS: process.env.CITADEL_NODE_OPTIONS, CITADEL_NODE_OPTIONS: undefined };
const go = require('node:child_process').spawn('go', args, { env, stdio: ['inherit', 'pipe', 'inherit'] });
const print = (text) => process.stdout.write(text);
const STATUSES = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const packages = new Map();
let reachedAll = true;

/** Without -v, Go prints a failed test's verdict, then its log, and nothing of the other tests. */
function quietly({ tests, lines }, failed) {
  if (!failed) return lines.slice(-1);
  const shown = [...tests].filter(([, test]) => test.status !== 'passed' && test.status !== 'skipped');
  const told = shown.flatMap(([name, test]) => {
    const indent = '    '.repeat(name.split('/').length - 1);
    const isVerdict = (line) => /^\s*--- FAIL: /.test(line);
    const log = test.lines.filter((line) => !isVerdict(line) && !/^=== [A-Z]+ /.test(line));
    const verdict = test.lines.filter(isVerdict).map((line) => indent + line.trimStart());
    return [...verdict, ...log.map((line) => (line.startsWith('    ') ? indent + line : line))];
  });
  return [...told, ...lines];
}

function take({ Action, Package, Test, Output }) {
  if (Output && !wantsJson && (verbose || !Package)) print(Output);
  if (!Package) return;
  if (!packages.has(Package)) packages.set(Package, { tests: new Map(), lines: [] });
  const pack = packages.get(Package);
  if (Test && !pack.tests.has(Test)) pack.tests.set(Test, { lines: [] });
  const subject = Test ? pack.tests.get(Test) : pack;
  if (Output) subject.lines.push(Output);
  if (!STATUSES[Action]) return;
  if (subject.status !== 'failed') subject.status = STATUSES[Action];
  if (Test) return;
  const failed = Action === 'fail';
  const statuses = [...pack.tests].map(([name, { status }]) => [name, status ?? (failed ? 'failed' : 'passed')]);
  for (const [name, status] of statuses) run.add([Package, name], undefined, status);
  if (failed && !statuses.some(([, status]) => status === 'failed')) run.add([Package], undefined, 'failed');
  const panicked = [pack, ...pack.tests.values()].some(({ lines }) => lines.some((line) => line.startsWith('panic: ')));
  if (failed && (panicked || has('failfast'))) reachedAll = false;
  if (!wantsJson && !verbose) print(quietly(pack, failed).join(''));
  packages.delete(Package);
}

require('node:readline').createInterface({ input: go.stdout }).on('line', (line) => {
  const isEvent = line.startsWith('{"');
  if (wantsJson || !isEvent) print(line + '\n');
  if (isEvent) take(JSON.parse(line));
  else if (/^FAIL\t\S+ \[/.test(line)) run.add([line.split(/\s/)[1]], undefined, 'failed');
});
go.on('close', (code) => {
  // Go ends so when it was given packages.
  if (code && !wantsJson && args.some((arg) => /^(\.|\w[\w.-]*\/)/.test(arg))) print('FAIL\n');
  run.end(reachedAll && code !== null);
  process.exitCode = code ?? 1;
});
`;
