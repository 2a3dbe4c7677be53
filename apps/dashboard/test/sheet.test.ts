import { join } from 'node:path';
import { openLedger } from '@citadel/jsonl-logger';
import { specDigest, writeEvidence, writeJobs, writePicture } from '@citadel/spec-store';
import {
  citadelTool,
  finishSpec,
  heldStep,
  onCleanUp,
  SAMPLE_SPEC,
  sandboxWorks,
  scratchRepository,
  specQueue,
  startCitadel,
  testWithChromium,
  testWithSandbox,
  tool,
  until,
} from '@citadel/test-kit';
import { alone, violations, visit } from './browser';

const testWithBoth = sandboxWorks() ? testWithChromium : testWithSandbox;
const numbered = (length: number, line: (number: number) => string) =>
  Array.from({ length }, (_, at) => `${line(at + 1)}\n`).join('');

testWithBoth('the sheet says what the card and git say, through a job’s whole life', async () => {
  const repository = scratchRepository({
    'shop/config/project_roles.json': { version: 1, checks: ['true'] },
    'shop/test/price.test.js': numbered(40, (number) => `// line ${number}`),
    'shop/cache.js': 'one\ntwo\n',
  });
  const citadel = await startCitadel({
    dir: join(repository.dir, 'shop'),
    files: specQueue({ id: 's1' }),
    env: { CITADEL_DASHBOARD_PORT: '0' },
  });
  const { telegram, model } = citadel;
  const command = `mkdir attic; sed 's/line 7$/seven/' test/price.test.js > attic/price.txt
    rm test/price.test.js; printf 'one\\n2\\n' > cache.js`;
  model.on('Implement spec', tool('Bash', { command }), finishSpec());
  const verdicts = [{ criterion: 1, verdict: 'met', note: 'It is\u200b there.' }];
  model.on('Review the result', ({ messages }) => {
    const [, checkout] = /working directory: ([^\\]+)/.exec(JSON.stringify(messages));
    const file = join(checkout, 'cache.js');
    const findings = [{ severity: 'note', text: 'A \u202edigit.', file, line: 2 }];
    return citadelTool('submit_review', { verdicts, findings });
  });
  const { page, link, errors } = await visit(citadel.bot);
  await page.goto(new URL('/projects/shop/specs/s1', link).href);
  const sheet = page.getByRole('dialog');
  const stands = (title: string) =>
    sheet.locator('.standing').getByText(title, { exact: true }).waitFor();

  const card = await telegram.ask('/run s1', 'Review:');
  await stands(/^\S+ (.*?) · /.exec(card.text)[1]);
  const moved = sheet.locator('.file', { hasText: 'test/price.test.js → attic/price.txt' });
  await moved.locator('.added', { hasText: 'seven' }).waitFor();
  const [branch] = repository.git('for-each-ref', '--format=%(refname)', '--no-merged').split('\n');
  const counts = repository.git('diff', '--numstat', 'main', branch).split('\n');
  expect(await sheet.locator('.counts').allInnerTexts()).toEqual(
    counts.map((line) => line.replace(/(\d+)\t(\d+).*/, '+$1 −$2')),
  );
  expect(await moved.locator('.tag').allInnerTexts()).toEqual(['renamed', 'not in the spec']);
  const verdict = await sheet.getByRole('region', { name: 'Verdict' }).innerText();
  for (const words of [
    '2 files, +2 −2',
    '1 of 1 criterion met',
    "Outside the spec's list: attic/price.txt, test/price.test.js",
    'A ⟨U+202E⟩digit.',
    'cache.js:2',
  ]) {
    expect(card.text).toContain(words);
    expect(verdict).toContain(words);
  }
  await sheet.locator('.added:has([data-number="2"]) + .diff-note', { hasText: 'digit' }).waitFor();
  await sheet.getByText('It is⟨U+200B⟩ there.').waitFor();

  repository.commit({ 'shop/cache.js': 'one\nII\n' });
  await telegram.ask('/merge s1', 'cache.js');
  await stands('Conflicts with its branch');
  expect(await sheet.innerText()).not.toMatch(/\/merge|Ready to merge/);

  const options = ['Upper', 'Lower'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'In which case?', header: 'Case', options, multiSelect: false }];
  const held = heldStep(tool('AskUserQuestion', { questions }));
  model.on('Use Roman', held.step, finishSpec('Which digits?', 'blocked'));
  telegram.say('Use Roman digits', { replyTo: card });
  await held.reached;
  await stands('Running');
  expect(await sheet.innerText()).not.toMatch(/criterion met|digit\.|price\.txt/);
  held.release();
  const asked = await telegram.next('In which case?');
  await sheet.locator('.ruling').getByText('In which case?').waitFor();
  await stands('Waiting for you');
  const way = await sheet.getByRole('link', { name: 'Open in Telegram' }).getAttribute('href');
  const start = `/start ${new URL(way).searchParams.get('start')}`;
  telegram.press(
    await telegram.ask(start, (one) => one !== asked && one.text === asked.text),
    'Upper',
  );
  await stands('Blocked');
  await telegram.next('Which digits?');

  await telegram.ask('/discard s1', 'Discard');
  await stands('Discarded');
  expect(await sheet.locator('.spec-head').innerText()).not.toContain('Which digits?');
  expect(await sheet.locator('.file').count()).toBe(0);
  expect(await sheet.locator('.timeline b').allInnerTexts()).toEqual([
    'Created',
    'Taken up',
    'Job ended unmerged',
    'Discarded',
  ]);
  await sheet.getByText('This work was discarded.').click();
  await moved.waitFor();
  expect(errors).toEqual([]);
});

const PIXEL = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==',
  'base64',
);

testWithChromium('a large change in a plan is judged by keyboard, and on a phone', async () => {
  const many = Array.from({ length: 300 }, (_, at) => ({ id: `s${at}`, status: 'done' }));
  const big = { id: 'big', title: 'The big one', status: 'executing' };
  const top = { id: 'top', title: 'On top', after: ['big'] };
  const { dir, start } = alone(specQueue(...many, big, top));
  const state = join(dir, 'state');
  const path = 'config/skills/a-rather-long-folder/package.js';
  const picture = async (name: string) => ({
    file: await writePicture(state, 'big', name, PIXEL),
    top: 0,
  });
  const view = { path: '/', screen: 'phone', width: 390, change: 'changed' };
  const evidence: any = {
    ...{ specId: 'big', revision: 1, outcome: 'passed', commit: 'c', checks: [] },
    ...{ updatedAt: '2026-04-06T10:00:00Z', durationMs: 1, costUsd: 0 },
    shares: [{ role: 'developer', agent: 'codex', fallback: true, costUsd: 0, tokens: 0 }],
    base: { branch: 'main', commit: 'b' },
    changes: {
      files: [{ path, status: 'added', added: 20_000, removed: 0 }],
      ...{ outsideSpec: [path], checkScripts: [path], citadelConfig: [path], unchanged: [] },
    },
    proof: {
      verdict: 'faults-missed',
      faults: {
        noticed: 0,
        missed: [{ file: path, line: 15_000, from: '>', to: '>=' }],
        otherLanguages: [],
      },
    },
    preview: {
      commit: 'c',
      problems: [],
      views: [{ ...view, before: await picture('before'), after: await picture('after') }],
    },
  };
  const header = `diff --git a/${path} b/${path}\nnew file mode 100644\n@@ -0,0 +1,20000 @@\n`;
  await writeEvidence(state, evidence, header + numbered(20_000, (number) => `+a > ${number};`));
  const url = 'https://forge.example/shop/pulls/7';
  const pull: any = { state: 'open', url, number: 7, result: 'c', ci: 'pending', mends: 0 };
  const work = { digest: specDigest({ ...SAMPLE_SPEC, ...big, revision: 1 } as any) };
  await writeJobs(state, [
    { specId: 'big', state: 'passed', work, pull },
    { specId: 'top', state: 'queued' },
  ]);

  const { page, errors } = await visit(start());
  const focused = () => page.locator(':focus').innerText();
  const plan = page.getByRole('region', { name: 'Plans of shop' });
  await plan.getByText('Queued').waitFor();
  expect(await plan.innerText()).toMatch(
    /The big one\s+Pull request open\s+#7\s+CI running\s+On top/,
  );
  const cards = (name: string) => page.getByRole('group', { name, exact: true }).getByRole('link');
  await cards('Done').first().waitFor();
  await cards('Executing').press('Tab');
  expect(await focused()).toContain('s299');
  await page.keyboard.press('End');
  await page.locator(':focus', { hasText: /s0(?!\d)/ }).waitFor();
  expect(await page.locator('.card[tabindex="0"]').count()).toBe(3);

  // Back and Escape both lead to the card, and neither leaves the sheet behind in the history.
  const sheet = page.getByRole('dialog');
  for (const leave of [() => page.goBack(), () => page.keyboard.press('Escape')]) {
    await cards('Approved').press('Enter');
    await sheet.getByRole('link', { name: 'The big one' }).click();
    await sheet.getByRole('heading', { name: 'The big one' }).waitFor();
    await leave();
    await page.waitForURL(({ pathname }) => pathname === '/');
    await page.locator('.card:focus', { hasText: 'On top' }).waitFor();
    expect(await page.evaluate('navigation.currentEntry.index')).toBe(0);
  }

  await page.setViewportSize({ width: 390, height: 844 });
  await cards('Executing').click();
  expect(await sheet.getByRole('link', { name: 'Pull request #7' }).getAttribute('href')).toBe(url);
  const ledger = openLedger(join(state, 'costs'));
  onCleanUp(() => ledger.close());
  ledger.record({ worker: 'developer', runId: 'r', specId: 'big', costUsd: 1.25 });
  await sheet.getByText('$1.25').waitFor();
  ledger.record({ worker: 'developer', runId: 'r', specId: 'big', costUsd: 0, tokens: 500 });
  await sheet.getByText('$1.25 + 500 tokens').waitFor();
  await sheet.getByText('Codex, as fallback').waitFor();
  const [before, after] = await sheet
    .locator('img')
    .evaluateAll((images: HTMLImageElement[]) =>
      Promise.all(images.map((image) => image.decode())).then(() =>
        images.map((image) => image.getBoundingClientRect().toJSON()),
      ),
    );
  expect([after.top, after.left >= before.right]).toEqual([before.top, true]);

  await sheet.locator('.file').waitFor();
  expect((await sheet.locator('.file .name').boundingBox()).height).toBeLessThan(60);
  await sheet.getByRole('button', { name: `${path}:15000` }).click();
  const note = sheet.locator('.added:has([data-number="15000"]) + .diff-note:focus');
  expect(await note.innerText()).toContain('The tests still pass with >= in place of >.');
  await sheet.getByRole('button', { name: 'Show 4,996 more lines' }).click();
  await sheet.locator('[data-number="15005"]').waitFor();
  const line = await sheet.locator('[data-number="15005"]').boundingBox();
  expect(line.y > 0 && line.y < 844).toBe(true);
  expect(await sheet.locator('.line').count()).toBeLessThan(1000);
  const scroller = sheet.locator('.sheet-scroller');
  await until(() => scroller.evaluate((box) => box.scrollWidth === box.clientWidth));
  await sheet.locator('.file > summary').click();
  expect(await violations(page)).toEqual([]);
  expect(errors).toEqual([]);
});
