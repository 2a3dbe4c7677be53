import type { Evidence } from '../evidence/evidence';
import type { JobRecord, PullRecord } from './jobs';
import type { Stage, Step } from './stages';

const CI_WORDS = { none: '', pending: 'CI is running.', passed: 'CI passed.', failed: '' };

/** The stages of work that passed and has an open pull request. */
export const OPEN_PULL_STAGES: readonly Stage[] = [
  'pull-open',
  'pull-behind',
  'pull-changed',
  'pull-conflict',
  'ci-failed',
];

/** The stage of a result that passed, if its pull request decides that. */
export function stageOfPull({ pull, state }: JobRecord, { commit }: Evidence): Stage | undefined {
  if (!pull) return undefined;
  if (pull.state === 'merged') return 'pull-merged';
  if (pull.state === 'closed') return state === 'kept' ? 'pull-closed' : undefined;
  if (pull.hasOthersCommits) return 'pull-changed';
  if (pull.result !== commit) return 'pull-behind';
  if (pull.hasConflict) return 'pull-conflict';
  return pull.ci === 'failed' ? 'ci-failed' : 'pull-open';
}

/** What there is to say of an open pull request, beside its stage. */
export function pullWords(pull: PullRecord, stage: Stage): string {
  const isShown = stage === 'pull-open' || stage === 'ci-failed';
  return [
    pull.trouble,
    pull.isToBeMerged && 'It is merged when its turn has come.',
    isShown && pull.draft && 'It is a draft.',
    isShown && CI_WORDS[pull.ci],
    isShown && pull.mends > 0 && `Mends used: ${pull.mends}.`,
  ]
    .filter(Boolean)
    .join(' ');
}

/** A stage's steps, for the way in which the job's result can be delivered. */
export function withDelivery(steps: Step[], job?: JobRecord, evidence?: Evidence): Step[] {
  const isMerge = (step: Step) => step === 'merge' || step === 'merge-anyway';
  const pull = job?.pull?.state === 'open' ? job.pull : undefined;
  if (pull && pull.result === evidence?.commit) {
    // Work that did not pass keeps its own stage, which knows nothing of these.
    const mustCatchUp = (pull.hasConflict || pull.hasOthersCommits) && job?.state === 'kept';
    const all =
      mustCatchUp && steps.includes('discard') ? [...new Set<Step>(['catch-up', ...steps])] : steps;
    return pull.number === undefined ? all.filter((step) => !isMerge(step)) : all;
  }
  const push: Step[] = evidence?.changes?.secrets?.length ? [] : ['push'];
  if (pull ?? evidence?.base?.remote) {
    return [...new Set(steps.flatMap((step) => (isMerge(step) ? push : step)))];
  }
  return [
    ...new Set(steps.flatMap((step) => (isMerge(step) && job?.remote ? [step, ...push] : step))),
  ];
}
