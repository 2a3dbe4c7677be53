import { cpus, totalmem } from 'node:os';
import { resolve } from 'node:path';
import { cleanUp } from '../test-kit';
import { benchAgents } from './agents';
import { benchChat } from './chat';
import { benchCommands, benchLongCommands } from './commands';
import { benchDashboard } from './dashboard';
import type { Figure } from './figure';
import { benchFootprint } from './footprint';
import { benchInstalls } from './installs';
import { benchJobs } from './jobs';
import { benchLogger } from './jsonl-logger';
import { benchLatency } from './latency';
import { benchMarkdown } from './markdown';
import { benchRunners } from './runners';
import { benchSnapshot } from './snapshot';
import { benchSpecStore } from './spec-store';
import { benchWorkCopy } from './work-copy';

const given = process.argv.slice(2);
const repositories = given
  .filter((word) => word.includes('/'))
  .map((path) => resolve(process.env.INIT_CWD ?? '', path));
const groups = given.filter((word) => !word.includes('/'));

const BENCHMARKS: Record<string, () => Promise<Figure[]>> = {
  latency: benchLatency,
  agents: benchAgents,
  footprint: benchFootprint,
  commands: benchCommands,
  'long-commands': benchLongCommands,
  chat: benchChat,
  jobs: benchJobs,
  installs: () => benchInstalls(repositories),
  runners: benchRunners,
  dashboard: benchDashboard,
  'work-copy': benchWorkCopy,
  snapshot: benchSnapshot,
  'spec-store': benchSpecStore,
  'jsonl-logger': benchLogger,
  markdown: benchMarkdown,
};

const number = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

function line({ name, value, unit, p95, baseline, target }: Figure): string {
  const amount = (size: number) => `${number.format(size)} ${unit}`;
  const remarks = [
    p95 !== undefined && `p95 ${amount(p95)}`,
    baseline !== undefined && `${(value / baseline).toFixed(2)} × ${amount(baseline)}`,
    target !== undefined && `target ${amount(target)}: ${value <= target ? 'met' : 'MISSED'}`,
  ];
  return `  ${name.padEnd(62)}${amount(value).padStart(12)}  ${remarks.filter(Boolean).join(', ')}`;
}

const names = groups.length > 0 ? groups : Object.keys(BENCHMARKS);
const memory = Math.round(totalmem() / 2 ** 30);
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0]?.model ?? ''}, ${memory} GB`);
console.log("The model is scripted and instant. A real model's time comes on top.");
for (const name of names) {
  const benchmark = BENCHMARKS[name];
  if (!benchmark) {
    console.error(`There is no benchmark "${name}". Try: ${Object.keys(BENCHMARKS).join(', ')}`);
    process.exit(2);
  }
  console.log(`\n${name}`);
  for (const figure of await benchmark().finally(cleanUp)) console.log(line(figure).trimEnd());
}
