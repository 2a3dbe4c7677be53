import type { NamedTest } from '@citadel/spec-store';
import type { CommandRun } from '../checks/commands';
import { inFolder } from '../in-folder';
import { type Bench, Obstacle } from './bench';
import { filesOf, type Outcome, outcomeOf, testsOf } from './outcome';
import type { Variant } from './sides';
import type { Check } from './test-checks';
import { commandOf, HIDES_FAILURE, narrowed } from './test-commands';

/** `near`: only the test files that are nearest to the change, where a runner can be told so. */
export type Reach = 'near' | 'all';

/** A test has hung when it takes this many times as long as the check, and some seconds more. */
const timeLimit = (durationMs: number) => 3 * durationMs + 3000;

const reachedAll = (part: CommandRun, whole: CommandRun) =>
  testsOf(whole).length > 0 && testsOf(part).length >= testsOf(whole).length;

/** The command that runs only those of `files` that a check runs, if there is one. */
export function commandFor(files: string[], check: Check, run?: CommandRun): string | undefined {
  const known = filesOf(run);
  const only = narrowed(
    check,
    known.length > 0 ? files.filter((file) => known.includes(file)) : files,
    known,
  );
  return only && commandOf(only);
}

/** The result's tests, run on variants of its code. A failure counts only if the variant caused it. */
export class Suite {
  /** For each check and reach, the commands to choose from: the quickest first. */
  private readonly commands = new Map<Check, Record<Reach, string[]>>();
  /** Whether a command passes on the result as it is. */
  private readonly sound = new Map<string, boolean>();
  /** Whether a check's exit code has followed its failing tests. */
  private readonly exitsTruly = new Map<Check, boolean>();
  /** The checks whose near tests have turned out to be all that they have. */
  private readonly allNear = new Set<Check>();

  constructor(
    private readonly bench: Bench,
    private readonly checks: Check[],
    nearFiles: string[],
  ) {
    for (const check of checks) {
      const isDirect =
        check.steps.length === 0 || check.command === inFolder(check.dir, check.steps.join(' && '));
      const all = isDirect ? [check.command] : [commandOf(check), check.command];
      const near = commandFor(nearFiles, check, check.after);
      this.commands.set(check, { all, near: near ? [near, ...all] : all });
      this.noteExit(check, check.after);
    }
  }

  /** Whether some runner can be told to run only the near tests. */
  get narrows(): boolean {
    return this.checks.some((check) => this.isNarrowed(check));
  }

  /** Whether `all` may run a test that `near` does not. */
  get hasDistantTests(): boolean {
    return this.checks.some((check) => this.isNarrowed(check) && !this.allNear.has(check));
  }

  /** A check that succeeds although a test fails: it did, or it is written so and has never failed. */
  get cannotFail(): string | undefined {
    const hides = ({ steps }: Check) => HIDES_FAILURE.test(steps.at(-1) ?? '');
    return this.checks.find((check) => !(this.exitsTruly.get(check) ?? !hides(check)))?.command;
  }

  /** Runs the checks until one of them fails. `seen` lists the tests that were reached. */
  async run(variant: Variant, reach: Reach): Promise<Outcome & { seen: NamedTest[] }> {
    const outcomes: Outcome[] = [];
    const seen: NamedTest[] = [];
    for (const check of this.checks) {
      const ran = await this.runSoundly(check, variant, reach);
      const outcome = outcomeOf(ran, check.after);
      this.noteExit(check, ran);
      if (reach === 'near' && check.steps.length === 1 && reachedAll(ran, check.after))
        this.allNear.add(check);
      outcomes.push(outcome);
      seen.push(...testsOf(ran));
      if (outcome.is === 'failed') return { ...outcome, seen };
    }
    return { ...(outcomes.find(({ is }) => is === 'not-reached') ?? { is: 'passed' }), seen };
  }

  private isNarrowed(check: Check): boolean {
    return this.commandOf(check, 'near') !== this.commandOf(check, 'all');
  }

  private commandOf(check: Check, reach: Reach): string | undefined {
    return this.commands.get(check)?.[reach].find((command) => this.sound.get(command) !== false);
  }

  /**
   * Tests can fail because they run alone, or a second time, and a busy machine can look like a
   * hang. So before a failure is believed, the same command has to pass on the result itself.
   */
  private async runSoundly(check: Check, variant: Variant, reach: Reach): Promise<CommandRun> {
    let limit = timeLimit(check.after.run.durationMs);
    for (;;) {
      const command = this.commandOf(check, reach);
      if (!command) throw new Obstacle(`\`${check.command}\` does not pass when it runs again.`);
      const ran = await this.bench.run(command, variant, limit);
      const passes = (run: CommandRun) => outcomeOf(run, check.after).is === 'passed';
      const hung = ran.run.result === 'timed-out';
      if (passes(ran)) this.sound.set(command, true);
      if (this.sound.get(command) && !hung) return ran;

      const control = await this.bench.run(command);
      // Gradle, Nx and their like do not repeat tests that have passed on the same files.
      const isRemembered =
        command === this.commandOf(check, 'all') &&
        control.run.result === 'passed' &&
        !control.report;
      const isSound = passes(control) || isRemembered;
      this.sound.set(command, isSound);
      const wasTooShort = hung && 2 * control.run.durationMs > limit;
      if (isSound && !wasTooShort) return ran;
      limit = Math.max(limit, timeLimit(control.run.durationMs));
    }
  }

  private noteExit(check: Check, ran: CommandRun): void {
    const succeeded = ran.run.result === 'passed';
    if (succeeded && testsOf(ran, 'failed').length > 0) this.exitsTruly.set(check, false);
    else if (ran.run.result === 'failed' && !this.exitsTruly.has(check))
      this.exitsTruly.set(check, true);
  }
}
