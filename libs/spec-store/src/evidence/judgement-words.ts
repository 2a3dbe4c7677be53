import type { CheckCause, CheckEvidence, Review } from './evidence';

/** Where the change has broken a check, a missing tool or a hang is the change's own doing. */
export function causeOf({ after: { cause }, verdict }: CheckEvidence): CheckCause | undefined {
  const isChanges = verdict === 'broken' || verdict === 'worse';
  return isChanges && cause?.kind !== 'port' && cause?.kind !== 'sandbox' ? undefined : cause;
}

/** Such as "2 of 3 criteria met, 1 blocker". It `holds` if all are met, with no blocker. */
export function reviewTally({ verdicts, findings = [] }: Review & { outcome: 'reviewed' }): {
  text: string;
  holds: boolean;
} {
  const met = verdicts.filter(({ verdict }) => verdict === 'met').length;
  const due = verdicts.filter(({ verdict }) => verdict !== 'withdrawn').length;
  const blockers = findings.filter(({ severity }) => severity === 'blocker').length;
  const blocking = blockers > 0 ? `, ${blockers} blocker${blockers === 1 ? '' : 's'}` : '';
  return {
    text: `${met} of ${due} ${due === 1 ? 'criterion' : 'criteria'} met${blocking}`,
    holds: met === due && blockers === 0,
  };
}
