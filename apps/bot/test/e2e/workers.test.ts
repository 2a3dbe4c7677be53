import { spawnSync } from 'node:child_process';
import {
  heldStep,
  registryFile,
  rolesFile,
  scratchDir,
  setStage,
  specQueue,
  startCitadel,
  startWorkersAhead,
  tool,
  until,
} from '@citadel/test-kit';

startWorkersAhead();

test('three workers start ahead, unless that is turned off', async () => {
  const stage = await setStage();
  const agentsOf = ({ child }) =>
    String(spawnSync('pgrep', ['-P', String(child.pid), '-f', 'stream-json']).stdout).match(
      /\d+/g,
    ) ?? [];
  stage.model.on('hello', 'Hi.');

  const eager = await stage.start();
  await until(() => agentsOf(eager).length === 3);
  await eager.kill();

  const lean = await stage.start({ CITADEL_START_AHEAD: 'Off' });
  stage.telegram.say('/c hello');
  await stage.telegram.next('Hi.');
  expect(agentsOf(lean)).toHaveLength(1);
  await lean.kill();

  await expect(stage.start({ CITADEL_START_AHEAD: 'no' })).rejects.toThrow('"on" or "off"');
});

const history = (request) => JSON.stringify(request.messages);

test('every field of a worker takes effect', async () => {
  const outside = scratchDir({ 'notes.txt': 'from outside' });
  const citadel = await startCitadel({
    files: {
      ...registryFile({
        id: 'auditor',
        label: 'Auditor',
        icon: '🕵️',
        type: 'chat',
        model: 'claude-test-model',
        tools: ['Read'],
        system_prompt_skill: 'audit.md',
        prompt_style: 'gsd',
        output_format: 'stream-json',
        focus_dirs: ['src', outside],
        log_category: 'audits',
      }),
      'config/skills/audit.md': 'Trust nothing.',
      'CLAUDE.md': 'House rule: tabs.',
      ...specQueue({ id: 'spec1' }, { id: 'idea', status: 'draft' }),
    },
  });
  citadel.model.on('look', tool('Read', { file_path: `${outside}/notes.txt` }), 'Seen.');
  const answer = await citadel.telegram.ask('/w:auditor look', 'Seen.');

  const request = citadel.model.requests.at(-1);
  expect(answer.text).toMatch(/^🕵️ Auditor\n› Read .*\n\nSeen\.$/);
  expect(request.model).toBe('claude-test-model');
  expect(request.tools.sort()).toEqual([
    'Read',
    'mcp__citadel__git_history',
    'mcp__citadel__propose_note',
    'mcp__citadel__propose_routine',
    'mcp__citadel__read_spec',
    'mcp__citadel__run_spec',
    'mcp__citadel__send_file',
  ]);
  expect(request.system).toContain('Trust nothing.');
  expect(request.system).toContain(`src, ${outside}`);
  expect(request.system + history(request)).toContain('House rule: tabs.');
  expect(request.prompt).toContain('"id":"spec1"');
  expect(request.prompt).not.toContain('idea');
  expect(request.toolResults[0].text).toContain('from outside');
  expect(citadel.log('audits').map((entry) => entry.event ?? entry.role)).toEqual([
    'ceo',
    'run_start',
    'tool_use',
    'tool_result',
    'run_end',
    'auditor',
  ]);
});

test('a `history` worker with `text` output gets no specs, and shows only its answer', async () => {
  const { telegram, model } = await startCitadel({ files: specQueue({ id: 'spec1' }) });
  model.on('look', ['Let me see.', tool('Glob', { pattern: '*' })], 'Seen.');
  const answer = await telegram.ask('/w ui-designer look', 'Seen.');
  expect(answer.text).toBe('🎨 UI/UX Designer\nSeen.');
  expect(model.requests[0].prompt).toBe('look');
  expect(model.requests[0].tools).not.toContain('mcp__citadel__run_spec');
});

test('at max_turns the chat offers Continue, which works once', async () => {
  const { telegram, model } = await startCitadel({
    files: registryFile({ id: 'consultant', max_turns: 2 }),
  });
  model.on('dig', ...Array(5).fill(tool('Glob', { pattern: '*' })));
  model.on('Continue the last request', 'Found it.');
  const card = await telegram.ask('/c dig', 'limit of 2 turns');
  telegram.press(card, 'Continue');
  await telegram.next('Found it.');
  expect(history(model.requests.at(-1))).toContain('dig');
  telegram.press(card, 'Continue');
  await telegram.next('already been dealt with');
});

test('activeRole, /role, addressing and replies decide who gets plain text', async () => {
  const citadel = await startCitadel({
    files: rolesFile({ defaults: { activeRole: 'ui-designer' } }),
  });
  const { telegram } = citadel;
  const fromDesigner = await telegram.ask('hello', 'Designer\nUnderstood');
  await telegram.ask('/c hello', 'Consultant\nUnderstood');
  await telegram.ask('and then?', 'Consultant\nUnderstood');

  await telegram.ask('/role developer', 'go to 🛠️ Developer');
  expect((await telegram.ask('/workers')).text).toContain('Developer (active)');
  await telegram.ask('why?', 'Designer\nUnderstood', { replyTo: fromDesigner });
  await telegram.ask('/c', 'go to 💬 Consultant');
  expect((await telegram.ask('/role')).text).toContain('Its thread has 2 messages');
  expect(citadel.model.requests).toHaveLength(4);
});

test('a thread keeps its history until /new', async () => {
  const { telegram, model } = await startCitadel();
  await telegram.ask('/c remember walrus', 'Understood');
  await telegram.ask('what was it?', 'Understood');
  expect(history(model.requests.at(-1))).toContain('walrus');
  await telegram.ask('/new', 'new thread');
  await telegram.ask('what was it?', 'Understood');
  expect(history(model.requests.at(-1))).not.toContain('walrus');
});

test("a busy worker's messages wait in order, while another worker answers", async () => {
  const { telegram, model } = await startCitadel();
  const held = heldStep('Answer one.');
  model.on('one', held.step);
  model.on('two', 'Answer two.');
  model.on('three', 'Answer three.');
  telegram.say('/c one');
  await held.reached;
  await telegram.ask('/c two', 'Queued behind 1 message');
  await telegram.ask('/c three', 'Queued behind 2 messages');
  await telegram.ask('/w:ui-designer hello', 'Designer\nUnderstood');
  expect((await telegram.ask('/status', 'Status')).text).toContain('2 messages queued');

  held.release();
  await telegram.next('Answer three.');
  expect(telegram.messages.flatMap(({ text }) => /Answer (\w+)/.exec(text)?.[1] ?? [])).toEqual([
    'one',
    'two',
    'three',
  ]);
});

test('/stop ends what runs and what waits, and the worker serves the next message', async () => {
  const { telegram, model } = await startCitadel();
  const held = heldStep();
  model.on('slow', held.step);
  telegram.say('/c slow');
  await held.reached;
  await telegram.ask('/c never', 'Queued');
  await telegram.ask('/stop', 'Stopped');
  await telegram.ask('/c next', 'Understood');
  expect(model.requests.map(({ prompt }) => prompt)).toEqual(['slow', 'next']);
  await telegram.ask('/stop', 'Nothing is running');
});

test('an unknown or incomplete command gets help, and reaches no worker', async () => {
  const { telegram, model } = await startCitadel();
  await telegram.ask('/aprove abc', 'Did you mean /approve?');
  await telegram.ask('/merge', 'Write it as: /merge <id>');
  await telegram.ask('/w:nobody hello', 'has no worker "nobody"');
  await telegram.ask('/help', '/approve <id>');
  expect(model.requests).toEqual([]);
});

test('a running turn keeps its settings; the next has the new ones, and its history', async () => {
  const citadel = await startCitadel();
  const { telegram, model } = citadel;
  const held = heldStep(tool('Glob', { pattern: '*' }));
  model.on('walrus', held.step, 'First done.');
  telegram.say('/c walrus');
  await held.reached;
  citadel.write({
    'config/skills/consultant_system.md': 'Speak like a pirate.',
    ...registryFile({ id: 'consultant', model: 'claude-new', tools: ['Grep'] }),
  });
  await citadel.bot.prints('Reloaded');
  held.release();
  await telegram.next('First done.');
  expect(model.requests.at(-1).model).not.toBe('claude-new');

  await telegram.ask('/c again', 'Understood');
  const request = model.requests.at(-1);
  expect(request).toMatchObject({ model: 'claude-new', system: expect.stringContaining('pirate') });
  expect(request.tools.sort()).toEqual([
    'Grep',
    'mcp__citadel__git_history',
    'mcp__citadel__propose_note',
    'mcp__citadel__propose_routine',
    'mcp__citadel__read_spec',
    'mcp__citadel__send_file',
  ]);
  expect(history(request)).toContain('walrus');
});

test('a broken registry is reported once while the last good one serves, and stops a start', async () => {
  const stage = await setStage({ files: registryFile({ id: 'poet', type: 'chat' }) });
  const { telegram } = stage;
  const bot = await stage.start();
  stage.write(registryFile({ id: 'poet', type: 'chat', tools: ['Bash'] }));
  const warning = await telegram.next('last good configuration');
  expect(warning.text).toMatch(/workers_registry\.json[^]*poet[^]*tools/);
  await telegram.ask('/w poet hello', 'Understood');
  expect(telegram.messages.filter(({ text }) => text.includes('last good'))).toHaveLength(1);

  await bot.kill();
  const again = stage.spawn();
  expect(await again.exited).toBe(1);
  expect(warning.text).toContain(
    again
      .output()
      .trim()
      .replace(/^error: /, ''),
  );
});

test('only the owner is served', async () => {
  const { telegram, model } = await startCitadel();
  telegram.say('/c hello', { from: 666 });
  telegram.say('/workers', { from: 666 });
  await telegram.ask('/status', 'Status');
  expect(telegram.messages).toHaveLength(1);
  expect(model.requests).toEqual([]);
});
