import type { OpenBot } from '../../bot';
import type { Log } from '../../home/log';
import { Refusal } from '../../refusal';
import { markdown } from '../../text/markdown';

/** The built-in workers that the owner writes to, unless memory matters more than a first answer. */
export function startedAheadFrom(env: NodeJS.ProcessEnv): string[] {
  const given = env.CITADEL_START_AHEAD?.trim().toLowerCase() ?? '';
  if (given === 'off') return [];
  if (given === '' || given === 'on') return ['consultant', 'developer', 'ui-designer'];
  throw new Refusal(`CITADEL_START_AHEAD must be "on" or "off", not "${given}".`);
}

/** Starts workers ahead, and says what would keep them from working. */
export async function prepareWorkers({ runner, warmUp }: OpenBot, log: Log): Promise<void> {
  const sandbox = await runner.sandbox();
  if (!sandbox.works) {
    log.warn(
      `The sandbox does not work here, so you are asked before each shell command. ${sandbox.reason} ${sandbox.mend}`,
    );
  }
  warmUp();
  // The lexer's patterns are compiled at their first use, which the first answer need not wait for.
  markdown('Some **words**.\n\n- and `code`');
  if (!(await runner.loggedIn())) {
    log.warn('Claude Code is not logged in. Run `citadel login`, or set ANTHROPIC_API_KEY.');
  }
}
