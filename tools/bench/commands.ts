import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  citadelTool,
  finishSpec,
  rolesFile,
  scratchDir,
  scratchRepository,
  spawnCitadel,
  specQueue,
  startCitadel,
  startFakeGitHub,
  tool,
  until,
  writeFiles,
  type Files,
  type Stage,
} from '../test-kit';
import { median, quantile, timed, type Figure } from './figure';
import { sourceFiles } from './jobs';

const ROUNDS = 200;
const STREAMS = 8;
/** About the pace of a real model. */
const WORD_MS = 25;

const COMMANDS: Record<string, (round: number) => [text: string, answer: string]> = {
  '/status': () => ['/status', 'Status'],
  '/specs': () => ['/specs', 'Specs'],
  '/spec': (round) => [`/spec s${round}`, 'Acceptance'],
  '/approve': (round) => [`/approve s${round}`, 'Approved'],
  '/reject': (round) => [`/reject s${round}`, 'Rejected'],
  '/workers': () => ['/workers', 'Workers'],
  '/role': (round) => [`/role ${round % 2 ? 'developer' : 'consultant'}`, 'messages go to'],
  '/cost': () => ['/cost', 'Today'],
  '/model': () => ['/model', 'Model'],
  '/notes': () => ['/notes', 'Note 0'],
  '/routines': () => ['/routines', 'routine0'],
  '/help': () => ['/help', 'Commands'],
};

/** Commands that need no model, from the update to the reply. */
export async function benchCommands(): Promise<Figure[]> {
  const [usual, large] = [await stageWith(1000), await stageWith(10_000)];
  const figures = [
    ...(await timeCommands(usual, '1,000 specs', 0, 10)),
    ...(await timeCommands(large, '10,000 specs', 0)),
  ];
  const stream = new AbortController();
  await startStreams(usual, stream.signal);
  figures.push(...(await timeCommands(usual, `1,000 specs, ${STREAMS} streaming`, ROUNDS, 10)));
  stream.abort();
  return figures;
}

/** Commands that work on many specs, on git, on a forge or on a thread. One try each. */
export async function benchLongCommands(): Promise<Figure[]> {
  return [
    ...(await timePlan(2, 100)),
    ...(await timePlan(20, 10_000)),
    ...(await timeQueueing(10)),
    ...(await timeQueueing(10_000)),
    await timePullRequest(100),
    await timePullRequest(10_000),
    await timeCompact(1),
    await timeCompact(100),
    await timeProve(100),
    await timeProve(10_000),
  ];
}

const count = (number: number) => number.toLocaleString('en');

async function figureOf(name: string, action: () => Promise<unknown>): Promise<Figure> {
  return { name, value: await timed(action), unit: 'ms' };
}

const specsNumbered = (length: number, status: string) =>
  specQueue(...Array.from({ length }, (_, n) => ({ id: `s${n}`, status })));

/** Each job adds a file of its own, and passes its review. */
function playJobs({ model }: Stage): void {
  let jobs = 0;
  const write = () => tool('Write', { file_path: `new${jobs++}.js`, content: '1\n' });
  model.on('Implement spec', write, finishSpec());
  const verdicts = [{ criterion: 1, verdict: 'met' }];
  model.on('Review the result', citadelTool('submit_review', { verdicts }));
}

async function timePlan(specs: number, size: number): Promise<Figure[]> {
  const settings = rolesFile({ checks: ['true'], parallelSpecs: 2 });
  const { dir, git } = scratchRepository({ ...sourceFiles(size), ...settings });
  git('gc', '--quiet');
  const stage = await startCitadel({ dir, files: specsNumbered(specs, 'approved'), record: false });
  const { telegram } = stage;
  const load = `${specs} specs, ${count(size)} files`;
  playJobs(stage);
  let ready = 0;
  telegram.say('/run all');
  const run = await figureOf(`/run all to its summary, ${load}`, async () => {
    // No single wait may be long.
    while (ready++ < specs) await telegram.next('Ready to merge · s');
    await telegram.next('Plan finished');
  });
  return [run, await figureOf(`/merge all, ${load}`, () => telegram.ask('/merge all', 'Merged'))];
}

/** The developer never answers, so all jobs but the first stay in the queue. */
async function timeQueueing(specs: number): Promise<Figure[]> {
  const { dir } = scratchRepository(sourceFiles(100));
  const files = specsNumbered(specs, 'draft');
  const { telegram, model, bot } = await startCitadel({ dir, files, record: false });
  model.on('Implement spec', () => new Promise<never>(() => undefined));
  const load = `${count(specs)} specs`;
  await sleep(3000);
  const offer = telegram.ask('/approve all', 'Plan');
  const figures = [
    await figureOf(`/approve all to its card, ${load}`, () => offer),
    await figureOf(`Its button, for up to 90 of ${load}`, async () => {
      telegram.press(await offer, 'Only approve');
      await telegram.next('Approved');
    }),
    await figureOf(`/run all for those, to its reply`, () => telegram.ask('/run all', 'Queued')),
    await figureOf(`/status with those queued`, () => telegram.ask('/status', 'Status')),
  ];
  await bot.kill();
  return figures;
}

async function timePullRequest(size: number): Promise<Figure> {
  const settings = rolesFile({ delivery: 'pull-request', checks: ['true'] });
  const { checkout, env } = await startFakeGitHub({ files: { ...sourceFiles(size), ...settings } });
  const files = specsNumbered(1, 'approved');
  const stage = await startCitadel({ dir: checkout.dir, files, env, record: false });
  playJobs(stage);
  await stage.telegram.ask('/run s0', 'Ready to merge');
  return figureOf(`/pr, ${count(size)} files`, () => stage.telegram.ask('/pr s0', 'Opened'));
}

async function timeCompact(messages: number): Promise<Figure> {
  const { telegram, model } = await startCitadel({ record: false });
  model.on('Tell me', 'Some words. '.repeat(100));
  for (let n = 0; n < messages; n++) await telegram.ask(`/c Tell me ${n}`, 'Some words');
  return figureOf(`/compact, ${messages} messages`, () => telegram.ask('/compact', 'Compacted'));
}

const PRICE = 'module.exports = (count) => (count >= 10 ? 0 : count);\n';
const priceTest = (count: number, price: number): Files => ({
  [`price${count}.test.js`]: `require('node:test')('${count}', () => require('node:assert').equal(require('./price')(${count}), ${price}));\n`,
});

async function timeProve(size: number): Promise<Figure> {
  const { dir, git, commit } = scratchRepository({
    ...sourceFiles(size),
    ...priceTest(1, 1),
    'package.json': { scripts: { test: 'node --test price*.test.js' } },
    'price.js': 'module.exports = (count) => count;\n',
  });
  commit({ 'price.js': PRICE, ...priceTest(10, 0) });
  git('gc', '--quiet');
  const env = { PATH: process.env.PATH, HOME: scratchDir() };
  return figureOf(`citadel prove, ${count(size)} files`, async () => {
    const command = spawnCitadel(['prove', 'HEAD~1..HEAD'], { cwd: dir, env });
    if ((await command.exited) !== 0) throw new Error(command.output());
  });
}

async function stageWith(count: number): Promise<Stage> {
  const specs = Array.from({ length: count }, (_, n) => ({ id: `s${n}`, status: 'draft' }));
  const root = scratchDir();
  const args = Array.from({ length: 9 }, (_, n) => join(root, `p${n}`)).flatMap((dir) => {
    writeFiles(dir, specQueue(...specs.slice(0, 1000)));
    return ['--project', dir];
  });
  const many = Array.from({ length: count / 500 }, (_, n) => n);
  const settings = rolesFile({
    notes: many.map((n) => `Note ${n} says what to keep in mind.`),
    routines: many.map((n) => ({
      id: `routine${n}`,
      cron: `${n} 3 1 1 *`,
      worker: 'consultant',
      prompt: 'Look around.',
    })),
  });
  const stage = await startCitadel({
    files: { ...specQueue(...specs), ...settings },
    args,
    record: false,
  });
  await sleep(3000);
  return stage;
}

async function startStreams({ telegram, model }: Stage, signal: AbortSignal): Promise<void> {
  let streaming = 0;
  async function* words() {
    streaming++;
    while (!signal.aborted) yield await sleep(WORD_MS, 'Some **more** words. ');
  }
  model.on('stream', () => words());
  for (let n = 0; n < STREAMS; n++) {
    await telegram.ask(`/project p${n}`, 'messages go to');
    telegram.say('/c stream');
  }
  await until(() => streaming === STREAMS);
  await telegram.ask('/project shop', 'messages go to');
  await sleep(3000);
}

async function timeCommands({ telegram }: Stage, load: string, from: number, target?: number) {
  const figures: Figure[] = [];
  for (const [name, command] of Object.entries(COMMANDS)) {
    const times = [];
    for (let round = from; round < from + ROUNDS; round++) {
      await sleep(10);
      times.push(await timed(() => telegram.ask(...command(round))));
    }
    const [value, usual] = [quantile(times, 0.95), median(times).toFixed(1)];
    figures.push({ name: `${name} at p95, ${load} (median ${usual})`, value, unit: 'ms', target });
  }
  return figures;
}
