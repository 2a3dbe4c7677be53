import { readJobs } from '@citadel/spec-store';
import { finishSpec, specBlock, toDeveloper } from '@citadel/test-kit';
import { gitStage, labels, verdict, write } from './git-stage';

const block = (key: string, after: string[] = [], files = [`${key}.js`]) =>
  specBlock({ key, title: `Part ${key}`, after, files });

test('a plan goes from its card to merged in two taps, through a conflict and past a failure', async () => {
  const stage = await gitStage({ specs: [], settings: { checks: ['test -f a.txt'] } });
  const { telegram, model, git, dir } = stage;
  const first = git('rev-parse', 'main');
  const [left, right] = ['left', 'right'].map((key) => block(key, [], ['both.js']));
  const blocks = [
    block('top', ['Right', 'lefd']),
    left,
    right,
    block('bad'),
    block('sad', ['bad']),
  ];
  model.on('plan it', blocks.join('\n\n'));
  model.on('could not file the plan', block('top', ['left', 'Right']));
  const plan = await telegram.ask('/c plan it', '🗺 Plan · 5 specs');
  expect(plan.text).toMatch(/1\. Part left.*\n2\. Part right.*\n3\. Part top · \w+ · after 1, 2/);
  const id = Object.fromEntries(stage.specs().map(({ id, title }) => [title.slice(5), id]));

  for (const key of ['left', 'right']) {
    model.on(`Implement spec ${id[key]}`, write('both.js', `${key}\n`), finishSpec());
  }
  model.on(`Implement spec ${id.top}`, write('top.js', 'top\n'), finishSpec());
  model.on(`Implement spec ${id.bad}`, finishSpec('There is no database.', 'blocked'));
  model.on('Conflicts to resolve', write('both.js', 'both\n'), finishSpec());
  model.on('Review the result', verdict('met', { file: 'a.txt' }));
  telegram.press(plan, 'Approve all and run');
  const approved = await telegram.next('Approved 5 specs');
  const summary = await telegram.next('Plan finished · 3 of 5 ready');
  expect(summary.text).toMatch(
    new RegExp(`Part bad: Blocked. There is no database.\n↳ Waiting for it: ${id.sad}[^]*\\$0\\.`),
  );
  const ringing = telegram.messages.filter((one) => one.id > approved.id && !one.silent);
  expect([ringing, git('rev-parse', 'main')]).toEqual([[summary], first]);
  expect(await readJobs(`${dir}/state`)).toContainEqual(
    expect.objectContaining({ specId: id.right, alsoAfter: [id.left] }),
  );

  await stage.bot.kill();
  await stage.start();
  telegram.press(summary, 'Merge all (3)');
  await telegram.next('Merged 3 specs');
  expect(git('log', '--format=%s', `${first}..`)).toBe('Part top\nPart right\nPart left');
  expect([git('show', 'main:both.js'), git('status', '--short')]).toEqual(['both', '']);
  expect(telegram.messages.filter(({ text }) => text.includes('Plan finished'))).toHaveLength(1);
});

test('what stands on a changed result moves over with no model, and merges with it', async () => {
  const specs = [
    { id: 's1', status: 'draft' },
    { id: 's2', status: 'draft', after: ['s1'] },
  ];
  const { telegram, model, git } = await gitStage({ specs, settings: { checks: ['true'] } });
  model.on('Implement spec s2', write('user.js', 'user\n'), finishSpec());
  const stale = await telegram.ask('/approve all', 'Plan · 2 specs');
  model.on('rethink', specBlock({ revises: 's2', title: 'Use it', after: ['s1'] }));
  await telegram.ask('/c rethink', 'revision 2');
  telegram.press(stale, 'Approve all and run');
  telegram.press(await telegram.next('nothing was approved: s2'), 'Approve all and run');
  const card = await telegram.next('Ready to merge · s1');
  const summary = await telegram.next('2 of 2 ready');

  const before = model.requests.length;
  model.on(toDeveloper('make it quick'), write('cache.js', 'quick\n'), finishSpec());
  await telegram.ask('make it quick', '2 of 2 ready', { replyTo: card });
  const aboutS2 = model.requests.slice(before).filter((one) => /Use it/.test(JSON.stringify(one)));
  expect(aboutS2).toEqual([]);

  telegram.press(summary, 'Merge all');
  await telegram.next(/No result is ready[^]*changed since that card/);
  const offer = await telegram.ask('/merge s2', 'Merge them together?');
  expect(labels(offer)).toEqual(['Merge these 2']);
  await telegram.ask('/merge all', 'Merged 2 specs');
  expect([git('show', 'main^:cache.js'), git('show', 'main:user.js')]).toEqual(['quick', 'user']);
});
