import type { PermissionRequest } from '../run';

/** What becomes of one thing that a worker tries. No answer can overturn a refusal. */
export type Verdict =
  | { is: 'allowed' }
  | { is: 'refused'; reason: string }
  | { is: 'asked'; request: PermissionRequest };

export const ALLOW: Verdict = { is: 'allowed' };
export const refuse = (reason: string): Verdict => ({ is: 'refused', reason });
export const ask = (request: PermissionRequest): Verdict => ({ is: 'asked', request });
