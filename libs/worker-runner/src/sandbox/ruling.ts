import type { PermissionRequest } from '../run';

export type FinalRuling = { is: 'allowed' } | { is: 'refused'; reason: string };

/** What becomes of one thing that a worker tries. No answer can overturn a refusal. */
export type Ruling = FinalRuling | { is: 'asked'; request: PermissionRequest };

export const ALLOW: FinalRuling = { is: 'allowed' };
export const refuse = (reason: string): FinalRuling => ({ is: 'refused', reason });
export const ask = (request: PermissionRequest): Ruling => ({ is: 'asked', request });
