import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { fingerprint } from '@citadel/paths';
import type { CheckPlan } from '@citadel/spec-store';
import writeFile from 'write-file-atomic';
import { inTurn } from '../in-turn';
import type { CheckedRun } from '../order/check-request';
import type { JobOrder } from '../order/order';
import { forKeeping } from './commands';
import { programsStamp } from './infer/programs';

/** Changes with the shape of what is stored. */
const FORMAT = 5;

/** What the surroundings have caused is no answer: the owner may mend it at any moment. */
const isAnswer = ({ run }: CheckedRun) =>
  run.result === 'passed' || (run.result === 'failed' && !run.cause);

/** Whether a run leaves no doubt that another one could settle. */
export const isCleanPass = ({ run }: CheckedRun): boolean =>
  run.result === 'passed' && !run.tests?.failed;

/** What checks have said of one tree under one plan, in whichever job and as whichever commit. */
export class KnownRuns {
  private readonly file: string;

  constructor(
    { projectDir, cacheDir }: Pick<JobOrder, 'projectDir' | 'cacheDir'>,
    tree: string,
    { setup, checks }: CheckPlan,
  ) {
    const key = [FORMAT, projectDir, tree, setup, checks, programsStamp(projectDir, checks)];
    this.file = join(cacheDir, `${fingerprint(key)}.json`);
  }

  /** Runs `task` on the known runs, once any other job that is checking this tree has finished. */
  inTurn<T>(task: (known: CheckedRun[]) => Promise<T>, signal: AbortSignal): Promise<T> {
    return inTurn(this.file, async () => task(await this.read()), signal);
  }

  /** A check that has both failed and passed is flaky, and so nothing is known any longer. */
  async add(runs: CheckedRun[]): Promise<void> {
    const answers = runs.filter(isAnswer).map(forKeeping);
    if (answers.length === 0) return;
    const known = new Map((await this.read()).map((ran) => [ran.command, ran]));
    for (const ran of answers) {
      if (isCleanPass(known.get(ran.command) ?? ran) !== isCleanPass(ran)) return this.forget();
      known.set(ran.command, ran);
    }
    await mkdir(dirname(this.file), { recursive: true, mode: 0o700 });
    await writeFile(this.file, JSON.stringify([...known.values()]), { mode: 0o600 });
  }

  forget(): Promise<void> {
    return rm(this.file, { force: true });
  }

  private async read(): Promise<CheckedRun[]> {
    try {
      return JSON.parse(await readFile(this.file, 'utf8')) as CheckedRun[];
    } catch {
      return [];
    }
  }
}
