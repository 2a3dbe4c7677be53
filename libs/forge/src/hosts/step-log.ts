import { stripVTControlCharacters } from 'node:util';
import type { FailureLog } from '../forge';

export interface Step {
  name: string;
  conclusion?: string | null;
  started_at?: string | null;
  completed_at?: string | null;
}

const LONGEST = 20_000;
/** GitHub's runner and Gitea's mark a step's start and its failure each in their own way. */
const START = /^(##\[group\]|::group::|⭐ )Run /;
const FAILURE = /^##\[error\]|^\s*❌\s+Failure - (?:Main )?(.+)/;
const STAMP = /^\uFEFF?(\d{4}-\d\d-\d\dT[\d:.]+Z) ?/;

/** Cuts the failing step out of an Actions job's log, which has all steps in one text. */
export function failingStep(log: string, steps: Step[]): FailureLog {
  const step = steps.find(({ conclusion }) => conclusion === 'failure');
  const from = Date.parse(step?.started_at ?? '');
  // A step's times are in whole seconds, so its neighbours' lines may get in.
  const to = Date.parse(step?.completed_at ?? '') + 1000;
  const all = log.split(/\r?\n/);
  let time = NaN;
  const during = all.filter((line) => {
    time = Date.parse(STAMP.exec(line)?.[1] ?? '') || time;
    return time >= from && time < to;
  });
  const lines = (during.length > 0 ? during : all).map((line) => line.replace(STAMP, ''));
  const end = lines.findLastIndex((line) => FAILURE.test(line));
  const start = lines.findLastIndex((line, at) => at < end && START.test(line));
  const own = end < 0 ? lines : lines.slice(Math.max(start, 0), end + 1);
  const text = stripVTControlCharacters(own.join('\n')).trim();
  // Whole lines only, since half a secret would not be recognised as one.
  const tail = text.slice(-LONGEST).replace(/^.*\n/, '').toWellFormed();
  // Gitea lists no steps.
  const name = step?.name ?? FAILURE.exec(lines[end] ?? '')?.[1];
  return { step: name, text: text.length > LONGEST ? `…\n${tail}` : text };
}
