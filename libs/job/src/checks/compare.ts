import type {
  CheckCause,
  CheckEvidence,
  CheckPlan,
  CheckRun,
  CheckVerdict,
  Evidence,
} from '@citadel/spec-store';
import type { JobOrder } from '../order/order';
import { NO_TESTS } from './cause';
import { clipAround } from './clip';
import { type CommandRun, MAX_OUTPUT, ranNoTest } from './commands';
import { explanationOf } from './excerpt';
import type { TestResult } from './reports';
import { allowingForUnwritten } from './unwritten';
import { despiteExitCode, named, testsOf, without, worsening } from './worsening';

/** The runs of a job's checks on its base and on its result. */
export interface Runs {
  before: CommandRun[];
  after: CommandRun[];
  /** What an earlier round made of this very result. */
  earlier?: CheckEvidence[];
}

/** A check that cannot work, whatever the code is like. */
export interface Hindrance {
  command: string;
  cause: CheckCause;
}

/** Compares a check's run on the result with its run on the base, by their exit codes alone. */
export function verdictOf(before: CheckRun | undefined, after: CheckRun): CheckVerdict {
  switch (after.result) {
    case 'passed':
      if (before?.result === 'failed') return 'fixed';
      return before?.result === 'passed' ? 'passed-all-along' : 'passes';
    case 'failed':
      if (before?.result === 'failed') return 'inconclusive';
      return before?.result === 'passed' ? 'broken' : 'fails';
    default:
      return after.result;
  }
}

export function failedSetup({ command, run }: CommandRun): CheckEvidence {
  return { command, source: 'setup', after: run, verdict: verdictOf(undefined, run), blocks: true };
}

/**
 * Sets each run beside the one on the base. Every failure blocks but one: a project's check in which
 * nothing is shown to have got worse, where the owner will see that before anything lands.
 */
export function compareRuns(order: JobOrder, plan: CheckPlan, runs: Runs): CheckEvidence[] {
  return runs.after.map((after) => {
    const { command } = after;
    const source = order.spec.checks?.includes(command) ? 'spec' : 'project';
    const before = runs.before.find((entry) => entry.command === command);
    const earlier = runs.earlier?.find((entry) => entry.command === command);
    const sides = {
      before: before && onBase(before, plan, runs.before),
      after: despiteExitCode(before, plan.checks.includes(command) ? after : needingTests(after)),
    };
    const { verdict, note, tests = [] } = judge(sides.before, sides.after);
    const isExcused = verdict === 'already-failing' && source === 'project' && !!order.base;
    const evidence: CheckEvidence = {
      command,
      source,
      before: sides.before?.run,
      after: showing(tests, sides.after),
      verdict,
      note,
      culprit: tests[0]?.name,
      blocks: sides.after.run.result !== 'passed' && !isExcused,
    };
    return { ...evidence, ...flakiness(evidence, before, earlier) };
  });
}

/** The checks that cannot work on the base, each with its cause. */
export function hindrances(plan: CheckPlan, before: CommandRun[]): Hindrance[] {
  return before.flatMap((ran) => {
    const { cause } = onBase(ran, plan, before).run;
    return cause ? [{ command: ran.command, cause }] : [];
  });
}

/** A check that only the spec has may need a test or a module that the job is yet to write. */
function onBase(ran: CommandRun, plan: CheckPlan, all: CommandRun[]): CommandRun {
  if (plan.checks.includes(ran.command)) return ran;
  const judged = needingTests(ran);
  const run = allowingForUnwritten(ran.command, judged.run);
  const isProjects = all.some(
    (other) => plan.checks.includes(other.command) && other.run.cause?.text === run.cause?.text,
  );
  const mayBeUnwritten = run.cause?.kind === 'package' && !isProjects;
  return { ...judged, run: mayBeUnwritten ? { ...run, cause: undefined } : run };
}

/** A project may have no tests yet, but a check that only the spec has is there to prove it. */
function needingTests(ran: CommandRun): CommandRun {
  if (!ranNoTest(ran.report)) return ran;
  const output = `${ran.run.output}\n[No test ran.]`;
  // That the job has yet to write its test is no fault of the surroundings.
  const cause = ran.run.cause?.kind === NO_TESTS.kind ? undefined : ran.run.cause;
  return { command: ran.command, run: { ...ran.run, result: 'could-not-run', output, cause } };
}

interface Judgement {
  verdict: CheckVerdict;
  note?: string;
  /** The failures that the change is to blame for. */
  tests?: TestResult[];
}

function judge(before: CommandRun | undefined, after: CommandRun): Judgement {
  const verdict = verdictOf(before?.run, after.run);
  const compared = before && verdict === 'inconclusive' ? worsening(before, after) : undefined;
  const isHindered = after.run.cause && before?.run.cause?.text === after.run.cause.text;
  // New tests fail for the old cause too, so only one that used to pass shows a fault of the change.
  const lost = before ? without(testsOf(before, 'passed'), testsOf(after, 'passed')) : [];
  if (isHindered && (lost.length === 0 || after.run.result !== 'failed'))
    return { verdict: 'cannot-work' };
  // A test that fails for its surroundings would fail on good and broken work alike.
  if (compared?.verdict === 'already-failing' && (before?.run.cause ?? after.run.cause))
    return { verdict };
  if (compared) return compared;
  const tests = testsOf(after, 'failed');
  const hidesIt = after.run.exitCode === 0;
  if (tests.length === 0) {
    const note = `It exits with 0, though these did not run: ${named(lost)}`;
    return hidesIt && after.run.result === 'failed' ? { verdict, note } : { verdict };
  }
  const lead = hidesIt ? 'It exits with 0, though these fail' : 'Failing';
  return { verdict, tests, note: `${lead}: ${named(tests)}` };
}

/** The run, with the part of its output that explains the first of `tests`. */
function showing(tests: TestResult[], { run, fullOutput }: CommandRun): CheckRun {
  const [first] = tests;
  if (!first || !fullOutput) return run;
  const at = explanationOf(fullOutput, first.name);
  return at === undefined ? run : { ...run, output: clipAround(fullOutput, at, MAX_OUTPUT) };
}

/** A check that has both failed and passed on one commit proves nothing by passing. */
function flakiness(
  now: CheckEvidence,
  before: CommandRun | undefined,
  earlier: CheckEvidence | undefined,
): Partial<CheckEvidence> {
  const hadFailed = earlier?.after.result === 'failed' && earlier.blocks && !earlier.after.cause;
  const onBase = before?.trust === 'flaky' && 'On the base it failed, and then passed.';
  if (now.blocks) return onBase ? { note: [now.note, onBase].filter(Boolean).join('\n') } : {};
  if (earlier?.verdict === 'flaky') return { verdict: 'flaky', note: earlier.note };
  if (hadFailed && (now.after.result === 'passed' || earlier.verdict === 'worse')) {
    const note = `It failed, and then did not, with no change in between.\n${earlier.note ?? ''}`;
    return { verdict: 'flaky', note: note.trim() };
  }
  return onBase && now.after.result === 'passed' ? { verdict: 'flaky', note: onBase } : {};
}

/**
 * Whose fault it is that a check did not pass. Only the change's costs the developer a try. A spec
 * that lists one of the project's checks is meant to mend it, whatever the cause.
 */
export function blameFor(
  { command, source, verdict, after, blocks }: CheckEvidence,
  { plan, base }: Pick<Evidence, 'plan' | 'base'>,
): 'change' | 'base' | 'surroundings' | undefined {
  if (after.result === 'passed') return undefined;
  if (verdict === 'cannot-work') {
    return source === 'spec' && plan?.checks.includes(command) ? 'change' : 'surroundings';
  }
  // Outside git the work has landed already, so it has to pass.
  const isOld = verdict === 'inconclusive' && source === 'project' && !!base;
  return !blocks || isOld ? 'base' : 'change';
}
