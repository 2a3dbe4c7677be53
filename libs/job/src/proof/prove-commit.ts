import { posix } from 'node:path';
import { oneLine } from '@citadel/plain-text';
import type { FailingTest, NamedTest, Proof, ProofKind, Some } from '@citadel/spec-store';
import {
  type CheckMachine,
  type Checkout,
  type CheckReport,
  type CheckRequest,
  runChecks,
  withCheckout,
} from '../checks/check-commit';
import type { CommandRun } from '../checks/commands';
import { folderEnteredBy } from '../checks/infer/toolchain';
import type { Repository } from '../git/repository';
import { allowingForUnwritten } from '../checks/unwritten';
import { Bench, Obstacle } from './bench';
import { readChange, readTexts } from './change';
import { parseManifest } from './embedded';
import { failingWithout, strongest } from './fails-without';
import { tallyFaults } from './notices';
import { filesOf, testsOf } from './outcome';
import { partSides, type Sides } from './sides';
import { findSilenced } from './silenced';
import { Suite, type TestCheck } from './suite';
import { scriptsRunBy, unfold } from './test-commands';
import { type Findings, verdictOn } from './verdict';

/** What to check and prove: plain JSON, with no path of any machine in it. */
export interface ProofRequest extends CheckRequest {
  base: string;
  kind: ProofKind;
  /** The runs of the same checks on the base. */
  before: CommandRun[];
  /** Those of `checks` that are there to prove this very change, such as a spec's. */
  ownChecks?: string[];
}

export interface ProofMachine extends CheckMachine {
  /** Hears of each step of the proof. `onCommand` hears only of setup and the checks. */
  onStep?: (text: string) => void;
}

/** There is a `proof` unless setup failed, or a check fails that did not fail on the base. */
export type ProofReport = CheckReport & { proof?: Proof };

/** Does what `checkCommit` does, and then finds out in the same checkout what the tests are worth. */
export function proveCommit(request: ProofRequest, machine: ProofMachine): Promise<ProofReport> {
  return withCheckout(request, machine, (checkout) =>
    checkAndProve(request, checkout, machine.onStep),
  );
}

async function checkAndProve(
  request: ProofRequest,
  checkout: Checkout,
  onStep: (text: string) => void = () => undefined,
): Promise<ProofReport> {
  const report = await runChecks(request, checkout);
  if (report.outcome !== 'ran') return report;
  const isNoWorse = ({ command, run }: CommandRun) =>
    run.result === 'passed' ||
    (run.result === 'failed' && runOf(command, request.before)?.run.result === 'failed');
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
  const { repository } = checkout;
  const { base, commit, kind } = request;
  const checks = await testChecks(repository, request, after);
  const reported = checks.flatMap(({ before, after }) => [...filesOf(before), ...filesOf(after)]);
  const sides = await partSides(await readChange(repository, base, commit), {
    reported: new Set(reported),
    scripts: new Set(checks.flatMap(scriptsRunBy)),
  });
  const bench = new Bench(checkout, request);
  const suite = new Suite(bench, checks, filesNear(sides, reported));

  onStep('Running the old tests on the new code');
  findings.silenced = someOf(await findSilenced(bench, checks, sides));
  const ownProof = ownChecksMended(request, after, checks);
  if (kind !== 'review' && checks.length === 0 && ownProof.length === 0) {
    throw new Obstacle('No check runs any tests.');
  }

  if (kind === 'new-tests') {
    onStep('Running the new tests on the old code');
    findings.failsWithout = someOf(
      strongest([...(await failingWithout(suite, checks, sides)), ...ownProof]),
    );
  }
  if (kind === 'same-tests' || findings.failsWithout?.count) {
    const hasTimeFor = (ms: number) => performance.now() + ms < deadline;
    findings.faults = await tallyFaults(suite, sides.code, { hasTimeFor, onStep });
  }
  findings.cannotFail = suite.cannotFail;
}

const runOf = (command: string, runs: CommandRun[]) => runs.find((run) => run.command === command);

/** The checks that run tests. Beside one that names its tests, another has to be named as a test. */
async function testChecks(
  repository: Repository,
  { commit, before, ownChecks = [] }: ProofRequest,
  runs: CommandRun[],
): Promise<TestCheck[]> {
  const manifestOf = (command: string) =>
    `${commit}:${posix.join(repository.prefix, folderEnteredBy(command), 'package.json')}`;
  const manifests = await readTexts(
    repository,
    runs.map(({ command }) => manifestOf(command)),
  );
  const someNameTests = runs.some((run) => testsOf(run).length > 0);
  return runs.flatMap((after) => {
    const { command } = after;
    const { dir, steps } = unfold(
      command,
      parseManifest(manifests.get(manifestOf(command))).scripts,
    );
    const check = { command, dir, steps, before: runOf(command, before), after };
    const namesTests = testsOf(after).length + testsOf(check.before).length > 0;
    const mayTest =
      !someNameTests ||
      ownChecks.includes(command) ||
      /test|spec|e2e|smoke/.test([command, ...steps].join());
    return namesTests || (steps.length > 0 && mayTest) ? [check] : [];
  });
}

/** The change's own checks that run no tests, such as a type check, and that it has made pass. */
function ownChecksMended(
  { before, ownChecks = [] }: ProofRequest,
  after: CommandRun[],
  tests: TestCheck[],
): FailingTest[] {
  return ownChecks.flatMap((command): FailingTest[] => {
    const was = runOf(command, before)?.run;
    const isMended =
      was &&
      allowingForUnwritten(command, was).result === 'failed' &&
      runOf(command, after)?.run.result === 'passed';
    return isMended && !tests.some((check) => check.command === command)
      ? [{ name: command, how: 'fails' }]
      : [];
  });
}

/** The changed tests, and those named after changed code. Go keeps them in the code's own folder. */
function filesNear({ code, tests }: Sides, reported: string[]): string[] {
  const stemOf = (file: string) =>
    posix.parse(file).name.replace(/^test_|[._-]?(test|spec)s?$/i, '');
  const stems = new Set(code.map(({ file }) => stemOf(file)));
  const changed = [...tests, ...code.filter(({ file }) => file.endsWith('.go'))].filter(
    ({ status }) => status !== 'deleted',
  );
  const namesakes = reported.filter((file) => stems.has(stemOf(file)));
  return [...new Set([...changed.map(({ file }) => file), ...namesakes])];
}

/** A proof is stored, and a change can have thousands of tests. */
function someOf<T extends NamedTest>(tests: T[]): Some<T> {
  return {
    count: tests.length,
    first: tests.slice(0, 20).map((test) => ({ ...test, name: oneLine(test.name, 200) })),
  };
}
