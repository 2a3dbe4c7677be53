import {
  resultDigest,
  specDigest,
  STAGES,
  standingOf,
  type Spec,
  type SpecFacts,
  type Stage,
  type Step,
} from '@citadel/spec-store';
import type { Seen } from '../outbox/intent';
import { button, type Button } from '../outbox/message';
import type { Project } from '../projects/project';
import { strongerButtons } from './model-cards';

/** What a button must know of the thing that it acts on. */
type Shown = Pick<SpecFacts, 'spec' | 'evidence' | 'job'>;

const RUN_LABELS: Partial<Record<Stage, string>> = {
  'checks-failed': 'Retry',
  'no-changes': 'Retry',
  blocked: 'Retry',
  failed: 'Retry',
  'max-turns': 'Continue',
  'base-changed': 'Move it over',
  stopped: 'Resume',
  interrupted: 'Resume',
};

/** Each button carries the digest or commit shown, so that it dies when that changes. */
export function stepButton(project: Project, step: Step, shown: Shown, label?: string): Button {
  const { spec, evidence } = shown;
  const { id } = spec;
  const pull = shown.job?.pull?.state === 'open' ? shown.job.pull : undefined;
  const [text, commit] = [specDigest(spec), evidence?.commit];
  switch (step) {
    case 'approve':
      return button(project, 'Approve', { kind: 'approve', ids: [id], seen: text }, 'success');
    case 'revise':
      return button(project, 'Revise', { kind: 'revise', id, seen: text });
    case 'reject':
      return button(project, 'Reject', { kind: 'reject', id, seen: text }, 'danger');
    case 'run':
      return button(project, label ?? 'Run', { kind: 'run', ids: [id], seen: text }, 'primary');
    case 'stop':
      return button(project, label ?? 'Stop', { kind: 'stop', target: id });
    case 'answer':
      return button(project, 'Answer', { kind: 'ask-again', id }, 'primary');
    case 'merge':
      return button(project, 'Merge', { kind: 'merge', id, seen: commit }, 'success');
    case 'merge-anyway':
      return button(project, 'Merge anyway', {
        kind: 'merge',
        id,
        seen: commit,
        anyway: true,
        head: pull?.head,
      });
    case 'push':
      return button(
        project,
        pull ? 'Push it' : 'Open PR',
        { kind: 'pr', id, seen: commit },
        'primary',
      );
    case 'request-changes':
      return button(project, 'Request changes', { kind: 'changes', id });
    case 'catch-up': {
      const usual = pull?.hasOthersCommits ? 'Check their commits' : 'Have it resolved';
      return button(project, label ?? usual, { kind: 'catch-up', id }, 'primary');
    }
    case 'review':
      return button(project, 'Review again', { kind: 'review', id }, 'primary');
    case 'discard': {
      const seen = evidence && resultDigest(evidence);
      return button(project, 'Discard', { kind: 'discard', id, seen }, 'danger');
    }
    case 'undo': {
      const { ending } = evidence ?? {};
      const seen = ending && 'commit' in ending ? ending.commit : undefined;
      return button(project, 'Undo', { kind: 'undo', id, seen });
    }
  }
}

export const runButton = (project: Project, spec: Spec, label?: string): Button =>
  stepButton(project, 'run', { spec }, label);

export const showButton = (project: Project, id: string): Button =>
  button(project, 'Show it', { kind: 'spec', id });

/** Lands just these results, and only as they are now. */
export function mergeAllButton(project: Project, label: string, results: Seen[]): Button {
  return button(project, label, { kind: 'merge-all', results }, 'success');
}

/** Opens a pull request for each of these results, as they are now. */
export function pushAllButton(project: Project, results: Seen[]): Button {
  const label = results.length > 1 ? `Open the stack (${results.length})` : 'Open PR';
  return button(project, label, { kind: 'pr-all', results }, 'primary');
}

export const asSeen = ({ spec, evidence }: Shown): Seen => ({
  id: spec.id,
  seen: evidence?.commit ?? '',
});

/** The steps that a spec's status allows, with the likeliest in a row of its own. */
export function specButtons(project: Project, spec: Spec): Button[][] {
  const [first, ...others] = STAGES[spec.status].next.map((step) =>
    stepButton(project, step, { spec }),
  );
  if (!first) return [];
  const andRun = { kind: 'approve-run', id: spec.id, seen: specDigest(spec) } as const;
  const shortcut = spec.status === 'draft' ? [button(project, 'Approve and run', andRun)] : [];
  return [[first, ...shortcut], others];
}

/** The steps that a job's standing allows, with Diff beside the likeliest. */
export function jobButtons(project: Project, facts: SpecFacts): Button[][] {
  const { stage, next, outdatedWork } = standingOf(facts);
  const diff = diffButtons(project, facts);
  if (outdatedWork) return [keptButtons(project, facts)];
  if (next.includes('undo')) return [[...diff, stepButton(project, 'undo', facts)]];
  if (!facts.job) return [];
  if (stage === 'reverting' && facts.job.pull?.number !== undefined) {
    const { head } = facts.job.pull;
    return [[button(project, 'Merge', { kind: 'merge', id: facts.spec.id, head }, 'success')]];
  }
  const buttons = next.map((step) =>
    stepButton(project, step, facts, step === 'run' ? RUN_LABELS[stage] : undefined),
  );
  if (!next.includes('discard')) return [buttons];
  return [
    [...buttons.slice(0, 1), ...diff],
    buttons.slice(1, 3),
    buttons.slice(3),
    strongerButtons(project, facts),
  ];
}

/** What is left to do with work that cannot be merged. */
export const keptButtons = (project: Project, shown: Shown): Button[] => [
  ...diffButtons(project, shown),
  stepButton(project, 'discard', shown),
];

const diffButtons = (project: Project, { spec, evidence }: Shown) =>
  evidence?.commit ? [button(project, 'Diff', { kind: 'diff', id: spec.id })] : [];
