import { join } from 'node:path';
import { dashboardPortFile, type Home } from '../../home/home';
import { Refusal } from '../../refusal';

const DEFAULT_PORT = 7426;

/** All that the dashboard's process is told. */
export interface DashboardSettings {
  home: string;
  pidFile: string;
  portFile: string;
  token: string;
  port: number;
  tunnelHost?: string;
  /** The tunnel's address, for the link. */
  tunnel?: string;
}

/** Holds the process id of the bot's latest start, by which a dashboard sees that it has ended. */
export const pidFile = (home: Home): string => join(home.private, 'bot.pid');

/** Gives `undefined` if the dashboard is switched off. */
export function dashboardSettings(
  home: Home,
  token: string,
  env: NodeJS.ProcessEnv,
): DashboardSettings | undefined {
  const port = env.CITADEL_DASHBOARD_PORT?.trim().toLowerCase() ?? '';
  if (port === 'off') return undefined;
  if (!/^\d*$/.test(port) || Number(port) > 65_535) {
    throw new Refusal(`CITADEL_DASHBOARD_PORT must be a port number, 0 or "off", not "${port}".`);
  }
  const tunnel = tunnelOf(env.CITADEL_DASHBOARD_HOST?.trim() ?? '');
  return {
    home: home.dir,
    pidFile: pidFile(home),
    portFile: dashboardPortFile(home),
    token,
    port: port ? Number(port) : DEFAULT_PORT,
    tunnelHost: tunnel?.hostname,
    tunnel: tunnel?.origin,
  };
}

/** Tunnels print a whole address, so that works as well as the name alone. */
function tunnelOf(given: string): URL | undefined {
  if (!given) return undefined;
  const url = URL.parse(/^https?:\/\//i.test(given) ? given : `https://${given}`);
  if (url && /^[\w.-]+$/.test(url.hostname)) return url;
  throw new Refusal(
    `CITADEL_DASHBOARD_HOST must be one host name, such as citadel.example.com, not "${given}".`,
  );
}
