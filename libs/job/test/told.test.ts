import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { accountOf, whyNotReady } from '@citadel/spec-store';
import {
  apiError,
  citadelTool,
  finishSpec,
  scratchRepository,
  tool,
  writeFiles,
} from '@citadel/test-kit';
import { mergeJob, runJob, stackResults } from '../src';
import { runWith, setUp } from './fixture';

const bash = (command: string) => tool('Bash', { command });
const submit = (second: string, more = {}) =>
  citadelTool('submit_review', {
    verdicts: ['met', second].map((verdict, at) => ({ criterion: at + 1, verdict })),
    ...more,
  });
const TOO_LONG = apiError(400, 'prompt is too long: 1000001 tokens > 1000000 maximum');
const marks = (value: unknown) =>
  JSON.stringify(value)
    .match(/(?<=~)[a-z-]+/g)
    ?.join(' ');

test('a change request takes the review to the developer, amends the spec, and joins the commit', async () => {
  const { dir, git } = scratchRepository({ answer: '1\n' });
  const { order, host, model } = await setUp(dir, { checks: ['grep 2 answer'] });
  const findings = [{ severity: 'note', text: 'It has no unit.', file: 'answer' }];
  model.on('Implement spec', bash('echo 2 > answer'), finishSpec('The answer is two.'));
  model.on('The owner writes', bash('echo 2 m > answer'), finishSpec('It has a unit.'));
  model.on('Review the result', submit('withdrawn'), submit('unclear', { findings }));
  model.on(/Review the result[^]*Drop criterion 2/, submit('withdrawn'));

  await runJob(order, host);
  expect(model.requests.at(-1).toolResults[0].text).toContain('has withdrawn nothing');
  const followUp = 'Fix what the reviewer found. Drop criterion 2.\n\n> A forwarded text';
  const { evidence } = await runJob({ ...order, followUp }, host);

  expect(model.requests.find(({ prompt }) => prompt.includes('The owner writes')).prompt).toMatch(
    /Note \(answer\): It has no unit[^]*Criterion 2, .* is unclear[^]*The answer is two/,
  );
  const review = model.requests.findLast(({ prompt }) => prompt.includes('Review the result'));
  expect(review.prompt).toMatch(/Fix what the reviewer found[^]*It has no unit/);
  expect([evidence.amendments, whyNotReady(evidence)]).toEqual([[followUp], undefined]);
  await mergeJob(order, { commit: evidence.commit }, host);
  expect(git('log', '-1', '--format=%b').split('\n\n')).toEqual([
    'The answer is two.',
    'It has a unit.',
    'Asked for after the spec was approved:\n- Fix what the reviewer found. Drop criterion 2.',
    'Spec: abc12345',
  ]);
});

test("a job's account has each round once, and no remark that changed nothing", () => {
  const rounds = [
    { commit: 'a', summary: 'One.' },
    { commit: 'b', summary: 'One. Two.' },
  ];
  expect(accountOf({ rounds, commit: 'b', summary: 'The review is wrong.' })).toBe('One. Two.');
  expect(accountOf({ rounds, commit: 'c', summary: 'Stuck.' })).toBe('One. Two.\n\nStuck.');
  expect(accountOf({ summary: 'Outside git.' })).toBe('Outside git.');
});

test("workers get the base's instructions and the ignored ones, in a system prompt that jobs share", async () => {
  const { dir, git, commit } = scratchRepository(
    {
      '.gitignore': 'CLAUDE.local.md\n.claude/\n',
      'AGENTS.md': '~base @style.md',
      'style.md': '~style',
      'src/CLAUDE.md': '~nested',
    },
    { branch: 'master' },
  );
  symlinkSync('AGENTS.md', join(dir, 'CLAUDE.md'));
  commit();
  writeFiles(dir, { 'CLAUDE.local.md': '~local', '.claude/rules/a.md': '~ignored' });
  const { order, host, model } = await setUp(dir);
  git('switch', '--quiet', '--create', 'elsewhere');
  commit({ 'AGENTS.md': '~other-branch' });
  const plant =
    'mkdir lib; for f in style.md src/CLAUDE.md lib/AGENTS.md; do echo "~planted" > $f; done';
  model.on('Implement spec', bash(plant), ({ prompt }) => {
    // What the owner's folder holds of the job's work is no instruction either.
    if (prompt.includes('abc12345')) writeFiles(dir, { 'lib/AGENTS.md': '~planted' });
    return finishSpec();
  });

  await runJob(order, host);
  const spec = { ...order.spec, id: 'other', title: 'Another' };
  await runJob({ ...order, spec, dir: `${order.dir}-2` }, host);

  const [developer, reviewer, nextDeveloper, nextReviewer] = model.requests.filter(
    ({ turn }) => turn === 0,
  );
  expect(marks(developer)).toBe('base style ignored local');
  expect(marks(reviewer.system)).toBe('base style ignored local');
  expect(marks(reviewer.prompt.split('the files at hand')[1])).toBe('nested');
  // The first line is not cached, and differs with the prompt.
  const cached = ({ system, tools }) => [tools, system.replace(/^x-anthropic.*/, '')];
  expect([nextDeveloper, nextReviewer].map(cached)).toEqual([developer, reviewer].map(cached));
  expect(developer.prompt).toContain('for the branch master');
  expect(JSON.stringify(developer)).not.toMatch(/Main branch|\/sandbox|Co-Authored-By/);
});

test('a job on an unmerged result gets none of its instructions, and its reviewer gets the answers', async () => {
  const { dir } = scratchRepository({ 'AGENTS.md': '~base' });
  const { order, host, model } = await setUp(dir);
  await runWith(order, host, { 'AGENTS.md': '~planted', 'CLAUDE.md': '~added' });
  const { base } = (await stackResults(order, 'main', [order.spec.id])) as any;
  const options = ['Yes', 'No'].map((label) => ({ label, description: label }));
  const questions = [{ question: 'Drop it?', header: 'Scope', multiSelect: false, options }];
  const asks = tool('AskUserQuestion', { questions });
  model.on('Implement spec', asks, bash('echo 2 > answer'), finishSpec());

  const upper = { ...order, base, spec: { ...order.spec, id: 'upper' }, dir: `${order.dir}-2` };
  await runJob(upper, { ...host, options: { onQuestion: async () => 'Yes' } });

  expect(new Set(model.requests.map(marks))).toEqual(new Set(['base']));
  expect(model.requests.find(({ prompt }) => prompt.startsWith('Review')).prompt).toContain(
    'Yes (in answer to "Drop it?")',
  );
});

test('a developer whose history is compacted gets its spec again, however long', async () => {
  const { dir } = scratchRepository({ answer: '1\n' });
  const approach = `${'Take care.\n'.repeat(2000)}~end-of-approach`;
  const { order, host, model } = await setUp(dir, { spec: { approach } });
  const isCompacted = (request) => JSON.stringify(request.messages).includes('Half is done.');
  model.on('Implement spec', bash('echo 2 > answer'), bash('true'), bash('true'), TOO_LONG);
  // Claude Code keeps some of the last turns beside its summary.
  model.on(isCompacted, ...Array(4).fill(finishSpec()));
  model.on('TEXT ONLY', '<summary>Half is done.</summary>');

  const { outcome, reason } = await runJob({ ...order, followUp: 'Use ~blue' }, host);

  const after = JSON.stringify(model.requests.find(isCompacted).messages);
  expect(after).toMatch(/word for word[^]*~end-of-approach[^]*The answer is 2[^]*~blue/);
  expect([outcome, reason]).toEqual(['passed', undefined]);
});
