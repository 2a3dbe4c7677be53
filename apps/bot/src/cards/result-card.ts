import { oneLine, visible } from '@citadel/plain-text';
import {
  gapsIn,
  stageOfResult,
  STAGES,
  standingOf,
  type Changes,
  type Evidence,
  type FileChange,
  type Review,
  type Spec,
  type SpecFacts,
} from '@citadel/spec-store';
import type { RunFailure } from '@citadel/worker-runner';
import type { Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { bold, code, lines, paragraphs, quote, rich, type Part } from '../text/rich';
import { checkLines } from './checks';
import { faultText } from './faults';
import { fileName, fileNames } from './file-names';
import { heading } from './heading';
import { previewLines } from './pictures';
import { specTitle } from './spec-card';
import { count, dollars, duration } from '../text/units';
import { STAGE_ICONS } from './stage-icons';
import { jobButtons } from './step-buttons';

const VERDICT_ICONS = { met: '✅', unmet: '❌', unclear: '❔' };
const FILES_SHOWN = 8;

export type ResultFacts = SpecFacts & { evidence: Evidence };

/** What the owner needs to judge a job: the proof first, the developer's own word last. */
export function resultCard(project: Project, facts: ResultFacts, failure?: RunFailure): Message {
  const { spec, evidence } = facts;
  const { outcome, checks, changes, review, summary, reason } = evidence;
  const passed = outcome === 'passed';
  const saidElsewhere = reason === summary || outcome === 'checks-failed' || outcome === 'stopped';
  const why = failure ? faultText(failure) : !saidElsewhere && reason;
  const clashes = evidence.combination?.checks.filter(({ blocks }) => blocks) ?? [];
  const branch = evidence.base && rich` · for ${code(visible(evidence.base.branch))}`;
  const text = paragraphs(
    lines(
      heading(project, titleOf(facts), code(spec.id)),
      bold(specTitle(spec, 200)),
      why && oneLine(visible(why), 1200),
      !!changes?.secrets?.length && `🔑 It holds a secret, in ${fileNames(changes.secrets)}.`,
    ),
    checks.length > 0
      ? lines(bold('Checks'), checkLines(checks))
      : passed && '⚠️ Nothing was checked: neither the project nor the spec has checks.',
    lines(...gapsIn(evidence.plan).map((gap) => `⚠️ ${fileName(gap)}`)),
    clashes.length > 0 && lines(bold('With the branch as it has moved'), checkLines(clashes)),
    passed && evidence.base && lines(bold('Review'), ...reviewLines(spec, review)),
    previewLines(evidence),
    changes && changes.files.length > 0 && lines(...diffstat(changes.files), ...remarks(changes)),
    !!changes?.leftOut?.length &&
      `⚠️ Written but ignored, so lost on Merge: ${fileNames(changes.leftOut)}. To keep a file, list it in the spec.`,
    summary && rich`${bold('The developer says')}\n${quote(oneLine(visible(summary), 600))}`,
    lines(
      rich`${duration(evidence.durationMs)} · ${dollars(evidence.costUsd)}${branch}`,
      !passed && (evidence.commit ?? !evidence.base) && 'The work so far is kept.',
    ),
  );
  return { text, buttons: jobButtons(project, facts) };
}

/** A job can end after its spec has moved on, and its card is still about the work. */
function titleOf(facts: ResultFacts): string {
  const { stage, outdatedWork } = standingOf(facts);
  const shown = outdatedWork ? stageOfResult(facts.evidence) : stage;
  return `${STAGE_ICONS[shown]} ${STAGES[shown].title}`;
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
