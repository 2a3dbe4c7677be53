import { styleText } from 'node:util';
import { messageOf, readable, visible } from '@citadel/plain-text';
import { readProjects } from '@citadel/registry';
import { confirm } from '@clack/prompts';
import { count } from '../../text/units';
import { dashboardSettings } from '../dashboard/settings';
import { loadAccount } from '../../home/account';
import { describeDisk, measureDisk } from '../../home/disk';
import type { Home } from '../../home/home';
import { Secrets } from '../../home/secrets';
import { Forges } from '../../projects/forges';
import { chooseProjects, type ProjectOptions } from '../../projects/locate';
import { transcriptionFrom } from '../../workers/input/transcribe';
import { enterHome } from '../enter-home';
import { isRunning } from '../is-running';
import { engines } from '../manifest';
import { examineChecks, OFFER } from './checks';
import { about, type Finding } from './finding';
import { examineForge } from './forge';
import { examineGit, examineNode, examineWorkers } from './machine';
import { examineProject } from './project';
import { examineRunners } from './runners';
import { examineTelegram } from './telegram';

const SIGNS = {
  ok: styleText('green', '✓'),
  warning: styleText('yellow', '!'),
  problem: styleText('red', '✗'),
};

export async function doctor(options: ProjectOptions & { runChecks?: boolean }): Promise<void> {
  const findings: Finding[] = [
    examineNode(process.versions.node, engines.node),
    await examineGit(),
  ];
  /** What fails in one part does not hide the others. */
  async function part<T>(topic: string, look: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await look();
    } catch (error) {
      findings.push(about(topic).problem(messageOf(error)));
      return undefined;
    }
  }

  const home = await part('Home', enterHome);
  const env = { ...process.env };
  const running = home && (await part('Home', () => examineHome(home, findings)));
  if (home) findings.push(about('Disk').ok(describeDisk(await measureDisk(home, env))));
  const account = home && (await part('Account', () => loadAccount(home, env)));
  const secrets = new Secrets(account ?? { dashboardToken: '' }, env);
  secrets.removeFrom(process.env);
  await part('Voice', () => transcriptionFrom(env));
  if (home) await part('Dashboard', () => dashboardSettings(home, '', env));
  const chosen = () => chooseProjects(home ? readProjects(home.dir) : [], options);
  const locations = (await part('Projects', chosen)) ?? [];
  const dirs = locations.map(({ dir }) => dir);
  findings.push(...(await examineWorkers({ ...process.env }, dirs, home?.agents)));
  findings.push(...((await part('Runners', () => examineRunners(env))) ?? []));
  if (account) findings.push(...(await examineTelegram(account, env, running ?? false)));
  const forges = new Forges(env, secrets);
  await part('Projects', async () => {
    for (const location of locations) {
      findings.push(...(await examineProject(location)), ...(await examineForge(forges, location)));
    }
  });

  print(findings, secrets);
  if (home && locations.length > 0 && (options.runChecks ?? (await isWanted()))) {
    for (const location of locations) {
      const tried = await examineChecks(home, location, (command) =>
        console.log(`  ${visible(command)}…`),
      );
      print(tried, secrets);
      findings.push(...tried);
    }
  }
  const tally = (wanted: Finding['level']) =>
    count(findings.filter(({ level }) => level === wanted).length, wanted);
  console.log(`\n${tally('problem')}, ${tally('warning')}.`);
  if (findings.some(({ level }) => level === 'problem')) process.exitCode = 1;
}

/** Says whether a bot is running there. */
function examineHome(home: Home, findings: Finding[]): boolean {
  const running = isRunning(home);
  findings.push(about('Home').ok(`${home.dir}${running ? ', with a bot running' : ''}`));
  return running;
}

async function isWanted(): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false;
  return (await confirm({ message: OFFER, initialValue: false })) === true;
}

function print(findings: Finding[], secrets: Secrets): void {
  const width = Math.max(...findings.map(({ topic }) => topic.length));
  for (const { level, topic, text } of findings) {
    const indented = secrets.redact(text).replaceAll('\n', `\n${' '.repeat(width + 4)}`);
    console.log(`${SIGNS[level]} ${readable(`${topic.padEnd(width)}  ${indented}`)}`);
  }
}
