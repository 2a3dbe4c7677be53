import { sections } from '@citadel/plain-text';
import type { HostTool, ToolReply } from '@citadel/worker-runner';
import { blameFor } from '../checks/compare';
import { stopOrFailure } from '../error';
import type { Host } from '../order/host';
import type { StoredJob, Update } from '../record/stored-job';
import { type Conclusion, conclusionFrom } from './conclusion';
import { askForProof } from './proof-prompts';
import { describeChecks, describeFileTrouble } from './prompts';
import { mustGoBack, sendingBack, withRound } from './second-round';
import type { Workplace } from './workplace';

/** How often a failure goes back to the developer in one attempt. */
const TRIES = 3;

const FINISH_SPEC = {
  name: 'finish_spec',
  description:
    'Hands in your work. With "done", Citadel runs the checks, puts your tests to the proof, and either accepts the work or returns what is wrong.',
  input: {
    type: 'object',
    properties: {
      outcome: { type: 'string', enum: ['done', 'blocked'] },
      summary: {
        type: 'string',
        description:
          "For the owner and the commit's body, in a few plain sentences: what you changed and why, or what blocks you. It replaces your last summary, unless you were told that that one is kept.",
      },
    },
    required: ['outcome', 'summary'],
  },
};

export interface Claim {
  outcome: 'done' | 'blocked';
  summary: string;
}

/** Answers the developer's calls of `finish_spec` during one attempt, one at a time. */
export class Finish {
  /** Set once the attempt is decided. */
  conclusion?: Conclusion;
  readonly tool: HostTool = {
    ...FINISH_SPEC,
    // Git reads the work from outside the sandbox, and the checks must find it as it was read.
    holdsCommands: true,
    handler: (input, signal) =>
      (this.lastReply = this.idle().then(() => this.reply(input as Claim, signal))),
  };
  /** Whether any claim has been taken at its word. */
  hasJudged: boolean;
  private lastReply?: Promise<ToolReply>;
  private triesLeft: number;
  private askedAboutOldFailures: boolean;

  constructor(
    private readonly record: StoredJob,
    private readonly workplace: Workplace,
    /** Resolves once the base has been checked. */
    private readonly prepared: Promise<void>,
    private readonly host: Required<Host>,
    /** Gives the reply to a claim that is not to be judged, if it is one. */
    private readonly setAside: (claim: Claim) => Promise<ToolReply | undefined>,
  ) {
    const { handIn } = record.progress;
    this.triesLeft = handIn?.triesLeft ?? TRIES;
    this.askedAboutOldFailures = handIn?.askedAboutOldFailures ?? false;
    this.conclusion = handIn?.verdict;
    this.hasJudged = handIn !== undefined;
  }

  /** Judges a call that a crash or a stop cut short, so that the developer need not repeat it. */
  async takeUp(): Promise<void> {
    const summary = this.record.progress.handIn?.summary;
    if (summary !== undefined) await this.reply({ outcome: 'done', summary }, this.host.signal);
  }

  get hasSentBack(): boolean {
    return this.triesLeft < TRIES || this.askedAboutOldFailures;
  }

  /** Resolves once no call is being answered. */
  async idle(): Promise<void> {
    await this.lastReply;
  }

  private async reply(claim: Claim, callSignal: AbortSignal): Promise<ToolReply> {
    const signal = AbortSignal.any([this.host.signal, callSignal]);
    try {
      const reply = await this.judge(claim, signal);
      const isOpen = this.hasJudged && this.record.progress.phase !== 'accepted';
      if (isOpen) await this.record.save(this.handIn());
      return reply;
    } catch (error) {
      const failure = stopOrFailure(error, { ...this.host, signal });
      if (failure.outcome === 'stopped')
        return { text: 'The checks were stopped. End your turn.', isError: true };
      const reason = `Citadel could not check the work: ${failure.reason}`;
      this.conclusion = { ...failure, reason };
      return { text: `${reason}\n\nEnd your turn.`, isError: true };
    }
  }

  private async judge({ outcome, summary }: Claim, signal: AbortSignal): Promise<ToolReply> {
    const { record, workplace } = this;
    if (this.conclusion) return { text: 'This job is over. End your turn.', isError: true };
    const instead = await this.setAside({ outcome, summary });
    if (instead) return instead;
    this.hasJudged = true;
    record.note({ evidence: { summary } });
    if (outcome === 'blocked') {
      this.conclusion = { outcome, reason: summary };
      return { text: 'The owner will be told, and your work is kept. End your turn.' };
    }

    await record.save(this.handIn(summary));
    await this.prepared;
    await record.save(await workplace.capture());
    const { conflicts } = record.progress;
    if (conflicts.length > 0) {
      const reason = `Conflict markers remain in ${conflicts.join(', ')}.`;
      return this.sendBack({ outcome: 'failed', reason }, reason);
    }

    await record.save(await workplace.check(signal));
    const conclusion = conclusionFrom(record);
    const failures = describeChecks(
      record.evidence.checks.filter(({ after }) => after.result !== 'passed'),
    );
    const blames = record.evidence.checks.map((check) => blameFor(check, record.evidence));
    if (blames.includes('change') || record.evidence.changes?.secrets?.length) {
      return this.sendBack(conclusion, sections(failures, describeFileTrouble(record.evidence)));
    }
    if (blames.includes('base') && !this.askedAboutOldFailures) {
      this.askedAboutOldFailures = true;
      const ask =
        'This failed before your work too. If the spec is meant to mend it, or you have added to the failures, mend that. Either way, call finish_spec again.';
      return { text: sections('Not accepted yet.', failures, ask), isError: true };
    }
    if (conclusion.outcome === 'checks-failed') {
      this.conclusion = conclusion;
      return {
        text: 'The checks cannot judge this work, so it is kept for the owner to decide. End your turn.',
      };
    }

    record.note({ evidence: { rounds: withRound(record.evidence) } });
    const { proof } = record.evidence;
    if (proof && mustGoBack(record, 'proof')) {
      record.note(this.handIn());
      await record.save(sendingBack(record, 'proof'));
      return { text: askForProof(proof), isError: true };
    }

    await record.save({ progress: { phase: 'accepted', handIn: undefined } });
    this.conclusion = conclusion;
    return {
      text: 'Accepted. A review may follow. Change nothing more, and end your turn in a few words.',
    };
  }

  private handIn(summary?: string): Update {
    const { triesLeft, askedAboutOldFailures, conclusion } = this;
    const reason = conclusion?.reason && this.host.redact(conclusion.reason);
    const verdict = conclusion && { outcome: conclusion.outcome, reason };
    return { progress: { handIn: { triesLeft, askedAboutOldFailures, summary, verdict } } };
  }

  private sendBack(conclusion: Conclusion, why: string): ToolReply {
    const left = this.triesLeft--;
    if (left === 0) this.conclusion = conclusion;
    const next = this.conclusion
      ? 'No tries are left. Your work is kept for the owner. End your turn.'
      : `Mend this and call finish_spec again. Tries left: ${left}.`;
    return { text: sections('Not accepted.', why, next), isError: true };
  }
}
