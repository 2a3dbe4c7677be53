import type { Proof, ProofVerdict } from '@citadel/spec-store';

export type Findings = Omit<Proof, 'verdict' | 'durationMs'>;

/** What the findings come to. Missing proof goes before silenced tests, since it can be mended. */
export function verdictOn(findings: Findings): ProofVerdict {
  const { kind, cannotFail, obstacle, failsWithout, faults, silenced } = findings;
  if (cannotFail) return 'cannot-fail';
  if (obstacle) return 'could-not-tell';
  const planted = faults ? faults.noticed + faults.missed.length : 0;
  if (kind === 'new-tests') {
    const how = failsWithout?.first[0]?.how;
    if (!how || (how === 'in-source' && planted === 0)) return 'nothing-fails-without';
    if (how === 'does-not-load' && planted === 0) return 'only-fails-to-load';
  }
  if (faults && planted > 0 && faults.noticed <= faults.missed.length) return 'faults-missed';
  if (silenced?.count) return 'silenced';
  return kind === 'review' ? 'untested' : 'proven';
}
