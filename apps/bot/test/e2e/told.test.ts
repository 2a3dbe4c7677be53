import {
  citadelTool,
  finishSpec,
  scratchRepository,
  specBlock,
  startCitadel,
  tool,
} from '@citadel/test-kit';

test('workers know the checks, a result, the history and the commands, and the card shows a request', async () => {
  const { dir } = scratchRepository({
    'package.json': { scripts: { test: 'true' } },
    'CLAUDE.md': 'See @logo.png',
    'logo.png': '\0',
    '.claude/commands/relnotes.md': 'Write the release notes for $ARGUMENTS.',
  });
  const { model, telegram, specs } = await startCitadel({ dir });
  const bash = (command: string) => tool('Bash', { command });
  const review = (verdict: string) =>
    citadelTool('submit_review', { verdicts: [{ criterion: 1, verdict, note: 'As asked.' }] });
  const last = (words: string) => model.requests.findLast(({ prompt }) => prompt.includes(words));
  model.on('Plan a greeting', specBlock({ acceptance: ['It is red'], files: ['greeting'] }));
  model.on('Implement spec', bash('echo red > greeting'), finishSpec('It greets.'));
  model.on('The owner writes', bash('echo plain > greeting'), finishSpec('No colour.'));
  model.on('Review the result', ({ prompt }) =>
    review(prompt.includes('+red') ? 'met' : 'withdrawn'),
  );

  telegram.say('/c Plan a greeting');
  telegram.press(await telegram.next('Draft'), 'Approve and run');
  telegram.say('Drop the colour', { replyTo: await telegram.next('Review: 1 of 1') });
  const card = await telegram.next('You asked: Drop the colour');
  expect(card.text).toMatch(/It is red: withdrawn[^]*It greets[^]*No colour/);
  expect(last('Plan a greeting').system).toContain('checks on every job:\n- npm test');
  expect(last('Implement spec').system).not.toMatch(/run_spec|conversation with the owner/);

  const [{ id }] = specs();
  const calls = [{}, { id }, { id, file: 'greeting' }].map((it) => citadelTool('read_spec', it));
  model.on('merge it?', [...calls, citadelTool('git_history', {})], 'Yes, merge.');
  telegram.say('/c Should I merge it?');
  await telegram.next('Yes, merge.');
  expect(last('merge it?').toolResults.map(({ text }) => text)).toEqual([
    expect.stringContaining(id),
    expect.stringMatching(/Drop the colour[^]*`npm test`: passed[^]*is withdrawn[^]*\+plain/),
    expect.stringMatching(/^diff --git a\/greeting/),
    expect.stringMatching(/First commit[^]*package\.json/),
  ]);

  model.on(
    'Write the release notes for 1.2.',
    bash('echo Notes > $TMPDIR/notes.txt'),
    citadelTool('send_file', { path: '$TMPDIR/notes.txt' }),
    ({ toolResults }) => `The file: ${toolResults[1].text}`,
  );
  telegram.say('/d /relnotes 1.2');
  expect((await telegram.next('The file:')).text).toContain('Sent.');
  expect(telegram.transcript().match(/logo.png: Not readable as text/g)).toHaveLength(1);
});
