import { readdirSync } from 'node:fs';
import { apiError, finishSpec, specBlock, testWithSandbox, tool } from '@citadel/test-kit';
import { gitStage, labels, sh, verdict, write } from './git-stage';

testWithSandbox('a false "done" is caught, mended, reviewed, merged once, and undone', async () => {
  const stage = await gitStage({
    name: 'my shop',
    branch: 'trunk',
    files: { Makefile: 'test:\n\ttest -f a.txt\n' },
    specs: [{ id: 's1', files: ['cache.js', 'docs.md'], checks: ['cat *.* | grep -q good'] }],
  });
  const { telegram, model, git } = stage;
  stage.write({ 'a.txt': 'my own edit\n' });
  model.on(
    'Implement spec',
    write('cache.js', 'bad\n'),
    finishSpec('A story for the owner.'),
    sh('echo good > cache.js; mkdir test; echo t > test/x.js; echo >> Makefile'),
    finishSpec('A story for the owner.'),
  );

  const started = await telegram.ask('/run s1', 'Started');
  expect(started.text).toMatch(/from trunk[^]*uncommitted edits are left out[^]*checks: make test/);
  // It has changed the Makefile that judges it.
  const card = await telegram.next('Look before you merge');
  for (const line of [
    'make test: passed all along',
    'grep -q good: failed before, passes now',
    'cache.js exists: met (cache.js:1)',
    '3 files, +3 −0',
    'It changes what judges it, which the spec does not list: Makefile',
    "Outside the spec's list: Makefile\n",
    'Listed but unchanged: docs.md',
    'Changes check scripts: Makefile',
  ]) {
    expect(card.text).toContain(line);
  }
  expect(card.text).toMatch(/\d+ s · \$0\.\d+/);
  expect(labels(card)).toEqual(['Merge', 'Diff', 'Request changes', 'Discard']);
  expect(JSON.stringify(model.requests.at(-1).messages)).not.toContain('A story');
  expect([stage.status(), stage.has('cache.js')]).toEqual(['executing', false]);

  telegram.press(card, 'Diff');
  await telegram.next('+good');
  expect((await telegram.ask('/diff', 'a.txt')).text).toContain('+my own edit');
  await telegram.ask('/run s1', 'waits for you');

  telegram.press(card, 'Merge');
  telegram.press(card, 'Merge');
  const merged = await telegram.next('Merged');
  await telegram.ask('/merge s1', 'already merged');
  expect(git('log', '--format=%s')).toBe('Add a cache\nFirst commit');
  expect(git('log', '-1', '--format=%b')).toContain('Spec: s1');
  expect(git('status', '--porcelain')).toBe('M a.txt');
  expect([stage.status(), stage.read('cache.js')]).toEqual(['done', 'good\n']);
  expect([readdirSync(`${stage.home}/work`), git('branch')]).toEqual([[], '* trunk']);

  const cost = await telegram.ask('/cost', 'Today');
  expect(cost.text).toMatch(/· developer\n.*· reviewer[^]*· s1 Add a cache/);

  telegram.press(merged, 'Undo');
  await telegram.next('Undone');
  expect([stage.status(), stage.has('cache.js')]).toEqual(['approved', false]);
  expect(stage.read('a.txt')).toBe('my own edit\n');
  await telegram.ask('/undo s1', 'no merge to undo');
});

testWithSandbox('work that keeps failing is kept, and merging it anyway is recorded', async () => {
  const stage = await gitStage({ settings: { checks: ['test ! -f cache.js'] } });
  const { telegram, model } = stage;
  model.on('Implement spec', write('cache.js', '1'), ...Array(5).fill(finishSpec()));
  const card = await telegram.ask('/run s1', 'Checks failed');
  expect(card.text).toContain('passed before, fails now');
  expect(labels(card)).toEqual([
    'Retry',
    'Diff',
    'Request changes',
    'Discard',
    'Merge anyway',
    'Try on fable',
    'Try at max effort',
  ]);
  expect(stage.status()).toBe('approved');

  await telegram.ask('/merge s1', 'Merging it waives the checks');
  expect([stage.status(), stage.has('cache.js')]).toEqual(['approved', false]);
  telegram.press(card, 'Merge anyway');
  await telegram.next('Merged anyway');
  expect(stage.specs()).toMatchObject([
    { status: 'done', reason: expect.stringContaining('anyway') },
  ]);
  expect(stage.git('log', '-1')).toContain('Merged-anyway');
});

test('Request changes continues the job, and the older card can no longer merge', async () => {
  const stage = await gitStage();
  const { telegram, model } = stage;
  const first = await telegram.ask('/run s1', 'Nothing was checked');
  expect(first.text).toContain('Look before you merge');

  model.on('also a readme', write('README.md', 'x'.repeat(5000)), finishSpec());
  model.on('Review the result', verdict('unmet', { note: 'It caches nothing.' }));
  telegram.press(first, 'Request changes');
  await telegram.next('What should the developer change');
  const second = await telegram.ask('also a readme', '2 files');
  expect(second.text).toMatch(/❌ cache.js exists: unmet[^]*It caches nothing/);
  const continued = model.requests.find(({ prompt }) => prompt.includes('also a readme'));
  expect(JSON.stringify(continued.messages)).toContain('Implement spec s1');

  for (const label of ['Merge', 'Discard']) {
    telegram.press(first, label);
    await telegram.next('has changed since that card');
  }
  const diff = await telegram.ask('/diff s1', ({ file }) => file);
  expect(diff.file.name).toBe('s1.diff');

  telegram.press(second, 'Discard');
  const discarded = await telegram.next('Discarded');
  expect(stage.specs()).toMatchObject([{ status: 'approved', reason: 'The work was discarded.' }]);
  expect([readdirSync(`${stage.home}/work`), stage.git('branch')]).toEqual([[], '* main']);

  telegram.press(discarded, 'Run again');
  expect((await telegram.upcoming('before you merge')).text).toContain('1 file, +1 −0');
});

test.each([
  ['fails', apiError(400), 'The review failed'],
  ['gives no verdict', 'Looks great to me.', 'The review gave no verdict'],
])('a review that %s is shown as that, and can be run again', async (_, step, words) => {
  const { telegram, model } = await gitStage();
  model.on('Review the result', step);
  const card = await telegram.ask('/run s1', words);
  expect(card.text).not.toContain(': met');
  expect(labels(card)).toEqual(['Review again', 'Diff', 'Merge', 'Request changes', 'Discard']);

  const asked = model.requests.length;
  model.on('Review the result', verdict());
  telegram.press(card, 'Review again');
  expect(labels(await telegram.next('1 of 1 criterion met'))[0]).toBe('Merge');
  expect(model.requests.slice(asked).every(({ prompt }) => prompt.startsWith('Review'))).toBe(true);
  telegram.press(card, 'Review again');
  await telegram.next('no review to run again');
});

test('kept work goes on under the revised text of its spec', async () => {
  const stage = await gitStage();
  const { telegram, model } = stage;
  model.on('Implement spec', write('cache.js', '1'), finishSpec('Which store?', 'blocked'));
  await telegram.ask('/run s1', 'Which store?');
  model.on('use redis', specBlock({ revises: 's1', approach: 'Keep results in Redis.' }));
  const revised = await telegram.ask('/c use redis', 'revision 2');

  model.on(/^Implement spec[^]*Redis/, tool('Glob', { pattern: '*.js' }), finishSpec());
  telegram.press(revised, 'Approve and run');
  expect((await telegram.next('before you merge')).text).toContain('cache.js +1');
});

test('a job that changes nothing says so, and has nothing to merge', async () => {
  const stage = await gitStage();
  stage.model.on('Implement spec', finishSpec());
  const card = await stage.telegram.ask('/run s1', 'Nothing changed');
  expect(labels(card)).not.toContain('Merge');
  await stage.telegram.ask('/merge s1', 'no change to merge');
  expect(stage.status()).toBe('approved');
});
