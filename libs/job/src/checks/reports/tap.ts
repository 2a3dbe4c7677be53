import { type EventLog, Parser, type Result } from 'tap-parser';
import type { RawRun, RawTest } from './report';

/** The TAP streams in a command's output, such as those of node-tap and Bats. */
export function tapRuns(output: string): RawRun[] {
  if (!/^(not )?ok \d/m.test(output) || !/^(TAP version \d+|1\.\.\d+)/m.test(output)) return [];
  return streamsIn(output).flatMap((stream) => {
    // This is how tape ends, whose tests were listened to. Its TAP has only their assertions.
    if (/^# tests \d+\n# pass {2}\d+$/m.test(stream)) return [];
    const events = Parser.parse(stream);
    const tests = testsIn(events, []);
    const stoppedEarly = events.some(([type]) => type === 'bailout') || !/^1\.\.\d/m.test(stream);
    return tests.length > 0 ? [{ tests, stoppedEarly }] : [];
  });
}

/** A parser takes one stream. The next begins with its version, or with a second plan. */
function streamsIn(output: string): string[] {
  const streams: string[][] = [[]];
  let planned = false;
  for (const line of output.split(/\r?\n/)) {
    const isPlan = /^1\.\.\d/.test(line);
    if (/^TAP version \d+$/.test(line) || (isPlan && planned)) {
      streams.push([]);
      planned = false;
    }
    planned ||= isPlan;
    streams.at(-1)?.push(line);
  }
  return streams.map((lines) => `${lines.join('\n')}\n`);
}

function testsIn(events: EventLog, groups: string[]): RawTest[] {
  const tests: RawTest[] = [];
  let child: EventLog = [];
  for (const [type, data] of events) {
    if (type === 'child') child = data as EventLog;
    if (type !== 'assert') continue;
    const { ok, name, skip, todo } = data as Result;
    const titles = [...groups, name];
    const status = skip || todo ? 'skipped' : ok ? 'passed' : 'failed';
    const inner = testsIn(child, titles);
    const isToldWithin = inner.some((test) => test.status === status);
    tests.push(...inner, ...(isToldWithin ? [] : [{ titles, status } as const]));
    child = [];
  }
  return tests;
}
