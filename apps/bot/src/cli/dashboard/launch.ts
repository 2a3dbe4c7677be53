import { writeFileSync } from 'node:fs';
import { messageOf } from '@citadel/plain-text';
import type { Home } from '../../home/home';
import type { ConsoleLog } from '../../home/log';
import { runDashboard } from './process';
import { dashboardSettings, pidFile } from './settings';

export interface DashboardOptions {
  home: Home;
  token: string;
  /** The bot's environment as it was given. Only the dashboard's own variables are read. */
  env: NodeJS.ProcessEnv;
  log: ConsoleLog;
}

/** Where a tunnel serves the dashboard, if one does. `launchDashboard` warns of a bad setting. */
export function tunnelAddress({ home, token, env }: DashboardOptions): string | undefined {
  try {
    return dashboardSettings(home, token, env)?.tunnel;
  } catch {
    return undefined;
  }
}

/** Runs the dashboard beside the bot, where any failure is a warning. Gives the function that ends it. */
export function launchDashboard({ home, token, env, log }: DashboardOptions): () => void {
  const stop = new AbortController();
  // The log's own methods would hide the token in the link.
  const print = (line: string) => log.aside(() => console.log(line));
  const run = async () => {
    // Also with no dashboard of its own, since `citadel dashboard` may be watching.
    writeFileSync(pidFile(home), `${process.pid}\n`, { mode: 0o600 });
    const settings = dashboardSettings(home, token, env);
    if (settings) await runDashboard(settings, print, stop.signal);
  };
  run().catch((error: unknown) => log.warn(`${messageOf(error)} The bot goes on without it.`));
  return () => stop.abort();
}
