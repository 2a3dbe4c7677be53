import { relative } from 'node:path';
import { shellQuote } from '@citadel/paths';
import type { CheckEvidence } from '@citadel/spec-store';
import { newFailures, noteOn } from '../checks/failures';
import { workspaceAround } from '../checks/infer';
import { type Ran, runCheck } from '../checks/run-check';
import { allowingForUnwritten } from '../checks/unwritten';
import { verdictOf } from '../checks/verdict';
import type { Repository } from '../git/repository';
import { rememberingAnswers } from './answers';
import { type Job, planOf } from './job';
import { placeWorker } from './place';
import { lendVenv } from './venv';

/** Where commands run, and for how long anyone wants them. */
export interface Place {
  cwd: string;
  repository?: Repository;
  signal: AbortSignal;
}

/** The project's checks, then those that only the spec has. */
export function checksOf(job: Job<Pick<Job['host'], 'redact'>>): string[] {
  return [...new Set([...planOf(job).checks, ...(job.order.spec.checks ?? [])])];
}

/** Runs each command, confined like the developer. `label` goes before it in the step's text. */
export async function runEach(job: Job, place: Place, label: string, commands: string[]) {
  const { order, host } = job;
  const { cwd, repository, signal } = place;
  const { confinement } = placeWorker(order.developer.settings, order, cwd, repository);
  // The member of a workspace installs and builds above its own folder.
  const top = (repository && workspaceAround(cwd)) ?? cwd;
  const enter = top === cwd ? '' : `cd ${shellQuote(`./${relative(top, cwd)}`)} || exit\n`;
  const options = {
    ...{ cwd: top, confinement, timeoutMs: order.checkTimeoutMs, signal },
    onPermission: rememberingAnswers(job),
  };
  const ran: Ran[] = [];
  for (const command of commands) {
    host.emit({ type: 'step', text: `${label}: ${command}` });
    ran.push({ ...(await runCheck(host.runner, enter + command, options, host.redact)), command });
  }
  return ran;
}

/** Readies a copy. Resolves to the command that failed, if one did. */
export async function runSetup(job: Job, place: Place): Promise<CheckEvidence | undefined> {
  for (const command of planOf(job).setup) {
    const [ran] = await runEach(job, place, 'Setting up', [command]);
    if (ran && ran.run.result !== 'passed') {
      const verdict = verdictOf(undefined, ran.run);
      return { command, source: 'setup', after: ran.run, verdict, blocks: true };
    }
  }
  lendVenv(job.order.projectDir, place.cwd);
  return undefined;
}

/**
 * Sets each run beside the one on the base. Every failure blocks but one: a project check that
 * was already failing and names no new failure, where the owner will see that before anything lands.
 */
export function judge(job: Job, ran: Ran[], onBase: Ran[]): CheckEvidence[] {
  const { order } = job;
  // A project may have no tests yet, but a check that only the spec has is there to prove it.
  const allowingForEmpty = (entry: Ran): Ran => {
    if (!entry.empty || planOf(job).checks.includes(entry.command)) return entry;
    const output = `${entry.run.output}\n[No test ran.]`;
    return { command: entry.command, run: { ...entry.run, result: 'could-not-run', output } };
  };
  return ran.map(allowingForEmpty).map(({ command, run, failures }): CheckEvidence => {
    const source = order.spec.checks?.includes(command) ? 'spec' : 'project';
    const base = onBase.map(allowingForEmpty).find((entry) => entry.command === command);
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
