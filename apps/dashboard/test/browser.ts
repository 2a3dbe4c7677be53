import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { openLogs } from '@citadel/jsonl-logger';
import { writeProjects } from '@citadel/registry';
import type { Page } from 'playwright-core';
import {
  onCleanUp,
  scratchDir,
  spawnCitadel,
  startChromium,
  type CitadelProcess,
  type Files,
} from '@citadel/test-kit';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** `citadel dashboard` on a project whose logs the test writes. */
export function alone(files: Files = {}) {
  const [home, dir] = [scratchDir(), scratchDir(files)];
  const stateDir = join(dir, 'state');
  writeProjects(home, [{ name: 'shop', dir, stateDir, registered: true, served: true }]);
  const logs = openLogs<any>(join(stateDir, 'logs'));
  onCleanUp(() => logs.close());
  const start = (more = {}) =>
    spawnCitadel(['dashboard'], {
      env: { CITADEL_DASHBOARD_PORT: '0', HOME: home, CITADEL_HOME: home, ...more },
    });
  return { home, dir, logs, start };
}

export async function linkOf(citadel: CitadelProcess): Promise<string> {
  await citadel.prints(/http:\/\/\S+\n/);
  return /http:\/\/\S+/.exec(citadel.output())[0];
}

/** Opens the link that was printed, and notes the page's requests and errors. */
export async function visit(citadel: CitadelProcess) {
  const browser = await startChromium();
  const page = await browser.newPage({
    viewport: { width: 1440, height: 1100 },
    permissions: ['clipboard-read', 'clipboard-write'],
    reducedMotion: 'reduce',
  });
  page.setDefaultTimeout(45_000);
  const requests: string[] = [];
  const errors: string[] = [];
  page.on('request', (request) => requests.push(request.url()));
  page.on('pageerror', (error) => errors.push(error.message));
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  const link = await linkOf(citadel);
  await page.goto(link);
  const panel = (label: string) => page.getByRole('region', { name: `${label} in shop` });
  return { page, panel, link, requests, errors };
}

/** What axe finds in the light and the dark theme. */
export async function violations(page: Page): Promise<string[]> {
  await page.evaluate(AXE);
  const found = [];
  for (const colorScheme of ['light', 'dark'] as const) {
    await page.emulateMedia({ colorScheme });
    const results: any = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
    for (const { id, nodes } of results.violations) {
      found.push(
        ...nodes.map((node) => `${colorScheme} ${id}: ${node.html} ${node.failureSummary}`),
      );
    }
  }
  return found;
}
