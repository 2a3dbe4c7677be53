import { oneLine, readable, visible } from '@citadel/plain-text';
import {
  describeProof,
  gapsIn,
  passesSurely,
  reviewTally,
  warningsAbout,
  type Changes,
  type ChangeWarning,
  type CriterionVerdict,
  type Evidence,
  type Finding,
  type Proof,
  type Review,
} from '@citadel/spec-store';
import { bold, lines, rich, type Part } from '../text/rich';
import { checkLines } from './checks';
import { diffstat } from './diffstat';
import { fileName, fileNames } from './file-names';
import { withCode } from './with-code';

/** What a result card says on one subject. */
export interface Rows {
  /** What speaks against the merge. */
  trouble?: Part[];
  /** What is fine, in short. */
  summary?: Part[];
  /** Worth a glance, if there is room. */
  remarks?: Part[];
  /** Always folded. */
  details?: Part[];
}

const AMENDMENTS_SHOWN = 2;
const TONE_ICONS = { good: '✅', bad: '❌', note: '▫️' };
const VERDICT_ICONS = { met: '✅', unmet: '❌', unclear: '❔', withdrawn: '➖' };

/** The latest of the owner's change requests are in view, and the others folded. */
export function amendmentRows({ amendments = [] }: Evidence): Rows {
  const row = (longest: number) => (text: string) =>
    `✏️ You asked: ${oneLine(visible(text), longest)}`;
  return {
    summary: amendments.slice(-AMENDMENTS_SHOWN).map(row(100)),
    details: amendments.slice(0, -AMENDMENTS_SHOWN).map(row(200)),
  };
}

export function checkRows({ checks, combination, plan }: Evidence): Rows {
  const fine = checks.filter(passesSurely);
  const others = checks.filter((check) => !passesSurely(check));
  const clashes = combination?.checks.filter(({ blocks }) => blocks) ?? [];
  const isFolded = fine.length > 1;
  return {
    trouble: [
      ...clashes.map((check) =>
        lines(bold('With the branch as it has moved'), checkLines([check])),
      ),
      ...others
        .toSorted((a, b) => Number(b.blocks) - Number(a.blocks))
        .map((check) => checkLines([check])),
      ...gapsIn(plan).map((gap) => `⚠️ ${fileName(gap)}`),
    ],
    summary: [isFolded ? `✅ ${fine.length} checks pass` : checkLines(fine)],
    details: [isFolded && checkLines(fine)],
  };
}

/** `said` is the card's reason, which is not repeated. */
export function proofRows(proof: Proof, said: string | undefined): Rows {
  const { reason, lines: short } = describeProof(proof, 2);
  const row = ({ tone, text }: (typeof short)[number]) =>
    rich`${TONE_ICONS[tone]} ${withCode(text)}`;
  const longer = describeProof(proof, 8).lines.filter(({ text }, at) => text !== short[at]?.text);
  return {
    trouble: [
      reason && reason !== said && rich`⚠️ ${withCode(reason)}`,
      ...short.filter(({ tone }) => tone === 'bad').map(row),
    ],
    summary: short.filter(({ tone }) => tone !== 'bad').map(row),
    details: longer.map(row),
  };
}

export function reviewRows(review: Review | undefined, said: string | undefined): Rows {
  if (review?.outcome !== 'reviewed') {
    const what =
      review?.outcome === 'failed' ? 'The review failed.' : 'The review gave no verdict.';
    const why = review?.outcome === 'failed' ? readable(review.reason) : '';
    const text = oneLine(what === said ? why : `${what} ${why}`, 300);
    return { trouble: [text && `⚠️ ${text}`] };
  }
  const { verdicts, findings = [], summary } = review;
  const having = (wanted: string) => verdicts.filter(({ verdict }) => verdict === wanted);
  const found = (wanted: string) => findings.filter(({ severity }) => severity === wanted);
  const tally = reviewTally(review);
  return {
    trouble: [
      ...found('blocker').map(findingRow),
      ...[...having('unmet'), ...having('unclear')].map(verdictRow),
    ],
    summary: [
      `${tally.holds ? '✅' : '▫️'} Review: ${tally.text}`,
      ...having('withdrawn').map(verdictRow),
    ],
    remarks: found('note').map(findingRow),
    details: [
      summary && `The reviewer says: ${oneLine(readable(summary), 400)}`,
      ...having('met').map(verdictRow),
    ],
  };
}

function verdictRow(given: CriterionVerdict): string {
  const { criterion, verdict, note } = given;
  const remark = verdict !== 'met' && note ? `. ${oneLine(readable(note), 300)}` : '';
  return `${VERDICT_ICONS[verdict]} ${oneLine(visible(criterion), 80)}: ${verdict}${placeOf(given)}${remark}`;
}

function findingRow(finding: Finding): string {
  const icon = finding.severity === 'blocker' ? '🛑' : '📝';
  return `${icon} ${oneLine(readable(finding.text), 400)}${placeOf(finding)}`;
}

const placeOf = ({ file, line }: { file?: string; line?: number }) =>
  file ? ` (${oneLine(fileName(file), 100)}${line ? `:${line}` : ''})` : '';

export function changeRows(changes: Changes): Rows {
  const [total, ...each] = changes.files.length > 0 ? diffstat(changes.files) : [];
  const rows = (wanted: ChangeWarning['weight']) =>
    warningsAbout(changes)
      .filter(({ weight }) => weight === wanted)
      .map(({ text, paths, mend }) => `⚠️ ${text}: ${fileNames(paths)}${mend ? `. ${mend}` : ''}`);
  return { trouble: rows('trouble'), summary: [total], remarks: rows('remark'), details: each };
}
