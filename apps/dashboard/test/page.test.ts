import { join } from 'node:path';
import { writeProjects } from '@citadel/registry';
import {
  citadelTool,
  finishSpec,
  heldStep,
  registryFile,
  rolesFile,
  sandboxWorks,
  scratchDir,
  scratchRepository,
  specBlock,
  specQueue,
  startCitadel,
  testWithChromium,
  testWithSandbox,
  tool,
  until,
  writeFiles,
} from '@citadel/test-kit';
import { alone, linkOf, violations, visit } from './browser';

const env = { CITADEL_DASHBOARD_PORT: '0' };
const testWithBoth = sandboxWorks() ? testWithChromium : testWithSandbox;

testWithBoth('a spec is followed from the question to the merge, with no reload', async () => {
  const shop = scratchRepository(rolesFile({ checks: ['cat cache.js'] }), { name: 'shop' });
  const citadel = await startCitadel({ dir: shop.dir, env });
  const { telegram, model } = citadel;
  const { page, panel, requests, errors } = await visit(citadel.bot);
  const column = (name: string) => page.getByRole('group', { name, exact: true });
  await panel('Consultant').getByText('Nothing from Consultant yet').waitFor();

  const held = heldStep(
    `Use a **Map**:\n\n\`\`\`js\nconst a = new Map();\n\`\`\`\n\n${specBlock()}`,
  );
  model.on('caching?', held.step);
  telegram.say('/c caching?');
  await panel('Consultant').getByText('Working').waitFor();
  held.release();
  await panel('Consultant').locator('strong', { hasText: 'Map' }).waitFor();
  await panel('Consultant').locator('.hljs-keyword', { hasText: 'const' }).waitFor();
  await panel('Consultant').getByText('Idle').waitFor();
  await column('Draft').getByText('Add a cache').waitFor();
  expect(await panel('Consultant').innerText()).not.toContain('"acceptance"');
  const [{ id }] = citadel.specs();
  const link = panel('Waiting for you').getByRole('link', { name: 'Open in Telegram' });
  const start = new URL(await link.getAttribute('href')).searchParams.get('start');
  telegram.press(await telegram.ask(`/start ${start}`, 'Draft'), 'Approve');
  await telegram.next('Approved');

  await page.getByRole('button', { name: 'Active Consultant' }).click();
  await page.getByText('Plain messages go to Consultant').waitFor();
  await page.getByText('1 message').waitFor();
  await page.keyboard.press('Escape');

  model.on(
    `Implement spec ${id}`,
    tool('Bash', {
      command: String.raw`echo 'export const cache = 1;' > cache.js; printf '\033[31mred\033[0m'`,
    }),
    finishSpec('Added the cache.'),
  );
  model.on(
    'Review the result',
    citadelTool('submit_review', {
      verdicts: [{ criterion: 1, verdict: 'unclear' }],
      findings: [{ severity: 'note', text: 'It never forgets.', file: 'cache.js', line: 1 }],
    }),
  );
  telegram.say(`/run ${id}`);
  await panel('Developer').locator('.output').getByText('red', { exact: true }).waitFor();
  // The scripted reviewer is unsure, and the page says what the chat says.
  await column('Executing').getByText('Look before you merge').waitFor();
  await telegram.ask(`/spec ${id}`, 'Look before you merge');
  await page.getByText('Last 30 days').waitFor();
  await until(async () => (await page.title()) === '(1) Citadel');
  expect(await violations(page)).toEqual([]);

  await column('Executing').getByRole('link').press('Enter');
  const sheet = page.getByRole('dialog');
  await sheet.locator('.diff .added .hljs-keyword', { hasText: 'export' }).waitFor();
  await sheet.locator('summary', { hasText: 'failed before, passes now' }).click();
  await sheet.locator('.console').getByText('export const cache').waitFor();
  expect(new URL(page.url()).pathname).toBe(`/projects/shop/specs/${id}`);
  expect(await sheet.innerText()).toMatch(/could not confirm[^]*It never forgets[^]*Untested/);
  expect(await sheet.innerText()).toMatch(/cache\.js exists[^]*Added the cache[^]*Approved by you/);
  expect(await violations(page)).toEqual([]);
  telegram.say(`/merge ${id}`);
  await sheet.getByText('Merged', { exact: true }).first().waitFor();
  await page.keyboard.press('Escape');
  await column('Done').getByText('Add a cache').waitFor();

  citadel.write(registryFile({ id: 'auditor', type: 'chat', label: 'Auditor' }));
  await page.getByRole('button', { name: 'Auditor', exact: true }).click();
  await page.getByRole('button', { name: 'Developer', exact: true }).click();
  expect(requests.filter((url) => url.includes('/api/events'))).toHaveLength(1);
  const stored = await page.evaluate('localStorage["citadel-workspace-active-shop"]');
  expect(stored).toBe('["consultant","auditor"]');
  await page.reload();
  await panel('Auditor').waitFor();
  expect(await panel('Developer').count()).toBe(0);
  expect(errors).toEqual([]);
});

testWithChromium('history loads on scroll, and a restart loses and repeats nothing', async () => {
  const { logs, start } = alone();
  let said = 0;
  const say = (times: number) => {
    while (times--) logs.append('consultant', { role: 'consultant', text: `Line ${said++}.` });
  };
  say(250);
  const first = start();
  const { page, panel, link } = await visit(first);
  const chat = panel('Consultant');
  await chat.getByText('Line 249.').waitFor();

  await first.kill();
  await page.getByText('Disconnected').waitFor();
  say(3);
  const port = { CITADEL_DASHBOARD_PORT: new URL(link).port };
  const second = start(port);
  expect(await linkOf(second)).toBe(link);
  say(1);
  await chat.getByText('Line 253.').waitFor();

  const seen = new Set<number>();
  const log = chat.getByRole('group');
  await until(async () => {
    const numbers = (await log.innerText()).match(/(?<=Line )\d+/g)?.map(Number) ?? [];
    expect(numbers).toEqual(numbers.map((_, index) => numbers[0] + index));
    for (const number of numbers) seen.add(number);
    await log.evaluate(async (box) => {
      box.scrollBy(0, -box.clientHeight);
      for (let frames = 3; frames--;) await new Promise(requestAnimationFrame);
    });
    return seen.has(0);
  });
  expect(seen.size).toBe(254);

  // New entries do not pull a reader away from the past.
  say(1);
  logs.append('consultant', { event: 'run_start' });
  await chat.getByText('Working').waitFor();
  expect(await log.innerText()).toContain('Line 0.');
  await chat.getByRole('button', { name: 'Latest' }).click();
  await chat.getByText('Line 254.').waitFor();

  // A hidden tab lets go of its connection, and catches up when it is shown.
  const hide = (value: boolean) =>
    page.evaluate(`Object.defineProperty(document, 'hidden', { value: ${value}, configurable: true });
      void document.dispatchEvent(new Event('visibilitychange'))`);
  const lookIn = page.waitForRequest(/api\/events/);
  await hide(true);
  const request = await lookIn;
  await until(() => request.failure());
  say(4500);
  await hide(false);
  await chat.getByText('Line 4754.').waitFor();
  say(1);
  await chat.getByText('Line 4755.').waitFor();

  await second.kill();
  start({ ...port, CITADEL_DASHBOARD_TOKEN: 'another-token' });
  await page.getByText('The token has changed').waitFor();
});

testWithChromium(
  'on a phone, worker text stays text, and any spec can be found and opened',
  async () => {
    const odd = {
      id: 'Odd/100% id',
      title: `<b>Crème</b> ${'x'.repeat(200)}`,
      status: 'draft',
      approach: '[//]: # (unseen\u202e)',
    };
    const many = Array.from({ length: 300 }, (_, index) => ({ id: `s${index}` }));
    const { dir, logs, start } = alone(specQueue(...many, odd));
    const text =
      '# Title\n<img src=/a onerror="document.title=1"> ![chart](/chart.png) [go](javascript:void(0))' +
      '\n\n- [x] done\n\nIn __init__.py\n2*3*4 is ~24~\n\nsrc/**/*.ts and lib/**/*.js, [prices.js](src/prices.js:12)' +
      '\n\n| Code |\n|-|\n| `a | b` |' +
      `\n\n${'| Latency '.repeat(9)}|\n${'|-'.repeat(9)}|`;
    logs.append('consultant', { role: 'consultant', text });
    const ask = {
      kind: 'ask',
      id: 'w',
      worker: 'developer',
      title: 'It asks',
      text: 'May I <i>push</i>?',
    };
    writeFiles(dir, { 'state/status.json': { working: [], waiting: [ask] } });
    const write = { tool: 'Write', summary: '/etc/b', input: { content: 'never allowed' } };
    logs.append('developer', { event: 'tool_use', toolUseId: 'w', ...write });
    const input = { file_path: 'a.py', old_string: 'x = 1', new_string: 'x = 2' };
    logs.append('developer', {
      event: 'tool_use',
      toolUseId: 'e',
      tool: 'Edit',
      summary: 'a.py',
      input,
    });
    logs.append('developer', { event: 'tool_result', toolUseId: 'e', output: '', isError: false });
    const output = '10%\r100%\r\n\x1b[30;47mblack\x1b[0m \x1b[31mred\x1b[0m <u>plain</u>';
    logs.append('developer', { event: 'tool_result', toolUseId: 'b', output, isError: true });

    const { page, panel, link, requests, errors } = await visit(start());
    await page.setViewportSize({ width: 390, height: 844 });
    await panel('Consultant')
      .getByText(
        '<img src=/a onerror="document.title=1"> chart (/chart.png) go (javascript:void(0))',
      )
      .waitFor();
    expect(await panel('Consultant').locator('img, a').count()).toBe(0);
    expect(await panel('Consultant').innerText()).toContain('In __init__.py\n2*3*4 is ~24~');
    expect(await panel('Consultant').innerText()).toMatch(
      /src\/\*\*\/\*\.ts and lib\/\*\*\/\*\.js, prices\.js \(src\/prices\.js:12\)[^]*`a \| b`/,
    );
    const table = panel('Consultant').locator('table');
    expect(await table.evaluate((box) => box.scrollWidth > box.clientWidth)).toBe(true);
    await panel('Waiting for you').getByText('May I <i>push</i>?', { exact: true }).waitFor();
    const name = panel('Developer').getByRole('heading');
    expect(await name.evaluate((box) => box.scrollWidth - box.clientWidth)).toBe(0);
    await panel('Developer').locator('.added', { hasText: 'x = 2' }).waitFor();
    expect(await panel('Developer').innerText()).toMatch(/\/etc\/b\s+not done\s+Edit/);
    expect(await panel('Developer').locator('pre').innerText()).toBe(
      '100%\nblack red <u>plain</u>',
    );
    const colour = await panel('Developer')
      .getByText('red', { exact: true })
      .evaluate((span) => getComputedStyle(span).color);
    expect(colour).toMatch(/^oklch\(\S+ \S+ 29\./);

    await page.getByText('s299').waitFor();
    expect(await page.locator('.card').count()).toBeLessThan(40);
    expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(390);
    expect(await violations(page)).toEqual([]);
    await page.getByRole('searchbox').fill('CREME  lookup');
    await page.getByText('1 of 301').waitFor();
    await page.locator('.card').click();
    await page.reload();
    await page.getByRole('dialog').getByRole('heading', { name: odd.title }).waitFor();
    await page.getByRole('dialog').getByText('[//]: # (unseen⟨U+202E⟩)').waitFor();
    await page.getByRole('button', { name: 'Close', exact: true }).click();
    expect(errors).toEqual([]);
    const asked = requests.map((url) => url.replace(new URL(link).origin, ''));
    expect(asked.filter((path) => !/^\/(api\/|assets\/|projects\/|\?|$)/.test(path))).toEqual([]);

    logs.append('developer', { event: 'tool_result', toolUseId: 'c', output: 'y'.repeat(50_000) });
    await panel('Developer').getByRole('button', { name: 'Show all of it' }).waitFor();
    expect((await panel('Developer').innerText()).length).toBeLessThan(3000);
    await panel('Developer').getByRole('button', { name: 'Show all of it' }).click();
    await panel('Developer').getByRole('button', { name: 'Latest' }).waitFor();
    const scrolled = await panel('Developer')
      .getByRole('group')
      .evaluate((box) => box.scrollTop / box.scrollHeight);
    expect(scrolled).toBeLessThan(0.5);

    writeFiles(dir, { 'state/spec_queue.json': '[{' });
    await page.getByRole('alert').getByText('spec_queue.json').first().waitFor();
    await panel('Consultant').getByText('Title', { exact: true }).waitFor();
  },
);

testWithChromium(
  'with two projects, a pod’s command for the terminal chat names its own',
  async () => {
    const { home, start } = alone();
    const entry = (name: string, dir = scratchDir()) => ({
      name,
      dir,
      stateDir: join(dir, 'state'),
    });
    writeProjects(
      home,
      ['shop', 'blog'].map((name) => ({ ...entry(name), registered: true, served: true })),
    );
    const { page } = await visit(start());
    const blog = page.getByRole('article', { name: 'blog' });
    await blog.getByRole('button', { name: 'Active Developer' }).click();
    const commands = blog.locator('.role-info .command');
    expect((await commands.allInnerTexts()).slice(0, 2)).toEqual([
      '/project blog',
      '/role consultant',
    ]);
    await commands.first().click();
    await blog.getByRole('button', { name: 'Copied /project blog' }).waitFor();
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe('/project blog');
  },
);
