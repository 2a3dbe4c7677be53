import { posix } from 'node:path';
import { readable, some } from '@citadel/plain-text';
import {
  causeOf,
  changeTotal,
  CHECK_VERDICTS,
  describeMissedFault,
  describeProof,
  gapsIn,
  passesSurely,
  previewNotes,
  reviewTally,
  warningsAbout,
  type Changes,
  type CheckEvidence,
  type Evidence,
  type Proof,
  type Review,
} from '@citadel/spec-store';
import type { Reasons, Remark } from '../../sheet-api';

const MOST_NAMED = 20;

/** What speaks for and against a result. As on its card, only one that passed has a review and a proof. */
export function reasonsFor(evidence: Evidence): Reasons[] {
  const { outcome, base, review, proof, changes, setback, amendments = [] } = evidence;
  const passed = outcome === 'passed';
  const subjects: Record<string, Remark[]> = {
    'You asked': amendments.map((text) => ({ tone: 'note', text })),
    Checks: checkRemarks(evidence),
    Review: passed && base ? reviewRemarks(review) : [],
    Proof: passed && proof ? proofRemarks(proof) : [],
    Changes: changes ? changeRemarks(changes) : [],
    Pages: previewNotes(evidence).map(({ kind, text }) => ({
      tone: kind === 'same' ? 'note' : 'warn',
      text,
    })),
    'Sent back': setback ? [{ tone: 'warn', text: `With no better result: ${setback}` }] : [],
  };
  return Object.entries(subjects)
    .map(([subject, remarks]) => ({ subject, remarks }))
    .filter(({ remarks }) => remarks.length > 0);
}

function checkRemarks({ checks, combination, plan }: Evidence): Remark[] {
  const remark = (check: CheckEvidence): Remark => ({
    tone: passesSurely(check) ? 'good' : check.blocks ? 'bad' : 'warn',
    text: [
      `\`${check.command}\`: ${CHECK_VERDICTS[check.verdict]}`,
      check.note,
      causeOf(check)?.text,
    ]
      .filter(Boolean)
      .join('\n'),
  });
  const clashes = combination?.checks.filter(({ blocks }) => blocks) ?? [];
  return [
    ...clashes.map((check) => ({ ...remark(check), label: 'With the branch as it has moved' })),
    ...checks.toSorted((a, b) => Number(b.blocks) - Number(a.blocks)).map(remark),
    ...gapsIn(plan).map((text) => ({ tone: 'warn', text }) as const),
  ];
}

function reviewRemarks(review: Review | undefined): Remark[] {
  if (review?.outcome !== 'reviewed') {
    return [{ tone: 'warn', label: 'Not reviewed', text: review?.reason ?? 'It gave no verdict.' }];
  }
  const { text, holds } = reviewTally(review);
  const findings = (review.findings ?? []).map(({ severity, text, ...place }): Remark =>
    severity === 'blocker'
      ? { tone: 'bad', label: 'Blocker', text: readable(text), ...placeOf(place) }
      : { tone: 'note', label: 'Note', text: readable(text), ...placeOf(place) },
  );
  const doubts = review.verdicts.flatMap(({ verdict, criterion, note, ...place }, at): Remark[] => {
    if (verdict !== 'unmet' && verdict !== 'unclear') return [];
    const label = `Criterion ${at + 1} ${verdict}`;
    const tone = verdict === 'unmet' ? 'bad' : 'warn';
    return [{ tone, label, text: readable(note) || criterion, ...placeOf(place) }];
  });
  const having = (tone: Remark['tone']) => findings.filter((finding) => finding.tone === tone);
  return [{ tone: holds ? 'good' : 'note', text }, ...having('bad'), ...doubts, ...having('note')];
}

/** A reviewer may well write `./src/price.js`. */
const placeOf = ({ file, line }: Pick<Remark, 'file' | 'line'>) =>
  file ? { file: posix.normalize(file), line } : {};

function proofRemarks(proof: Proof): Remark[] {
  const { reason, lines } = describeProof(proof, MOST_NAMED, { namesFaults: false });
  const missed = (proof.faults?.missed ?? []).map((fault): Remark => ({
    tone: 'warn',
    label: 'Missed fault',
    text: describeMissedFault(fault),
    ...placeOf(fault),
  }));
  return [...(reason ? [{ tone: 'bad', text: reason } as const] : []), ...lines, ...missed];
}

function changeRemarks(changes: Changes): Remark[] {
  const { files, secrets = [] } = changes;
  const names = (paths: string[]) =>
    some(
      paths.map((path) => `\`${path}\``),
      MOST_NAMED,
    );
  const remarks: Remark[] = warningsAbout(changes).map(({ text, paths, mend, weight }) => ({
    tone: weight === 'trouble' ? 'warn' : 'note',
    text: `${text}: ${names(paths)}${mend ? `. ${mend}` : ''}`,
  }));
  if (secrets.length > 0)
    remarks.unshift({ tone: 'bad', text: `Holds a secret: ${names(secrets)}` });
  if (files.length > 0) remarks.unshift({ tone: 'note', text: changeTotal(files) });
  return remarks;
}
