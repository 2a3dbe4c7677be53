import { loadAccount } from '../../home/account';
import { Refusal } from '../../refusal';
import { enterHome } from '../enter-home';
import { runDashboard } from './process';
import { dashboardSettings } from './settings';

/** `citadel dashboard`: shows the projects of the bot's latest start, whether or not it still runs. */
export async function dashboard(): Promise<void> {
  const home = enterHome();
  const { env } = process;
  const settings = dashboardSettings(home, loadAccount(home, env).dashboardToken, env);
  if (!settings) throw new Refusal('CITADEL_DASHBOARD_PORT is "off". Unset it, or give a port.');
  await runDashboard(settings, console.log);
}
