import { sections } from '@citadel/plain-text';
import type { HostTool, ToolReply } from '@citadel/worker-runner';
import { type Job, save } from './job';
import type { JobResult } from './order';
import { describeChecks } from './prompts';
import type { Site } from './site';

export type Verdict = Omit<JobResult, 'evidence'>;

/** How often a failure goes back to the developer in one attempt. */
const TRIES = 3;

export const FINISH_SPEC: HostTool = {
  name: 'finish_spec',
  description:
    'Ends the job. With "done", Citadel runs the checks and either accepts the work or returns what fails.',
  input: {
    type: 'object',
    properties: {
      outcome: { type: 'string', enum: ['done', 'blocked'] },
      summary: {
        type: 'string',
        description: 'For the owner and the commit: what changed and why, or what blocks you.',
      },
    },
    required: ['outcome', 'summary'],
  },
};

export interface Claim {
  outcome: 'done' | 'blocked';
  summary: string;
}

/** The verdict on a result that has been checked. */
export function verdictOn({ order, evidence }: Job): Verdict {
  const failed = evidence.checks.filter(({ blocks }) => blocks).map(({ command }) => command);
  if (failed.length > 0)
    return { outcome: 'checks-failed', reason: `Failing: ${failed.join(', ')}` };
  if (order.base && !evidence.commit)
    return { outcome: 'no-changes', reason: 'The job changed nothing.' };
  return { outcome: 'passed' };
}

/** Answers the developer's calls of `finish_spec` during one attempt. */
export class Finish {
  /** Set once the attempt is decided. */
  verdict?: Verdict;
  private triesLeft = TRIES;
  private askedAboutOldFailures = false;

  constructor(
    private readonly job: Job,
    private readonly site: Site,
  ) {}

  get sentBack(): boolean {
    return this.triesLeft < TRIES;
  }

  async answer({ outcome, summary }: Claim, signal: AbortSignal): Promise<ToolReply> {
    const { job, site } = this;
    if (this.verdict) return { text: 'This job is over. End your turn.', isError: true };
    job.evidence.summary = summary;
    if (outcome === 'blocked') {
      this.verdict = { outcome, reason: summary };
      return { text: 'The owner will be told, and your work is kept. End your turn.' };
    }

    await site.capture();
    job.progress.conflicts = await site.unresolved();
    if (job.progress.conflicts.length > 0) {
      const reason = `Conflict markers remain in ${job.progress.conflicts.join(', ')}.`;
      return this.sendBack({ outcome: 'failed', reason }, reason);
    }

    job.evidence.checks = await site.check(signal);
    await save(job);
    const verdict = verdictOn(job);
    const failures = describeChecks(
      job.evidence.checks.filter(({ after }) => after.result !== 'passed'),
    );
    if (verdict.outcome === 'checks-failed') return this.sendBack(verdict, failures);
    if (failures && !this.askedAboutOldFailures) {
      this.askedAboutOldFailures = true;
      const ask =
        'This failed before your work too. If the spec is meant to mend it, or you have added to the failures, mend that. Either way, call finish_spec again.';
      return { text: sections('Not accepted yet.', failures, ask), isError: true };
    }

    job.progress.accepted = true;
    await save(job);
    this.verdict = verdict;
    return { text: 'Accepted. Change nothing more, and end your turn.' };
  }

  private sendBack(verdict: Verdict, failures: string): ToolReply {
    const left = this.triesLeft--;
    if (left === 0) this.verdict = verdict;
    const next = this.verdict
      ? 'No tries are left. Your work is kept for the owner. End your turn.'
      : `Mend this and call finish_spec again. Tries left: ${left}.`;
    return { text: sections('Not accepted.', failures, next), isError: true };
  }
}
