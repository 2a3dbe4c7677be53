import { accessSync, constants, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';

const NAMES = ['chromium', 'google-chrome', 'google-chrome-stable', 'chromium-browser', 'chrome'];

const INSTALLED = [
  '/Applications/Chromium.app/Contents/MacOS/Chromium',
  '/Applications/Google Chrome.app/Contents/MacOS/Google Chrome',
  '/opt/google/chrome/chrome',
];

const IN_PLAYWRIGHT = [
  'chrome',
  'chrome-headless-shell',
  'headless_shell',
  'Chromium.app/Contents/MacOS/Chromium',
];

export const NO_BROWSER =
  'Chromium was not found. Install Chromium or Chrome, other than as a snap.';

/** The machine's Chromium or Chrome: on `PATH`, where it is usually installed, or Playwright's. */
export function findBrowser(env = process.env, installed = INSTALLED): string | undefined {
  const folders = (env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  const onPath = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return [...onPath, ...installed].find(canRun) ?? playwrightBrowsers(env).find(canRun);
}

/** The newest first. */
function playwrightBrowsers(env: NodeJS.ProcessEnv): string[] {
  const home = env.HOME ?? homedir();
  const caches = [env.XDG_CACHE_HOME ?? join(home, '.cache'), join(home, 'Library/Caches')];
  return [env.PLAYWRIGHT_BROWSERS_PATH ?? [], caches.map((dir) => join(dir, 'ms-playwright'))]
    .flat()
    .flatMap((dir) => entriesOf(dir, 'chromium'))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .flatMap((release) => entriesOf(release, 'chrome-'))
    .flatMap((build) => IN_PLAYWRIGHT.map((name) => join(build, name)));
}

function entriesOf(dir: string, prefix: string): string[] {
  try {
    return readdirSync(dir).flatMap((name) => (name.startsWith(prefix) ? join(dir, name) : []));
  } catch {
    return [];
  }
}

/** A snap cannot start inside the sandbox. */
function canRun(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile() && !realpathSync(path).endsWith('/snap');
  } catch {
    return false;
  }
}
