import type { CheckEvidence, CheckPlan, CheckRun, CheckVerdict } from '@citadel/spec-store';
import type { JobOrder } from '../order/order';
import type { CommandRun } from './commands';
import { newFailures, noteOn } from './failures';
import { allowingForUnwritten } from './unwritten';

/** Compares a check's run on the result with its run on the base. Only `failed` is a failure before. */
export function verdictOf(before: CheckRun | undefined, after: CheckRun): CheckVerdict {
  switch (after.result) {
    case 'passed':
      if (before?.result === 'failed') return 'fixed';
      return before?.result === 'passed' ? 'passed-all-along' : 'passes';
    case 'failed':
      if (before?.result === 'failed') return 'already-failing';
      return before?.result === 'passed' ? 'broken' : 'fails';
    default:
      return after.result;
  }
}

export function failedSetup({ command, run }: CommandRun): CheckEvidence {
  return { command, source: 'setup', after: run, verdict: verdictOf(undefined, run), blocks: true };
}

/**
 * Sets each run beside the one on the base. Every failure blocks but one: a project check that
 * was already failing and names no new failure, where the owner will see that before anything lands.
 */
export function compareRuns(
  order: JobOrder,
  plan: CheckPlan,
  runs: { before: CommandRun[]; after: CommandRun[] },
): CheckEvidence[] {
  // A project may have no tests yet, but a check that only the spec has is there to prove it.
  const allowingForEmpty = (entry: CommandRun): CommandRun => {
    if (!entry.empty || plan.checks.includes(entry.command)) return entry;
    const output = `${entry.run.output}\n[No test ran.]`;
    return { command: entry.command, run: { ...entry.run, result: 'could-not-run', output } };
  };
  return runs.after.map(allowingForEmpty).map(({ command, run, failures }): CheckEvidence => {
    const source = order.spec.checks?.includes(command) ? 'spec' : 'project';
    const base = runs.before.map(allowingForEmpty).find((entry) => entry.command === command);
    const before = base && source === 'spec' ? allowingForUnwritten(command, base.run) : base?.run;
    const added = newFailures(base?.failures, failures);
    if (added.length > 0) {
      const output = run.output + noteOn(added);
      return { command, source, before, after: { ...run, output }, verdict: 'fails', blocks: true };
    }
    const verdict = verdictOf(before, run);
    const excused = verdict === 'already-failing' && source === 'project' && !!order.base;
    const blocks = run.result !== 'passed' && !excused;
    return { command, source, before, after: run, verdict, blocks };
  });
}
