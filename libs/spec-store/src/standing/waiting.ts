import type { Standing } from './standing';

/** Whether it is the owner's turn: there is a draft to approve, a spec to run, or kept work to decide on. */
export const waitsForOwner = ({ next }: Standing): boolean =>
  next.some((step) => step === 'approve' || step === 'run' || step === 'discard');
