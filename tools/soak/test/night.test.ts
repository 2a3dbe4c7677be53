import { plan } from '../night/plan';
import { areInOrder, missed, ranTwice } from '../night/score';

const seen = (...acts: string[]): any[] =>
  acts.map((text) => text.split(' ')).map(([step, act, life = 0]) => ({ step, act, life: +life }));
const [good, bad, held]: any[] = ['passes', 'fails', 'waits'].map((fate) => ({ fate }));

test.each([
  [[], ['developer writes', 'checks runs', 'proof a', 'proof b', 'proof over', 'review judges']],
  [[], ['review judges', 'review judges 1']],
  [[], ['checks runs', 'proof a', 'checks runs 1', 'proof a 1']],
  [[], ['developer writes', 'base runs', 'developer hands-in']],
  [['base'], ['checks runs', 'base runs 1']],
  [['checks'], ['checks runs', 'checks runs']],
  [['checks'], ['proof over', 'checks runs 1']],
  [['developer'], ['checks runs', 'developer hands-in 1']],
  [['review'], ['review judges', 'review over', 'review judges 1']],
])('%j ran twice in %j', (steps, acts) => {
  expect(ranTwice(good, seen(...acts))).toEqual(steps);
});

test('work that fails is checked four times, and once more for a kill', () => {
  const checks = (count: number, life = 0) => seen(...Array(count).fill(`checks runs ${life}`));
  expect([missed(bad, checks(3)), missed(bad, checks(4))]).toEqual([['checks'], []]);
  expect(ranTwice(bad, checks(5))).toEqual(['checks']);
  expect(ranTwice(bad, [...checks(2), ...checks(3, 1)])).toEqual([]);
});

test('a step that nobody saw is missed, and so is any of a held spec', () => {
  expect(missed(good, seen('developer writes', 'checks runs'))).toEqual(['proof', 'review']);
  expect(missed(held, seen('base runs'))).toEqual(['base']);
});

test('a night follows from its seed, and lands only with each commit after those it needs', () => {
  const { parts, blows } = plan({ kills: 5, seed: 1 });
  const count = (what: string) => blows.filter((blow) => blow.what.includes(what)).length;
  expect([parts.length, count('kill'), count('limit')]).toEqual([20, 5, 2]);
  expect(plan({ kills: 5, seed: 1 })).toEqual({ parts, blows });

  const commits = parts
    .filter(({ fate }) => fate === 'passes')
    .sort((a, b) => a.adds - b.adds)
    .map(({ key }) => ({ key, files: [`src/${key}.js`, `test/${key}.test.js`] }));
  const orders = [commits, commits.toReversed(), commits.slice(1)];
  expect(orders.map((order) => areInOrder(parts, order))).toEqual([true, false, false]);
});
