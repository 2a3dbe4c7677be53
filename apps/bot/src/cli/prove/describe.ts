import { styleText } from 'node:util';
import { excerpt, type ProveResult } from '@citadel/job';
import { readable, visible } from '@citadel/plain-text';
import {
  CHECK_VERDICTS,
  type CheckEvidence,
  describeProof,
  type ProofLine,
} from '@citadel/spec-store';

const SIGNS: Record<ProofLine['tone'], string> = {
  good: styleText('green', '✓'),
  note: styleText('yellow', '!'),
  bad: styleText('red', '✗'),
};

/** A terminal has room for every missed fault. */
const MOST_NAMED = 8;

/** What was compared, a line for each check and finding, and last the verdict. */
export function describeResult({
  base,
  head,
  uncommitted,
  checks,
  proof,
  reason,
}: ProveResult): string {
  const findings = [
    ...checks.map(checkLine),
    ...(proof ? describeProof(proof, MOST_NAMED).lines : []),
  ];
  const subject = uncommitted ? `${head.name} with its uncommitted work` : head.name;
  const verdict = proof?.verdict === 'untested' ? 'Untested, as asked.' : 'Proven.';
  return [
    visible(`${subject}, against ${base.name} (${base.commit.slice(0, 7)})`),
    ...findings.map(({ tone, text }) => `${SIGNS[tone]} ${readable(text)}`),
    '',
    styleText('bold', readable(reason ? `Not proven. ${reason}` : verdict)),
  ].join('\n');
}

function checkLine({ command, verdict, after, blocks }: CheckEvidence): ProofLine {
  const text = `${command}: ${CHECK_VERDICTS[verdict]}`;
  if (!blocks) return { tone: 'good', text };
  return {
    tone: 'bad',
    text: `${text}\n${excerpt(after.output, 1500).replace(/^/gm, '    ')}`.trimEnd(),
  };
}
