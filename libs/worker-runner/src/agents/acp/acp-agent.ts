import { stat } from 'node:fs/promises';
import { messageOf } from '@citadel/plain-text';
import { RunnerError } from '../../runner-error';
import type { Agent, BuiltInHost } from '../agent';
import { causeOf } from '../failures';
import { AcpProcess } from './acp-process';
import { examine, judgeLogin } from './examine';
import type { AcpRecipe } from './recipe';
import { removeOldThreads } from './thread-folder';

/**
 * A program that speaks the Agent Client Protocol, as an `Agent`. The program only holds the
 * conversation: it runs in a sandbox of its own, with no key, no network and no sight of the
 * worker's folder. The runner serves it the model and every tool.
 */
export function acp(recipe: AcpRecipe): Agent {
  const { name, api } = recipe;
  const cannotStart = (detail: string, cause?: unknown) =>
    new RunnerError('cannot-start', causeOf(name, 'cannot-start', detail), { cause });

  const agent: Agent<BuiltInHost> = {
    name,
    permitsEachCall: true,
    loggedIn: () => Promise.resolve(Boolean(api.key)),
    examine: (host) => examine(recipe, host),

    async start(settings, host) {
      const folder = await stat(settings.cwd).catch(() => undefined);
      if (!folder?.isDirectory()) throw cannotStart(`there is no folder ${settings.cwd}`);
      const login = judgeLogin(recipe);
      if (!login.ok || !api.key) throw new RunnerError('cannot-start', login.text);
      if (!/^https?:$/.test(URL.parse(api.url)?.protocol ?? '')) {
        throw cannotStart("its API's address does not begin with http:// or https://");
      }
      host.closeHome();
      const process = new AcpProcess(recipe, host);
      try {
        await process.start(settings, api.key);
        removeOldThreads(host.home()).catch(() => undefined);
        return process;
      } catch (error) {
        await process.close();
        if (error instanceof RunnerError) throw error;
        throw cannotStart(host.stderr() || messageOf(error), error);
      }
    },
  };
  return agent;
}
