import { COMMANDS } from '@citadel/router';
import {
  finishSpec,
  scratchRepository,
  specBlock,
  specQueue,
  startCitadel,
  tool,
  until,
  writeFiles,
} from '@citadel/test-kit';
import { labels, requestWith } from './parts';

test('lists and bare commands offer buttons, which still work after a restart', async () => {
  const done = Array.from({ length: 9 }, (_, n) => ({ id: `old${n}`, status: 'done' }));
  const citadel = await startCitadel({
    files: specQueue(
      { id: 'idea', title: 'An idea', status: 'draft' },
      { id: 'poor', title: 'A poor idea', status: 'draft' },
      { id: `ready-${'x'.repeat(70)}`, title: 'Ready' },
      ...done,
    ),
  });
  const { telegram, model } = citadel;
  const press = (message, label, match) => (
    telegram.press(message, label),
    telegram.upcoming(match)
  );
  model.on('Implement spec', finishSpec());

  const specs = await telegram.ask('/specs', 'page 1 of 2');
  expect(labels(specs).slice(0, 3)).toEqual(['A poor idea', 'An idea', 'Ready']);
  const workers = await telegram.ask('/workers', 'Workers');
  const approve = await telegram.ask('/approve', 'want to approve');
  const reject = await telegram.ask('/reject', 'want to reject');
  const run = await telegram.ask('/run', 'want to run');
  const spec = await telegram.ask('/spec', 'Or pick one');
  expect([labels(approve), labels(run)]).toEqual([
    ['A poor idea', 'An idea', 'All of them'],
    ['Ready'],
  ]);
  expect(labels(await telegram.ask('/w', 'Or pick one'))).toEqual(labels(workers));
  expect((await telegram.ask('/status', 'Status')).text).toMatch(/2 drafts.*\n1 approved spec /);
  await until(() => telegram.menu.length);
  expect(telegram.menu.map(({ command }) => command)).toEqual(COMMANDS.map(({ name }) => name));

  await citadel.bot.kill('SIGKILL');
  await citadel.start();
  expect(await press(specs, 'Next', 'page 2 of 2')).toBe(specs);
  expect(await press(specs, 'Previous', 'page 1 of 2')).toBe(specs);
  await press(workers, 'Reviewer', /Plain messages go to .*Reviewer/);
  await press(spec, 'Add a cache', 'Done · old8');
  await press(reject, 'A poor idea', 'Rejected');
  const card = await press(approve, 'An idea', 'Draft · idea');
  await press(card, 'Approve', 'Approved');
  await press(card, 'Approve', 'already approved');
  await press(run, 'Ready', '✅ Done · ready');
  await press(run, { data: 'unknown' }, 'expired');

  const statuses = citadel.specs().map(({ status }) => status);
  expect(statuses.slice(0, 3)).toEqual(['approved', 'rejected', 'done']);
  await until(() => telegram.acknowledged.length === 10);
});

test('a reply to a card, or Revise, asks its author, and the new card shows what changed', async () => {
  const citadel = await startCitadel();
  const { telegram, model } = citadel;
  model.on('plan', specBlock());
  const card = await telegram.ask('/w ui-designer plan', 'Draft');
  const [{ id }] = citadel.specs();
  await telegram.ask('/d', 'Plain messages');

  const acceptance = ['cache.js exists', 'It evicts'];
  model.on('bound it', specBlock({ revises: id, approach: 'Keep results in an LRU.', acceptance }));
  const second = await telegram.ask('bound it', 'revision 2', { replyTo: card });
  expect(requestWith(model, 'bound it').prompt).toContain(`"revises": "${id}"`);
  expect(citadel.log('ui-designer')).toContainEqual(expect.objectContaining({ text: 'bound it' }));
  expect(second.text).toMatch(/What changed\napproach: .*Map.*LRU.*\n\+ acceptance: It evicts/);
  await telegram.ask('/approve', 'was revised', { replyTo: card });

  telegram.press(second, 'Revise');
  await telegram.next('What should change');
  await telegram.ask('', 'sticker', { sticker: true });
  model.on('rename it', specBlock({ revises: id, title: 'Add an LRU' }));
  const third = await telegram.ask('rename it', 'revision 3');
  expect(requestWith(model, 'rename it').prompt).toContain(`"revises": "${id}"`);

  telegram.press(third, 'Revise');
  telegram.press(await telegram.next('What should change'), 'Never mind');
  await telegram.ask('something else', 'Understood.');
  expect(requestWith(model, 'something else').prompt).not.toContain('"revises"');
  await telegram.ask('/approve', 'Approved', { replyTo: third });
  expect(citadel.specs()).toMatchObject([{ status: 'approved', revision: 3 }]);
});

test('in reply to a card a command needs no id, and a bare /diff offers the results', async () => {
  const { dir } = scratchRepository({ 'a.txt': 'a', '.gitignore': 'state' });
  writeFiles(dir, specQueue({ id: 'good' }, { id: 'poor', status: 'draft' }));
  const citadel = await startCitadel({ dir });
  const { telegram, model } = citadel;
  model.on('Implement spec', tool('Write', { file_path: 'cache.js', content: '1' }), finishSpec());

  const draft = await telegram.ask('/spec poor', 'Draft');
  await telegram.ask('/reject g00d', 'no spec "g00d"', { replyTo: draft });
  await telegram.ask('/reject too slow', 'Rejected poor', { replyTo: draft });
  expect(JSON.stringify(citadel.specs()[1])).toContain('"too slow"');

  const result = await telegram.ask('/run good', (card) => labels(card).includes('Discard'));
  telegram.press(await telegram.ask('/diff', 'no uncommitted changes'), 'Diff: Add a cache');
  await telegram.next('Diff · good');
  const merged = await telegram.ask('/merge', 'Merged · good', { replyTo: result });
  expect(citadel.has('cache.js')).toBe(true);
  await telegram.ask('/undo', 'Undone', { replyTo: merged });
  expect(citadel.has('cache.js')).toBe(false);
});
