import { oneLine } from '@citadel/plain-text';
import type { NamedTest, Some } from '@citadel/spec-store';
import { type CheckMachine, type Checkout, runChecks, withCheckout } from '../checks/check-commit';
import type {
  CheckedRun,
  CheckReport,
  CommandRun,
  ProofReport,
  ProofRequest,
} from '../order/check-request';
import { Bench, Obstacle } from './bench';
import { readChange } from './change';
import { failingWithout, strongest } from './fails-without';
import { tryFaults } from './try-faults';
import { filesOf } from './outcome';
import { filesNear, partSides } from './sides';
import { findSilenced } from './silenced';
import { Suite } from './suite';
import { hadTests, mendedAmong, runningTests, unfoldChecks } from './test-checks';
import { scriptsRunBy } from './test-commands';
import { type Findings, verdictOn } from './verdict';

export interface ProofMachine extends CheckMachine {
  /** Hears of each step of the proof. `onCommand` hears only of setup and the checks. */
  onStep?: (text: string) => void;
  /** Gets the checks' runs before the proof begins, so that they can outlast a crash in it. */
  onChecked?: (runs: CheckedRun[]) => Promise<void>;
}

/** Does what `checkCommit` does, and then finds out in the same checkout what the tests are worth. */
export function proveCommit(request: ProofRequest, machine: ProofMachine): Promise<ProofReport> {
  return withCheckout(request, machine, (checkout) => checkAndProve(request, checkout, machine));
}

async function checkAndProve(
  request: ProofRequest,
  checkout: Checkout,
  { onStep = () => undefined, onChecked }: ProofMachine,
): Promise<ProofReport> {
  const report = await checkUnlessKnown(request, checkout);
  if (report.outcome !== 'ran') return report;
  await onChecked?.(report.runs);
  const failedBefore = request.before
    .filter(({ run }) => run.result === 'failed')
    .map(({ command }) => command);
  const isNoWorse = ({ command, run }: CommandRun) =>
    run.result === 'passed' || (run.result === 'failed' && failedBefore.includes(command));
  if (!report.runs.every(isNoWorse)) return report;

  const started = performance.now();
  const findings: Findings = { kind: request.kind };
  try {
    await investigate(request, report.runs, checkout, onStep, findings);
  } catch (error) {
    if (!(error instanceof Obstacle)) throw error;
    findings.obstacle = oneLine(error.message, 300);
  }
  const durationMs = Math.round(performance.now() - started);
  return { ...report, proof: { ...findings, verdict: verdictOn(findings), durationMs } };
}

/** Of checks that are known to pass, only those run again that may build what a later one tests. */
async function checkUnlessKnown(request: ProofRequest, checkout: Checkout): Promise<CheckReport> {
  const { after } = request;
  if (!after) return runChecks(request, checkout);
  const checks = after.slice(0, -1).flatMap(({ command, report }) => (report ? [] : command));
  const built = await runChecks({ ...request, checks }, checkout);
  if (built.outcome !== 'ran') return built;
  const runs = after.map(
    (known) => built.runs.find((ran) => ran.command === known.command) ?? known,
  );
  return { outcome: 'ran', runs };
}

/** What a proof may add to the time that the checks took. */
const budgetFor = (runs: CommandRun[]) =>
  Math.max(15_000, 3 * runs.reduce((sum, { run }) => sum + run.durationMs, 0));

/** Takes the steps that the kind of proof asks for, and notes each finding as soon as it is made. */
async function investigate(
  request: ProofRequest,
  after: CommandRun[],
  checkout: Checkout,
  onStep: (text: string) => void,
  findings: Findings,
): Promise<void> {
  const deadline = performance.now() + budgetFor(after);
  const { repository, redact } = checkout;
  const { base, commit, kind } = request;
  const all = await unfoldChecks(repository, request, after);
  const checks = runningTests(all);
  const mended = mendedAmong(all.filter((check) => !checks.includes(check)));
  const reported = checks.flatMap(({ before, after }) => [...filesOf(before), ...filesOf(after)]);
  const sides = await partSides(await readChange(repository, base, commit), {
    reported: new Set(reported),
    scripts: new Set(checks.flatMap(scriptsRunBy)),
  });
  const bench = new Bench(checkout, request);
  const suite = new Suite(bench, checks, filesNear(sides, reported));

  if (kind === 'same-tests' && !checks.some(hadTests))
    throw new Obstacle('No old test passed on the base.');
  if (kind === 'new-tests' && checks.length + mended.length === 0)
    throw new Obstacle('No check runs any tests.');
  onStep('Running the old tests on the new code');
  findings.silenced = someOf(await findSilenced(bench, checks, sides));

  if (kind === 'new-tests') {
    onStep('Running the new tests on the old code');
    const failing = await failingWithout(suite, checks, sides);
    findings.failsWithout = someOf(strongest([...failing, ...mended]));
  }

  if (kind === 'same-tests' || findings.failsWithout?.count) {
    const hasTimeFor = (ms: number) => performance.now() + ms < deadline;
    const { unusable, ...tally } = await tryFaults(suite, sides.code, { hasTimeFor, onStep });
    if (kind === 'same-tests' && unusable > 0 && tally.noticed + tally.missed.length === 0) {
      throw new Obstacle('No deliberate fault got as far as the tests.');
    }
    const quote = (code: string) => oneLine(redact(code), 200);
    const missed = tally.missed.map((fault) => ({
      ...fault,
      from: quote(fault.from),
      to: quote(fault.to),
    }));
    findings.faults = { ...tally, missed };
  }
  findings.cannotFail = suite.cannotFail;
}

/** A proof is stored, and a change can have thousands of tests. */
function someOf<T extends NamedTest>(tests: T[]): Some<T> {
  const first = tests.slice(0, 20).map((test) => ({ ...test, name: oneLine(test.name, 200) }));
  return { count: tests.length, first };
}
