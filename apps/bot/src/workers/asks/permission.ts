import { oneLine, readable, visible } from '@citadel/plain-text';
import type { Permission, PermissionRequest } from '@citadel/worker-runner';
import { bold, italic, lines, pre, rich, type Rich } from '../../text/rich';
import { duration } from '../../text/units';
import type { AskOwner } from './asks';

export const WISHES: Record<PermissionRequest['kind'], string> = {
  command: 'Run this command outside the sandbox?',
  write: 'Write outside its folder?',
  read: 'Read outside its folder?',
  host: 'Reach a host that is not in allowedHosts?',
  tool: 'Use this tool?',
};

const ONCE = { label: 'Allow once', value: 'once', style: 'success' } as const;
const FOR_THE_RUN = { label: 'Allow for this run', value: 'run' };
const DENY = { label: 'Deny', value: 'deny', style: 'danger' } as const;

/** More than a phone shows at a glance. */
const LONG = { lines: 15, characters: 800 };
const LONGEST_REASON = 200;

/** What is asked for, exactly. Padding could push its start out of sight, so its size is named. */
function describe({ kind, subject, detail, reason }: PermissionRequest): Rich {
  const whole = [subject, detail].filter(Boolean).join('\n');
  const isLong = whole.split('\n').length > LONG.lines || whole.length > LONG.characters;
  return lines(
    `🔐 ${WISHES[kind]}`,
    pre(visible(subject)),
    // For a host, the detail is the worker's own command or address.
    detail && (kind === 'host' ? pre(visible(detail)) : visible(detail)),
    // On one short line, so that it can neither pass for Citadel's words nor push the subject away.
    reason && rich`The worker says: ${italic(oneLine(readable(reason), LONGEST_REASON))}`,
    isLong && bold(`This is ${whole.length} characters long. Read it from its start, at the 🔐.`),
  );
}

/** Asks for what the confinement does not cover. No answer in time is a no. */
export async function askPermission(
  ask: AskOwner,
  request: PermissionRequest,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<Permission> {
  const late = `No answer in ${duration(timeoutMs)}, so it was denied.`;
  const answer = await ask({
    text: describe(request),
    choices: request.lastsTheRun ? [[FOR_THE_RUN, DENY]] : [[ONCE, DENY], [FOR_THE_RUN]],
    timeoutMs,
    signal,
    closing(answer) {
      if (answer.kind === 'timed-out') return `⌛ ${late}`;
      if (answer.kind !== 'chosen') return 'The run ended first.';
      if (answer.value === 'deny') return '🚫 Denied.';
      return answer.value === 'run' ? '✅ Allowed for this run.' : '✅ Allowed once.';
    },
  });
  if (answer.kind === 'chosen' && (answer.value === 'once' || answer.value === 'run')) {
    return answer.value;
  }
  return { deny: answer.kind === 'timed-out' ? late : 'The owner denied this.' };
}
