import type { RunFailure } from '@citadel/worker-runner';

const NEXT_STEP: Record<RunFailure['code'], string> = {
  'not-logged-in':
    'Run `citadel login` on the server, or set ANTHROPIC_API_KEY and restart Citadel.',
  'bad-key': 'Correct ANTHROPIC_API_KEY and restart Citadel, or run `citadel login`.',
  'no-credit': 'Add credit to it, and try again.',
  'rate-limited': 'Try again when the limit has reset.',
  overloaded: 'Try again in a few minutes.',
  'context-too-long': 'Start a new thread, or send less at once.',
  'api-error': 'Try again. If it keeps failing, run `citadel doctor`.',
  'process-died': 'The thread is kept. Try again.',
  'process-silent': 'The thread is kept. Try again.',
  'not-compacted': 'The thread is as it was. To start a fresh one: /new',
  'cannot-start': 'Run `citadel doctor` on the server.',
};

/** How each agent but Claude Code gets a login. */
const LOGINS = new Map([
  ['codex', 'Set OPENAI_API_KEY and restart Citadel, or run `codex login` on the server.'],
  ['gemini', 'Set GEMINI_API_KEY to a valid key, and restart Citadel.'],
]);

/** What went wrong with an agent, and what the owner can do about it. */
export function faultText({ code, message, agent = '' }: RunFailure): string {
  const login = code === 'not-logged-in' || code === 'bad-key' ? LOGINS.get(agent) : undefined;
  return `${message} ${login ?? NEXT_STEP[code]}`;
}
