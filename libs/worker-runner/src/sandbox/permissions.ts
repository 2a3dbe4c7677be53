import type { Permission, PermissionRequest } from '../run';
import { ALLOW, refuse, type Verdict } from './verdict';

export type Ask = (request: PermissionRequest, signal: AbortSignal) => Promise<Permission>;

export interface Permissions {
  /** Puts a verdict of `asked` to the owner, and gives any other back. */
  settle: (verdict: Verdict, signal: AbortSignal) => Promise<Verdict>;
  /** Forgets what was allowed for the run. */
  forget: () => void;
}

export function permissionsFrom(ask: Ask): Permissions {
  let allowed = new Set<string>();
  return {
    async settle(verdict, signal) {
      if (verdict.is !== 'asked') return verdict;
      const key = `${verdict.request.kind} ${verdict.request.subject}`;
      // An answer that comes after its run has ended must not count for the next one.
      const ofThisRun = allowed;
      if (ofThisRun.has(key)) return ALLOW;
      const answer = await ask(verdict.request, signal).catch((error: unknown) => ({
        deny: `Nobody could be asked: ${String(error)}`,
      }));
      if (answer === 'run') ofThisRun.add(key);
      return answer === 'once' || answer === 'run' ? ALLOW : refuse(answer.deny);
    },
    forget() {
      allowed = new Set();
    },
  };
}
