import { posix } from 'node:path';
import type { FailingTest } from '@citadel/spec-store';
import type { CommandRun } from '../checks/commands';
import { folderEnteredBy } from '../in-folder';
import { allowingForUnwritten } from '../checks/unwritten';
import type { Repository } from '../git/repository';
import { readTexts } from './change';
import { parseManifest } from './embedded';
import { testsOf } from './outcome';
import { type Steps, unfold } from './test-commands';

/** A check, with the steps behind it and its runs on both sides. */
export interface Check extends Steps {
  command: string;
  /** It is there to prove this very change. */
  isOwn: boolean;
  before?: CommandRun;
  after: CommandRun;
}

export async function unfoldChecks(
  repository: Repository,
  {
    commit,
    before,
    ownChecks = [],
  }: { commit: string; before: CommandRun[]; ownChecks?: string[] },
  runs: CommandRun[],
): Promise<Check[]> {
  const manifestOf = ({ command }: CommandRun) =>
    `${commit}:${posix.join(repository.prefix, folderEnteredBy(command), 'package.json')}`;
  const manifests = await readTexts(repository, runs.map(manifestOf));
  return runs.map((after) => {
    const { command } = after;
    const { scripts } = parseManifest(manifests.get(manifestOf(after)));
    return {
      ...unfold(command, scripts),
      command,
      isOwn: ownChecks.includes(command),
      before: before.find((run) => run.command === command),
      after,
    };
  });
}

/** The checks that run tests. Beside one that names its tests, another needs a telling name. */
export function runningTests(checks: Check[]): Check[] {
  const namesTests = ({ before, after }: Check) =>
    [...testsOf(before), ...testsOf(after)].length > 0;
  const mayRunTests = ({ command, steps, isOwn }: Check) =>
    steps.length > 0 &&
    (isOwn || !checks.some(namesTests) || /test|spec|e2e|smoke/.test([command, ...steps].join()));
  return checks.filter((check) => namesTests(check) || mayRunTests(check));
}

/** Whether any test of the check passed on the base. */
export const hadTests = ({ before }: Check): boolean =>
  before?.report ? testsOf(before, 'passed').length > 0 : before?.run.result === 'passed';

/** Of checks that run no tests, such as a type check, the change's own that it has made pass. */
export function mendedAmong(checks: Check[]): FailingTest[] {
  const failedBefore = ({ command, before }: Check) =>
    before && allowingForUnwritten(command, before.run).result === 'failed';
  return checks
    .filter((check) => check.isOwn && failedBefore(check) && check.after.run.result === 'passed')
    .map(({ command }) => ({ name: command, how: 'fails' }));
}
