import { fileURLToPath } from 'node:url';
import { openLedger } from '@citadel/jsonl-logger';
import {
  onCleanUp,
  openInFirefox,
  specQueue,
  startChromium,
  startReverseProxy,
  testWithChromium,
  testWithFirefox,
} from '@citadel/test-kit';
import { jest } from '@jest/globals';
import { startSite, TOKEN } from './site';

const pageDir = fileURLToPath(new URL('../dist/page', import.meta.url));
/** All that Jest can fake besides the date. */
const TIMERS: any = `hrtime nextTick performance queueMicrotask setImmediate clearImmediate
  setInterval clearInterval setTimeout clearTimeout`.split(/\s+/);
const says = (text: string) => ({ role: 'consultant', text });

testWithChromium('behind an HTTPS proxy, the cookie is secure and the stream is live', async () => {
  const tunnelHost = 'desk.localhost';
  const site = await startSite(specQueue({ id: 'one' }), { pageDir, tunnelHost });
  site.logs.append('consultant', says('From before.'));
  const proxy = await startReverseProxy(site.port);
  const origin = `https://${tunnelHost}:${proxy.port}`;
  const page = await (await startChromium()).newPage({ ignoreHTTPSErrors: true });

  // A card's link holds no token, so it opens only in a browser that has been let in.
  const sheet = `${origin}/projects/shop/specs/one`;
  expect((await page.goto(sheet)).status()).toBe(401);
  proxy.refuse(/\/logs\/consultant/);
  await page.goto(`${origin}/?token=${TOKEN}`);
  expect(page.url()).toBe(`${origin}/`);
  expect(await page.context().cookies()).toMatchObject([
    { domain: tunnelHost, secure: true, httpOnly: true, sameSite: 'Lax' },
  ]);
  await page.getByText('Try again: The dashboard did not answer.').waitFor();
  site.logs.append('consultant', says('Live.'));
  await page.getByText('Live.').waitFor();

  // A 502 ends an EventSource for good, and the history that failed is still owed.
  proxy.refuse(/./);
  await page.getByText('Disconnected').waitFor();
  site.logs.append('consultant', says('Meanwhile.'));
  proxy.refuse(undefined);
  await page.getByText('Meanwhile.').waitFor();
  await page.getByText('From before.').waitFor();
  await page.goto(sheet);
  await page.getByRole('dialog').getByText('Every lookup is slow.').waitFor();
});

testWithFirefox('in Firefox, the page is live, fits a phone and opens a spec', async () => {
  const site = await startSite(specQueue({ id: 'one', status: 'draft' }), { pageDir });
  const link = `http://127.0.0.1:${site.port}/?token=${TOKEN}`;
  const { errors, evaluate, shows } = await openInFirefox(link, { width: 390, height: 844 });
  const click = (selector: string) => evaluate(`document.querySelector('${selector}').click()`);
  await shows('Nothing from Consultant yet');
  for (let line = 0; line < 60; line++)
    site.logs.append('consultant', says(`**Line** ${line}\u202e`));
  await shows('Line 59⟨U+202E⟩');
  expect(await evaluate('document.documentElement.scrollWidth <= innerWidth')).toBe(true);

  await click('.role-toggle');
  await shows('Plain messages go to Developer');
  await shows('Needs approval');
  await click('.waiting-list .subject a');
  await shows('Every lookup is slow.');
  expect(errors).toEqual([]);
});

testWithChromium('over midnight, the logs go on, and the day’s cost and times turn', async () => {
  const [evening, morning] = ['2026-04-05T23:30:00Z', '2026-04-06T00:01:00Z'].map(Date.parse);
  const page = await (await startChromium()).newPage({ timezoneId: 'UTC', locale: 'en-GB' });
  await page.clock.install({ time: evening });
  const site = await startSite({}, { pageDir });
  const now = () => site.clock.now;
  site.clock.now = evening;
  jest.useFakeTimers({ now: evening, doNotFake: TIMERS });
  onCleanUp(() => void jest.useRealTimers());
  const ledger = openLedger(`${site.stateDir}/costs`, { now });
  onCleanUp(() => ledger.close());
  ledger.record({ worker: 'consultant', costUsd: 1.5 });
  site.logs.append('consultant', says('Good night.'));

  await page.goto(`http://127.0.0.1:${site.port}/?token=${TOKEN}`);
  await page.getByText('$1.50 today (UTC)').waitFor();
  await page.getByText('23:30', { exact: true }).waitFor();

  site.clock.now = morning;
  jest.setSystemTime(morning);
  await page.getByText('$0.00 today (UTC)').waitFor();
  await page.getByRole('group', { name: /^Cost by day/ }).press('ArrowLeft');
  await page.locator('.legend').getByText('6 Apr').waitFor();
  await page.clock.fastForward(morning - evening);
  await page.getByText(/^5 Apr.* 23:30$/).waitFor();

  ledger.record({ worker: 'consultant', costUsd: 0.004 });
  site.logs.append('consultant', says('Good morning.'));
  await page.getByText('$0.0040 today (UTC)').waitFor();
  await page.getByText('Good morning.').waitFor();
  expect(await page.getByText('Good night.').count()).toBe(1);
});
