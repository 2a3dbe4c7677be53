// Prints the figures of `npm run bench -- markdown` as JSON.
import { setImmediate } from 'node:timers/promises';
import { markdown } from '../src/text/markdown';
import { preview } from '../src/text/preview';
import { split } from '../src/text/split';

const MEGABYTE = 1_000_000;

const ANSWER = `## What changed

The **parser** now keeps \`__init__.py\` whole; see [the guide](https://example.com/guide).

- one step
  - a nested step with *emphasis*

| File | Lines |
|---|--:|
| src/parse.ts | 120 |

\`\`\`ts
export const twice = (n: number) => n * 2;
\`\`\`

`;

const AWKWARD = [
  '*',
  '*a ',
  '**a*',
  '[',
  '[a](',
  '![',
  '>',
  '> a\n',
  '`',
  '`a``',
  '```\n',
  '<a ',
  '- ',
  '- a\n',
  '|a|\n|-|\n',
  'word ',
  'x',
  '👨‍👩‍👧',
  '\t',
];

const fill = (unit: string, length: number) => unit.repeat(Math.ceil(length / unit.length));

/** The fastest of some runs, in milliseconds: the others measure the machine's load. */
function time(work: () => unknown, runs: number): number {
  const times = Array.from({ length: runs }, () => {
    const start = performance.now();
    work();
    return performance.now() - start;
  });
  return Math.min(...times);
}

/** How rendering, splitting and streaming grow with an answer, up to 1 MB. */
async function measure() {
  const render = (source: string, runs: number) => time(() => split(markdown(source)), runs);
  const stream = (source: string) => time(() => preview(source), 20);
  const large = render(fill(ANSWER, MEGABYTE), 3);
  const tenth = render(fill(ANSWER, MEGABYTE / 10), 5);
  let slowest = 0;
  for (const unit of AWKWARD) {
    slowest = Math.max(slowest, render(fill(unit, MEGABYTE), 1));
    await setImmediate();
  }
  const short = { text: 'Approved a1b2c3d4.', entities: [] };
  return [
    { name: 'Split a short message', value: time(() => split(short), 1000) * 1000, unit: 'µs' },
    { name: 'Render and split 100 kB', value: tenth, unit: 'ms' },
    { name: 'Render and split 1 MB', value: large, unit: 'ms' },
    { name: 'Growth from 100 kB to 1 MB', value: large / tenth, unit: '×', target: 15 },
    { name: 'Render and split 1 MB, slowest awkward input', value: slowest, unit: 'ms' },
    { name: 'Preview at 10 kB', value: stream(fill(ANSWER, 10_000)), unit: 'ms' },
    { name: 'Preview at 1 MB', value: stream(fill(ANSWER, MEGABYTE)), unit: 'ms', target: 20 },
  ];
}

console.log(JSON.stringify(await measure()));
