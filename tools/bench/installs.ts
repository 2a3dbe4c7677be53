import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { promisify } from 'node:util';
import { inferChecks } from '@citadel/job';
import {
  citadelTool,
  cleanUp,
  finishSpec,
  scratchDir,
  scratchRepository,
  setStage,
  specQueue,
  tool,
  until,
  writeFiles,
  type Files,
} from '../test-kit';
import { timed, type Figure } from './figure';
import { cargoProject, nodeProject, type Project } from './projects';

const LONGEST_JOB_MS = 60 * 60_000;

/** What a toolchain needs to find its registry and itself from a scratch home. */
const TOOLS_ENV = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => /CERT|_CA_|REGISTRY$/i.test(name)),
  ),
  PATH: process.env.PATH,
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup'),
};

async function shell(script: string, cwd: string, home: string): Promise<void> {
  const env = { ...TOOLS_ENV, HOME: home, CI: 'true' };
  await promisify(execFile)('bash', ['-ec', script], { cwd, env, maxBuffer: Infinity });
}

/** Jobs against the same work by hand, on these repositories or else on generated ones. */
export async function benchInstalls(repositories: string[]): Promise<Figure[]> {
  const projects: [name: string, tool: string, make: () => Promise<Project>][] =
    repositories.length > 0
      ? repositories.map((dir) => [basename(dir), 'git', () => cloneOf(dir)])
      : [
          ['npm, 20 packages', 'npm', () => nodeProject('npm', 20)],
          ['npm, 500 packages', 'npm', () => nodeProject('npm', 500)],
          ['pnpm, 20 packages', 'pnpm', () => nodeProject('pnpm', 20)],
          ['pnpm, 500 packages', 'pnpm', () => nodeProject('pnpm', 500)],
          ['Cargo, 5 crates', 'cargo', () => cargoProject(5)],
          ['Cargo, 60 crates', 'cargo', () => cargoProject(60)],
        ];
  const figures: Figure[] = [];
  for (const [name, program, make] of projects) {
    const isInstalled = await shell(`command -v ${program}`, '/', '/').then(
      () => true,
      () => false,
    );
    if (isInstalled) figures.push(...(await measure(name, await make()).finally(cleanUp)));
    else console.log(`  ${name}: left out, since ${program} is not installed`);
  }
  return figures;
}

/** Nothing is known of its code, so its jobs add a note, and need no proof. */
async function cloneOf(source: string): Promise<Project> {
  const repository = scratchRepository();
  repository.git('fetch', '--quiet', '--update-shallow', source, 'HEAD');
  repository.git('reset', '--quiet', '--hard', 'FETCH_HEAD');
  const changeFor = (id: string) => ({ [`${id}.txt`]: 'A note.\n' });
  return Promise.resolve({ ...repository, settings: {}, proof: 'review', changeFor });
}

async function measure(name: string, project: Project): Promise<Figure[]> {
  const { dir, settings, downloads } = project;
  const home = scratchDir();
  if (project.lock) {
    writeFiles(home, settings);
    await shell(project.lock, dir, home);
    project.commit();
  }
  const { setup, checks } = await inferChecks(dir);
  const ownHome = scratchDir();
  writeFiles(ownHome, settings);
  const byHand = () => {
    const copy = join(scratchDir(), 'copy');
    const steps = [...setup.map((one) => `(${one})`), ...checks.map((one) => `(${one}) || true`)];
    const script = [`git worktree add --detach '${copy}'`, `cd '${copy}'`, ...steps].join('\n');
    return timed(() => shell(script, dir, ownHome));
  };
  const baseline = await byHand();
  const again = await byHand();

  const before = downloads?.length ?? 0;
  const run = await startJobs(project);
  const first = await run('first');
  const later = await run('later');
  writeFiles(dir, { 'moved.txt': 'The owner goes on.\n' });
  project.git('add', 'moved.txt');
  project.git('commit', '--quiet', '--message', 'Go on');
  const moved = await run('moved');

  const figure = (what: string, value: number, goal?: number): Figure => ({
    name: `${name}: ${what}`,
    value,
    unit: 'ms',
    baseline,
    target: goal && goal * baseline,
  });
  const fetched = downloads && downloads.length - before;
  return [
    figure('by hand again, with warm caches', again),
    figure('first job, to the card', first.card, 1.5),
    figure('later job, to the card', later.card, 0.5),
    figure('later job, to the first prompt', later.prompt, 0.1),
    figure('later job on a new base, to the card', moved.card),
    ...(fetched ? [{ name: `${name}: downloads of all three`, value: fetched, unit: '' }] : []),
  ];
}

/** Starts a bot, and gives what runs one job and times it. */
async function startJobs({ dir, settings, proof, changeFor }: Project) {
  const specs = ['first', 'later', 'moved'].map((id) => ({
    id,
    proof,
    files: Object.keys(changeFor(id)),
  }));
  const stage = await setStage({ dir, files: specQueue(...specs), env: TOOLS_ENV, record: false });
  const { telegram, model } = stage;
  writeFiles(stage.userHome, settings);
  await stage.start();
  const verdicts = [{ criterion: 1, verdict: 'met' }];
  model.on('Review the result', citadelTool('submit_review', { verdicts }));

  return async (id: string) => {
    const start = performance.now();
    let prompt = NaN;
    const noteTime = () => {
      prompt = performance.now() - start;
      return writes(changeFor(id));
    };
    model.on('Implement spec', noteTime, finishSpec());
    telegram.say(`/run ${id}`);
    const isResult = ({ text, buttons }: (typeof telegram.messages)[number]) =>
      text.split('\n')[0]?.includes(id) && JSON.stringify(buttons).includes('Discard');
    const card = await until(() => telegram.messages.find(isResult), id, LONGEST_JOB_MS);
    const times = { prompt, card: performance.now() - start };
    if (!card.text.includes('Ready to merge')) console.log(`  Not ready:\n${card.text}`);
    return times;
  };
}

function writes(files: Files) {
  const commands = Object.entries(files).map(
    ([path, text]) => `cat > ${path} <<'END'\n${text as string}END`,
  );
  return tool('Bash', { command: commands.join('\n') });
}
