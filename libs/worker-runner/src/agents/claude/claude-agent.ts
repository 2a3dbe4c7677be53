import { randomUUID } from 'node:crypto';
import { messageOf } from '@citadel/plain-text';
import { RunnerError } from '../../runner-error';
import type { Env } from '../../settings';
import type { Agent, BuiltInHost } from '../agent';
import { causeOf } from '../failures';
import { ClaudeProcess } from './claude-process';
import { confine } from './confine';
import { claudeVersion, loadSdk, loggedIn } from './installation';
import { claudeLoginSaved, loginFiles, loginFor } from './login';
import { optionsFor } from './options';
import { NAME } from './outcome';
import { statsOf } from './outdated';

/** Claude Code would take any other id for a title to search, or for a path. */
const THREAD_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;

const lost = (id: string) => new RunnerError('thread-lost', `There is no thread ${id}.`);
const cannotStart = (detail: string, cause?: unknown) =>
  new RunnerError('cannot-start', causeOf(NAME, 'cannot-start', detail), { cause });

/** Claude Code as an `Agent`. */
export function claudeAgent(env: Env): Agent<BuiltInHost> {
  const hasLogin = () => loggedIn({ ...env, ...loginFor(env).variables });
  return {
    name: NAME,
    permitsEachCall: true,
    loggedIn: hasLogin,
    async examine() {
      const [text, ok] = await Promise.all([claudeVersion(env), hasLogin()]);
      const login = { ok, text: ok ? 'Has a login or a key.' : 'Not logged in.' };
      return { program: { ok: true, text }, login };
    },
    loginFiles: () => loginFiles(env),
    beforeEnd: () => claudeLoginSaved(env),

    async start(settings, host) {
      const { cwd } = settings;
      const { resume } = host;
      if (resume && !THREAD_ID.test(resume)) throw lost(resume);
      if (!statsOf(cwd)?.isDirectory()) throw cannotStart(`there is no folder ${cwd}`);
      const confined = await confine(settings, host);
      const sdk = await loadSdk();
      host.signal.throwIfAborted();

      const threadId = resume ?? randomUUID();
      try {
        const started = new ClaudeProcess({ sdk, threadId, cwd, host, confined }, (wiring) => ({
          ...optionsFor(sdk, settings, { ...confined, instructions: host.instructions }, wiring),
          ...(resume ? { resume } : { sessionId: threadId }),
        }));
        await started.ready(Boolean(resume));
        return started;
      } catch (error) {
        const reason = messageOf(error);
        if (resume && reason.includes('No conversation found')) throw lost(resume);
        throw cannotStart(host.stderr() || reason, error);
      }
    },
  };
}
