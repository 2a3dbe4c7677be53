import {
  citadelTool,
  finishSpec,
  heldStep,
  rolesFile,
  scratchRepository,
  setStage,
  specBlock,
  specQueue,
  startCitadel,
  testWithSandbox,
  tool,
  until,
  startWorkersAhead,
} from '@citadel/test-kit';

startWorkersAhead();

const ISO = expect.stringMatching(/^\d{4}-\d\d-\d\dT.*Z$/);

testWithSandbox('consult, approve, implement: the spec becomes done', async () => {
  const citadel = await startCitadel({ files: rolesFile({ checks: ['test -f cache.js'] }) });
  const { telegram, model, dir } = citadel;
  model.on('how should we add caching?', `Use a **Map**.\n\n${specBlock()}`);

  const answer = await telegram.ask('/c how should we add caching?', 'Use a Map.');
  const card = await telegram.next('Draft');
  const [{ id }] = citadel.specs();
  expect(answer.text).toBe('💬 Consultant\nUse a Map.');
  expect(card.text).toContain(id);
  expect(card.text).toContain('1. cache.js exists');

  await telegram.ask(`/approve ${id}`, 'Approved');
  model.on('implement it', citadelTool('run_spec', { id, note: 'Keep it small.' }), 'Queued.');
  model.on(
    `Implement spec ${id}`,
    tool('Write', { file_path: `${dir}/cache.js`, content: 'export const cache = new Map();\n' }),
    finishSpec('Added the cache.'),
  );
  const result = await telegram.ask('/d implement it', '✅ Done');

  expect(result.text).toContain('test -f cache.js');
  expect(citadel.read('cache.js')).toContain('new Map()');
  expect(model.requests.find(({ prompt }) => prompt.includes('Implement spec')).prompt).toContain(
    'Keep it small.',
  );
  const thread = JSON.parse(citadel.read('state/consultant_thread.json'));
  expect(thread).toMatchObject({ threadId: expect.any(String), startedAt: ISO, messageCount: 1 });
  expect(JSON.parse(citadel.read('state/active_role.json'))).toEqual({
    role: 'developer',
    since: ISO,
  });
  expect(citadel.specs()).toMatchObject([
    {
      id: expect.stringMatching(/^[a-z0-9]{8}$/),
      status: 'done',
      consultantThread: thread.threadId,
    },
  ]);
  expect(citadel.log('specs')).toMatchObject([
    { ts: ISO, event: 'created', specId: id, title: 'Add a cache' },
    { event: 'approved', specId: id, by: 'ceo' },
    { event: 'executing', specId: id },
    { event: 'done', specId: id },
  ]);
  expect(citadel.log('consultant')).toMatchObject([
    { ts: ISO, role: 'ceo', text: 'how should we add caching?' },
    { event: 'run_start' },
    { event: 'run_end', outcome: 'answered' },
    { role: 'consultant', text: expect.stringContaining('Use a **Map**.'), specs: [id] },
  ]);
  const job = citadel.log('developer').filter(({ specId }) => specId === id);
  expect(job).toContainEqual(expect.objectContaining({ event: 'tool_use', tool: 'Write' }));
  expect(job.find(({ event }) => event === 'run_end').costUsd).toBeGreaterThan(0);
});

test('/run all runs the approved specs one at a time, in order, and leaves drafts alone', async () => {
  const citadel = await startCitadel({
    files: specQueue({ id: 'first' }, { id: 'idea', status: 'draft' }, { id: 'second' }),
  });
  const { telegram, model } = citadel;
  const held = heldStep(finishSpec());
  model.on('Implement spec first', held.step);
  model.on('Implement spec second', finishSpec());

  telegram.say('/run all');
  await held.reached;
  const status = await telegram.ask('/status', 'Status');
  expect(status.text).toMatch(/first Add a cache: running for[^]*second Add a cache: queued/);
  held.release();
  await telegram.next('Done · second');

  expect(citadel.specs().map(({ status }) => status)).toEqual(['done', 'draft', 'done']);
  expect((await telegram.next('Done · first')).text).toContain('Nothing was checked');
});

test.each([
  ['is blocked', [finishSpec('No database here.', 'blocked')], 'Blocked'],
  ['ends without finish_spec', ['All done, trust me.'], 'Failed'],
])('a job that %s returns its spec to approved, with the reason', async (_, steps, title) => {
  const citadel = await startCitadel({ files: specQueue({ id: 'spec1' }) });
  citadel.model.on('Implement spec', ...steps);
  await citadel.telegram.ask('/run spec1', title);
  expect(citadel.specs()).toMatchObject([{ status: 'approved', reason: expect.any(String) }]);
});

test('the developer cannot run a spec that is only a draft', async () => {
  const citadel = await startCitadel({ files: specQueue({ id: 'idea', status: 'draft' }) });
  citadel.model.on('go', citadelTool('run_spec', { id: 'idea' }), 'I tried.');
  await citadel.telegram.ask('/d go', 'I tried.');
  expect(citadel.model.requests.at(-1).toolResults).toEqual([
    { isError: true, text: expect.stringContaining('Only an approved spec can run') },
  ]);
  expect(citadel.specs()[0].status).toBe('draft');
});

test('/stop ends a job and keeps its work, and Resume finishes it', async () => {
  const citadel = await startCitadel({ files: specQueue({ id: 'spec1' }) });
  const { telegram, model, dir } = citadel;
  const held = heldStep();
  model.on(
    'Implement spec',
    tool('Write', { file_path: `${dir}/cache.js`, content: '1' }),
    held.step,
  );
  telegram.say('/run spec1');
  await held.reached;

  const card = await telegram.ask('/stop spec1', 'Stopped');
  expect(citadel.specs()[0].status).toBe('approved');
  expect(citadel.read('cache.js')).toBe('1');

  model.on('Go on with the job', finishSpec());
  telegram.press(card, 'Resume');
  await telegram.next('✅ Done');
  expect(citadel.specs()[0].status).toBe('done');
});

test('the state folder keeps itself out of git', async () => {
  const repository = scratchRepository({ 'a.txt': 'a' });
  const citadel = await startCitadel({ dir: repository.dir });
  citadel.model.on('plan', specBlock());
  await citadel.telegram.ask('/c plan', 'Draft');
  expect(citadel.has('state/spec_queue.json')).toBe(true);
  expect(repository.git('status', '--porcelain')).toBe('');
});

test('a project that tracks its own state folder is refused, and served with --state-dir', async () => {
  const { dir, git } = scratchRepository({ 'state/machine.js': '1' });
  const refused = (await setStage({ dir })).spawn();
  expect(await refused.exited).toBe(1);
  expect(refused.output()).toMatch(/already tracks .*state in git[^]*--state-dir/);

  const citadel = await startCitadel({ dir, args: ['--state-dir', '.citadel'] });
  citadel.model.on('plan', specBlock());
  await citadel.telegram.ask('/c plan', 'Draft');
  expect(citadel.has('.citadel/spec_queue.json')).toBe(true);
  expect(git('status', '--porcelain', '--ignored')).toBe('!! .citadel/');
});

test('without a token, the same commands work in the terminal', async () => {
  const stage = await setStage({ env: { TELEGRAM_BOT_TOKEN: undefined } });
  stage.model.on('plan', `Here it is.\n${specBlock()}`);
  const bot = stage.spawn();
  bot.child.stdin.write('/c plan\n');
  await bot.prints('Approve and run');
  // On a slow machine, a progress message's Stop button has taken the first number.
  bot.child.stdin.write(`${/\[(\d+)\] Approve /.exec(bot.output())[1]}\n`);
  await until(() => stage.specs()[0].status === 'approved');
  bot.child.stdin.end('/c one more thing\n');

  expect(await bot.exited).toBe(0);
  expect(bot.output()).toContain('Understood.');
  expect(bot.output()).toContain(`${stage.dir}/config/workers_registry.json`);
});

test('with no Claude login, the start and the chat both say how to get one', async () => {
  const { bot, telegram } = await startCitadel({ env: { ANTHROPIC_API_KEY: undefined } });
  await bot.prints(/not logged in.*citadel login/);
  expect((await telegram.ask('/c hello', '⚠️')).text).toContain('citadel login');
});
