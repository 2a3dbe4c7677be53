import type { OpenBot } from '../../bot';
import type { Log } from '../../home/log';

/** Starts workers ahead, and says what would keep them from working. */
export async function prepareWorkers({ runner, warmUp }: OpenBot, log: Log): Promise<void> {
  const sandbox = await runner.sandbox();
  if (!sandbox.works) {
    log.warn(
      `The sandbox does not work here, so you are asked before each shell command. ${sandbox.reason} ${sandbox.mend}`,
    );
  }
  warmUp();
  if (!(await runner.loggedIn())) {
    log.warn('Claude Code is not logged in. Run `citadel login`, or set ANTHROPIC_API_KEY.');
  }
}
