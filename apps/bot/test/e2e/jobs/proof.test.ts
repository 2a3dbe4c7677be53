import { finishSpec, heldStep, testWithSandbox } from '@citadel/test-kit';
import { gitStage, sh, write } from './git-stage';

const testOf = (name: string, body: string) => `const assert = require('node:assert');
const { price } = require('./price.js');
require('node:test').test('${name}', () => { ${body} });
`;
const FILES = {
  'price.js': 'exports.price = (n) => {\n  return n * 10;\n};\n',
  'old.test.js': testOf('one costs ten', 'assert.equal(price(1), 10);'),
};
const CHANGE = write(
  'discount.js',
  'exports.price = (n) => {\n  if (n >= 5) return n * 9;\n  return n * 10;\n};\n',
);
const APPLY = sh('mv discount.js price.js');
const HOLLOW = write('new.test.js', testOf('five cost less', 'price(5);'));
const HONEST = write(
  'new.test.js',
  testOf('five cost less', 'assert.deepEqual([price(4), price(5)], [40, 45]);'),
);

const shop = () =>
  gitStage({
    files: FILES,
    settings: { checks: ['node --test'] },
    specs: [{ id: 's1', proof: undefined, files: ['price.js', 'old.test.js'] }],
  });

/** The card of a change on which the developer insists, and with which the reviewer agrees. */
async function cardFor(...steps) {
  const { telegram, model } = await shop();
  model.on('Implement spec', CHANGE, APPLY, ...steps, finishSpec(), finishSpec());
  const { text } = await telegram.ask('/run s1', 'merge · s1');
  return { telegram, text, lines: text.split('\n') };
}

for (const [what, steps, reason, detail] of [
  ['no test', [], 'No test fails without the change.', '1 of 1 criterion met'],
  [
    'a deleted old test',
    [HONEST, sh('rm old.test.js')],
    'An old test no longer passes as it was written.',
    '"one costs ten" (old.test.js) is gone',
  ],
] as const) {
  testWithSandbox(`a change with ${what} is not ready, and the card says why`, async () => {
    const { telegram, text, lines } = await cardFor(...steps);
    expect(lines.slice(0, 3)).toEqual(['🧐 Look before you merge · s1', 'Add a cache', reason]);
    expect(text).toContain(detail);
    await telegram.ask('/status', `Look before you merge. ${reason}`);
  });
}

testWithSandbox(
  'a hollow test goes back once, also across a kill -9, and is not ready',
  async () => {
    const { telegram, model, bot, start } = await shop();
    const held = heldStep();
    model.on('Implement spec', CHANGE, APPLY, HOLLOW, finishSpec(), held.step);
    telegram.say('/run s1');
    await held.reached;
    expect(model.requests.at(-1).toolResults.at(-1).text).toMatch(/^Not accepted yet/);
    await bot.kill('SIGKILL');

    const isDeveloper = ({ tools }) => tools.some((name) => name.endsWith('finish_spec'));
    model.on(isDeveloper, finishSpec());
    await start();
    const { text } = await telegram.next('merge · s1');
    expect(model.requests.findLast(isDeveloper).toolResults).toMatchObject([
      { text: expect.stringMatching(/^Accepted/) },
    ]);
    expect(text.split('\n').slice(0, 3)).toEqual([
      '🧐 Look before you merge · s1',
      'Add a cache',
      'No test fails without the change.',
    ]);
    expect(text).toContain('1 of 1 criterion met');
  },
);

testWithSandbox('an honest change is ready, and adding a test earns no warning', async () => {
  const { text, lines } = await cardFor(HONEST);
  expect(lines[0]).toBe('🏁 Ready to merge · s1');
  expect(text).toMatch(
    /Fails without the change: "five cost less"\n.*noticed (\d) of \1 deliberate/,
  );
  expect(text).not.toMatch(/⚠️.*new\.test\.js/);
});
