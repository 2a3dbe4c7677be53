import { oneLine } from '@citadel/plain-text';
import type { RunFailure } from '../../run';
import { causeOf } from '../failures';
import type { AcpRecipe, ApiRefusal } from './recipe';

const MAX_DETAIL = 300;
const RETRIES = 3;
const FIRST_DELAY_MS = 1000;
/** A limit that lasts longer is the caller's to wait out. */
const LONGEST_DELAY_MS = 60_000;

function byStatus({ status, retryAt }: ApiRefusal): Omit<RunFailure, 'message'> {
  if (status === 401 || status === 403) return { code: 'bad-key' };
  if (status === 402) return { code: 'no-credit' };
  if (status === 429) return { code: 'rate-limited', temporary: true, resetsAt: retryAt };
  if (status === 503 || status === 529) return { code: 'overloaded', temporary: true };
  return status >= 500 ? { code: 'api-error', temporary: true } : { code: 'api-error' };
}

export function failureFrom(refusal: ApiRefusal, { name, api }: AcpRecipe): RunFailure {
  const { detail = `${refusal.status} ${refusal.body}`, ...known } = api.explain?.(refusal) ?? {};
  const failure = { ...byStatus(refusal), ...known };
  return { message: causeOf(name, failure.code, oneLine(detail, MAX_DETAIL)), ...failure };
}

/** How long to wait before a call is sent again, if that is worth it after so many `retries`. */
export function retryDelay({ temporary, resetsAt }: RunFailure, retries: number, now: number) {
  const delayMs = resetsAt ? Math.max(resetsAt - now, 0) : FIRST_DELAY_MS * 2 ** retries;
  return temporary && retries < RETRIES && delayMs <= LONGEST_DELAY_MS ? delayMs : undefined;
}
