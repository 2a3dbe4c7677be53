import type { Permission, PermissionRequest } from '../run';
import { ALLOW, refuse, type FinalRuling, type Ruling } from './ruling';

export type Ask = (request: PermissionRequest, signal: AbortSignal) => Promise<Permission>;

export const NOBODY_TO_ASK = 'Nobody is here to answer this request.';

/**
 * Gives an `onPermission` that does not ask again for what was answered with `run`, for as long as
 * it is used. With nobody to ask, it denies.
 */
export function rememberAnswers(onPermission: Ask | undefined): Ask {
  const allowed = new Set<string>();
  return async (request, signal) => {
    if (!onPermission) return { deny: NOBODY_TO_ASK };
    const key = `${request.kind} ${request.subject}`;
    const answer = allowed.has(key) ? 'run' : await onPermission(request, signal);
    if (answer === 'run') allowed.add(key);
    return answer;
  };
}

/** Puts a ruling of `asked` to the owner, and gives any other back. */
export async function settle(ruling: Ruling, ask: Ask, signal: AbortSignal): Promise<FinalRuling> {
  if (ruling.is !== 'asked') return ruling;
  const answer = await ask(ruling.request, signal).catch((error: unknown) => ({
    deny: `Nobody could be asked: ${String(error)}`,
  }));
  return answer === 'once' || answer === 'run' ? ALLOW : refuse(answer.deny);
}
