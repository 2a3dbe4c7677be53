import { randomUUID } from 'node:crypto';
import { addAbortListener } from 'node:events';
import { statSync } from 'node:fs';
import { messageOf } from '@citadel/plain-text';
import type { Agent } from '../../agent';
import type { SandboxStatus } from '../../sandbox';
import type { Marks } from '../../sandbox/processes/marks';
import { RunnerError } from '../../runner-error';
import type { Env } from '../../settings';
import { Child } from './child';
import { ClaudeProcess } from './claude-process';
import { confine } from './confine';
import { loadSdk, loggedIn } from './installation';
import { optionsFor } from './options';
import { causeOf } from './outcome';

const START_LIMIT_MS = 120_000;
/** Claude Code would take any other id for a title to search, or for a path. */
const THREAD_ID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
const NOT_PROBED: SandboxStatus = { works: false, reason: 'The worker is read-only.', mend: '' };
const NO_RUN = { deny: 'No run has begun.' };

interface Context {
  env: Env;
  marks: Marks;
  silenceMs: number;
  sandbox: () => Promise<SandboxStatus>;
}

const lost = (id: string) => new RunnerError('thread-lost', `There is no thread ${id}.`);
const cannotStart = (detail: string, cause?: unknown) =>
  new RunnerError('cannot-start', causeOf('cannot-start', detail), { cause });

/** Claude Code as an `Agent`. */
export function claudeAgent({ env, marks, silenceMs, sandbox }: Context): Agent {
  return {
    loggedIn: () => loggedIn(env),

    async start(settings, { resume, signal }) {
      const { cwd } = settings;
      if (resume && !THREAD_ID.test(resume)) throw lost(resume);
      if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory()) {
        throw cannotStart(`there is no folder ${cwd}`);
      }
      const confined = await confine(settings, {
        env,
        recordsDir: marks.dir,
        sandbox: settings.access === 'write' ? await sandbox() : NOT_PROBED,
        ask: async (request, withdrawn) => started?.caller.permit(request, withdrawn) ?? NO_RUN,
        prepareWrite: async () => started?.caller.prepareWrite(),
      });
      const sdk = await loadSdk();
      signal.throwIfAborted();

      const threadId = resume ?? randomUUID();
      const child = new Child(marks.create());
      const giveUp = addAbortListener(signal, () => void child.end(0));
      const limit = setTimeout(() => void child.end(0), START_LIMIT_MS);
      let started: ClaudeProcess | undefined;
      try {
        const parts = { sdk, threadId, cwd, silenceMs, child, confined };
        started = new ClaudeProcess(parts, (wiring) => ({
          ...optionsFor(sdk, settings, confined.options, wiring),
          ...(resume ? { resume } : { sessionId: threadId }),
        }));
        await started.ready(Boolean(resume));
        return started;
      } catch (error) {
        await child.end(0);
        const reason = messageOf(error);
        if (resume && reason.includes('No conversation found')) throw lost(resume);
        throw cannotStart(child.stderr || reason, error);
      } finally {
        giveUp[Symbol.dispose]();
        clearTimeout(limit);
      }
    },
  };
}
