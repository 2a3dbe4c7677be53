import { agentName } from '@citadel/spec-store';
import type { OpenBot } from '../../bot';
import { faultText } from '../../cards/faults';
import type { Log } from '../../home/log';
import { Refusal } from '../../refusal';
import { markdown } from '../../text/markdown';
import { agentsInUse } from '../doctor/agents';

/** The built-in workers that the owner writes to, unless memory matters more than a first answer. */
export function startedAheadFrom(env: NodeJS.ProcessEnv): string[] {
  const given = env.CITADEL_START_AHEAD?.trim().toLowerCase() ?? '';
  if (given === 'off') return [];
  if (given === '' || given === 'on') return ['consultant', 'developer', 'ui-designer'];
  throw new Refusal(`CITADEL_START_AHEAD must be "on" or "off", not "${given}".`);
}

/** Starts workers ahead, and says what would keep them from working. */
export async function prepareWorkers(bot: OpenBot, log: Log): Promise<void> {
  const { runner, warmUp, projects } = bot;
  const sandbox = await runner.sandbox();
  if (!sandbox.works) {
    log.warn(
      `The sandbox does not work here, so you are asked before each shell command. ${sandbox.reason} ${sandbox.mend}`,
    );
  }
  warmUp();
  // The lexer's patterns are compiled at their first use, which the first answer need not wait for.
  markdown('Some **words**.\n\n- and `code`');
  for (const [agent] of agentsInUse(projects.flatMap(({ workers }) => workers))) {
    if (await runner.loggedIn(agent)) continue;
    const isInstalled = runner.agents().some(({ id, installed }) => id === agent && installed);
    const name = agentName({ agent });
    log.warn(
      isInstalled
        ? faultText({ code: 'not-logged-in', message: `${name} is not logged in.`, agent })
        : `${name} is not installed. Run \`citadel doctor\`.`,
    );
  }
}
