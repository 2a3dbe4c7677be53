import { oneLine, visible } from '@citadel/plain-text';
import {
  isReadyToMerge,
  type Changes,
  type Evidence,
  type FileChange,
  type Review,
  type Spec,
} from '@citadel/spec-store';
import type { RunFailure } from '@citadel/worker-runner';
import { button, type Button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import type { Services } from '../services';
import { bold, code, lines, paragraphs, quote, rich, type Part } from '../text/rich';
import { checkLines } from './checks';
import { faultText } from './faults';
import { fileName, fileNames } from './file-names';
import { heading } from './heading';
import { runButton, specTitle } from './spec-card';
import { count, dollars, duration } from '../text/units';

const OUTCOMES: Record<Evidence['outcome'], { title: string; again?: string }> = {
  passed: { title: '🏁 Ready to merge' },
  running: { title: '⚙️ Running' },
  'checks-failed': { title: '❌ Checks failed', again: 'Retry' },
  'no-changes': { title: '🤷 Nothing changed', again: 'Retry' },
  blocked: { title: '🚧 Blocked', again: 'Retry' },
  failed: { title: '⚠️ Failed', again: 'Retry' },
  'max-turns': { title: '⏸ Paused at its turn limit', again: 'Continue' },
  stopped: { title: '⏹ Stopped', again: 'Resume' },
  interrupted: { title: '⚡ Interrupted', again: 'Resume' },
};
const VERDICT_ICONS = { met: '✅', unmet: '❌', unclear: '❔' };
const FILES_SHOWN = 8;

/** What the owner needs to judge a job: the proof first, the developer's own word last. */
export function resultCard(
  services: Pick<Services, 'projects'>,
  project: Project,
  spec: Spec,
  evidence: Evidence,
  failure?: RunFailure,
): Message {
  const { outcome, checks, changes, review, summary, reason } = evidence;
  const passed = outcome === 'passed';
  const saidElsewhere = reason === summary || outcome === 'checks-failed' || outcome === 'stopped';
  const why = failure ? faultText(failure) : !saidElsewhere && reason;
  const clashes = evidence.combination?.checks.filter(({ blocks }) => blocks) ?? [];
  const text = paragraphs(
    lines(
      heading(services, project, titleOf(evidence), code(spec.id)),
      bold(specTitle(spec, 200)),
      why && oneLine(visible(why), 1200),
    ),
    checks.length > 0
      ? lines(bold('Checks'), checkLines(checks))
      : passed && '⚠️ Nothing was checked: neither the project nor the spec has checks.',
    clashes.length > 0 && lines(bold('With the branch as it has moved'), checkLines(clashes)),
    passed && evidence.base && lines(bold('Review'), ...reviewLines(spec, review)),
    changes && changes.files.length > 0 && lines(...diffstat(changes.files), ...remarks(changes)),
    summary && rich`${bold('The developer says')}\n${quote(oneLine(visible(summary), 600))}`,
    lines(
      `${duration(evidence.durationMs)} · ${dollars(evidence.costUsd)}`,
      !passed && (evidence.commit ?? !evidence.base) && 'The work so far is kept.',
    ),
  );
  return { text, buttons: resultButtons(project, spec, evidence) };
}

/** It says "ready" only when nothing on the card speaks against the merge. */
function titleOf(evidence: Evidence): string {
  const { outcome, base } = evidence;
  if (outcome !== 'passed') return OUTCOMES[outcome].title;
  if (!base) return '✅ Done';
  return isReadyToMerge(evidence) ? OUTCOMES.passed.title : '🧐 Look before you merge';
}

function reviewLines(spec: Spec, review: Review | undefined): Part[] {
  if (review?.outcome !== 'reviewed') {
    const what = review?.outcome === 'failed' ? 'The review failed' : 'The review gave no verdict';
    return [
      `⚠️ ${what}. ${oneLine(review?.reason ?? '', 300)}`,
      ...spec.acceptance.map((criterion) => `▫️ ${oneLine(visible(criterion), 200)}`),
    ];
  }
  const verdicts = review.verdicts.map(({ criterion, verdict, note, file, line }) => {
    const place = file && rich` (${code(fileName(line ? `${file}:${line}` : file))})`;
    const remark = verdict !== 'met' && note && `\n    ${oneLine(visible(note), 300)}`;
    return rich`${VERDICT_ICONS[verdict]} ${oneLine(visible(criterion), 200)}: ${verdict}${place}${remark}`;
  });
  return [...verdicts, review.summary && quote(oneLine(visible(review.summary), 600))];
}

export function diffstat(files: FileChange[]): Part[] {
  const sum = (key: 'added' | 'removed') => files.reduce((total, file) => total + file[key], 0);
  return [
    bold(`${count(files.length, 'file')}, +${sum('added')} −${sum('removed')}`),
    ...files.slice(0, FILES_SHOWN).map((file) => rich`${code(fileName(file.path))} ${size(file)}`),
    files.length > FILES_SHOWN && `…and ${files.length - FILES_SHOWN} more`,
  ];
}

function size({ binary, added, removed, status, link }: FileChange): string {
  const amount = link ? 'symbolic link' : binary ? 'binary' : `+${added} −${removed}`;
  if (status !== 'modified') return `${amount}, ${status}`;
  return link || binary || added + removed > 0 ? amount : 'mode changed';
}

function remarks(changes: Changes): Part[] {
  const remark = (label: string, paths: string[]) =>
    paths.length > 0 && `⚠️ ${label}: ${fileNames(paths)}`;
  return [
    remark("Outside the spec's list", changes.outsideSpec),
    remark('Listed but unchanged', changes.unchanged),
    remark('Changes tests', changes.tests),
    remark(
      'Changes check scripts',
      changes.checkScripts.filter((path) => !changes.tests.includes(path)),
    ),
    remark("Changes Citadel's config", changes.citadelConfig),
  ];
}

/** Merging is tied to the commit shown, so a card from before a change cannot land it. */
export function resultButtons(project: Project, spec: Spec, evidence: Evidence): Button[][] {
  const { id } = spec;
  const { outcome, commit: seen, base, ending } = evidence;
  const diff = diffButton(project, evidence);
  if (ending?.how === 'merged' || ending?.how === 'merged-anyway') {
    return [[...diff, button(project, 'Undo', { kind: 'undo', id, seen: ending.commit })]];
  }
  if (outcome === 'running') return [[button(project, 'Stop', { kind: 'stop', target: id })]];
  if (ending || (outcome === 'passed' && !base)) return [];

  const { again } = OUTCOMES[outcome];
  const anyway = outcome === 'checks-failed' && seen;
  return [
    [
      again
        ? runButton(project, spec, again)
        : button(project, 'Merge', { kind: 'merge', id, seen }, 'success'),
      ...diff,
    ],
    [button(project, 'Request changes', { kind: 'changes', id }), discardButton(project, evidence)],
    anyway ? [button(project, 'Merge anyway', { kind: 'merge', id, seen, anyway: true })] : [],
  ];
}

/** What is left to do with work that cannot be merged. */
export const keptButtons = (project: Project, evidence: Evidence): Button[] => [
  ...diffButton(project, evidence),
  discardButton(project, evidence),
];

const diffButton = (project: Project, { specId: id, commit }: Evidence) =>
  commit ? [button(project, 'Diff', { kind: 'diff', id })] : [];

function discardButton(project: Project, evidence: Evidence): Button {
  const intent = { kind: 'discard', id: evidence.specId, seen: resultDigest(evidence) } as const;
  return button(project, 'Discard', intent, 'danger');
}

/** Tells one result of a spec from the next, also where there is no commit. */
export const resultDigest = ({ startedAt, commit }: Evidence): string => commit ?? startedAt;
