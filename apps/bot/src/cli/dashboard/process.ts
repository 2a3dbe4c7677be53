import { fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { messageOf } from '@citadel/plain-text';
import { PACKAGE_DIR } from '../../home/home';
import { Refusal } from '../../refusal';
import type { DashboardSettings } from './settings';

const SERVER = join(PACKAGE_DIR, 'apps/dashboard/dist/server.js');
/** A terminal or a service manager sends these to the parent as well. */
const SIGNALS_TO_QUIT = ['SIGINT', 'SIGTERM', 'SIGHUP'];

type Report = { port: number } | { code?: string; message: string };

/**
 * Runs the dashboard's process and prints its link. Resolves when that is told to end, and rejects
 * when it fails. It inherits no variable, and ends by itself when this process does.
 */
export async function runDashboard(
  settings: DashboardSettings,
  print: (line: string) => void,
  stop?: AbortSignal,
): Promise<void> {
  if (!existsSync(SERVER)) throw new Refusal('The dashboard is not built. Run `npm run build`.');
  const child = fork(SERVER, {
    env: {},
    execArgv: [],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  stop?.addEventListener('abort', () => child.kill());

  await new Promise<void>((resolve, reject) => {
    child.on('error', reject).send(settings);
    const fail = (why: string) => {
      reject(new Refusal(why));
      child.kill();
    };
    child.on('message', (report: Report) => {
      if (!('port' in report)) return fail(whyNot(settings, report));
      writeFile(settings.portFile, String(report.port), { mode: 0o600 }).then(
        () => print(links(settings, report.port)),
        (error: unknown) => fail(messageOf(error)),
      );
    });
    child.on('exit', (code, signal) => {
      const cause = signal ?? `exit code ${String(code)}`;
      if (SIGNALS_TO_QUIT.includes(cause)) resolve();
      else fail(`The dashboard stopped (${cause}). Run \`citadel dashboard\` to get it back.`);
    });
  });
}

function links({ token, tunnel }: DashboardSettings, port: number): string {
  const path = `/?token=${encodeURIComponent(token)}`;
  const local = `Dashboard: http://127.0.0.1:${port}${path}`;
  return tunnel ? `${local}\nThrough your tunnel: ${tunnel}${path}` : local;
}

function whyNot({ port }: DashboardSettings, failure: { code?: string; message: string }): string {
  const mend = 'Set CITADEL_DASHBOARD_PORT to another port, or to 0 for any free one.';
  if (failure.code === 'EADDRINUSE') return `The dashboard's port ${port} is taken. ${mend}`;
  if (failure.code === 'EACCES') return `The dashboard may not use port ${port}. ${mend}`;
  return `The dashboard could not start: ${failure.message}`;
}
