import type { TestResult } from '../../src/checks/reports';
import { findRewrites } from '../../src/proof/rewritten';
import { rewrittenAmong } from '../../src/proof/silenced';

const OLD: Record<string, { name: string; text: string }> = {
  'a.js': {
    name: 'price › adds up',
    text: `const { total } = require('./price');
const is = (a, b) => strictEqual(a, b);
describe('price', () => {
  it('adds up', (t) => {
    t.plan(3);
    is(total(2), 10);
    clear();
    is(total(2), 10);
    for (const row of [{ n: 1, is: 5 }, { n: 5, is: 1 }]) is(total(row.n), row.is);
    return get('/').expect(200);
  });
  it('is short', () => ok(short));
});`,
  },
  'a.py': {
    name: 'TestPrice › test_total[1]',
    text: `from price import total
class TestPrice:
    @mark.parametrize('n', [1, 2])
    def test_total(self, n):
        """Adds up."""
        assert total(n) == 5 * n
`,
  },
  'a_test.go': {
    name: 'shop › TestTotal',
    text: `package shop
import "testing"
func TestTotal(t *testing.T) {
	for _, c := range []row{{1, 5}, {5, 1}} {
		got, _ := Total(c.n)
		if got != c.want { t.Fail() }
	}
}`,
  },
  'a.rs': {
    name: 'shop › tests::adds',
    text: '#[cfg(test)] mod tests { #[test] fn adds() { for n in vec![1, 2] { assert_eq!(total(n), 5); } } }',
  },
  'ATest.java': {
    name: 'ATest › adds()',
    text: 'class ATest { @Test void adds() { assertEquals(5.0, total(1), 0.01); } }',
  },
};

async function namedAfter(file: string, from: string, to: string, status = 'passed') {
  const { name, text } = OLD[file];
  expect(text).toContain(from);
  const rewrites = await findRewrites([{ file, before: text, after: text.replace(from, to) }]);
  return [
    ...new Set(rewrittenAmong([{ name, status } as TestResult], rewrites).map((t) => t.name)),
  ];
}

test.each([
  ['a.js', 'is(total(2), 10)', 'ok(total(2))'],
  ['a.js', 'is(total(2), 10);', ''],
  ['a.js', 'is(total(2), 10);', '// is(total(2), 10);'],
  ['a.js', 'is(total(2), 10);', 'try { is(total(2), 10); } catch {}'],
  ['a.js', 'clear();', 'clear(); if (process.env.CI) return;'],
  ['a.js', '{ n: 1, is: 5 }', '{ n: 1, is: 1 }, { n: 5, is: 5 }'],
  ['a.js', '.expect(200)', ''],
  ['a.js', 'clear();', 'clear(); if (slow) { console.log("Later."); return; }'],
  ['ATest.java', '5.0', '50.'],
  ['a.js', '.expect(200)', '.expect(200).catch(() => {})'],
  ['a.py', '5 * n', '5 * n or True'],
  ['a.py', '5 * n', 'approx(5 * n, rel=1)'],
  ['a.py', '[1, 2]', '[1]'],
  ['a.py', '        assert', '        return\n        assert'],
  ['a_test.go', 't.Fail()', 't.Log("odd")'],
  ['a_test.go', '{1, 5}, ', ''],
  ['a.rs', 'assert_eq!(total(n), 5)', 'assert!(total(n) > 0)'],
  ['ATest.java', '0.01', '10'],
])('in %s, `%s` to `%s` names the test', async (file, from, to) => {
  expect(await namedAfter(file, from, to)).toEqual([OLD[file].name]);
});

test.each([
  ['a.js', 't.plan(3);', 't.plan(4); is(total(0), 0);'],
  ['a.js', "{ total } = require('./", "{ tax, total } = require('../"],
  ['a.js', '{ n: 1, is: 5 }', '{ n: 0, is: 0 }, { n: 1, is: 5 }'],
  ['a.js', '.expect(200)', ".expect(200).expect('ten')"],
  ['a.js', '() => ok(short)', 'async function () { ok(short); ok(await sweet); }'],
  ['a.js', "it('adds up', (t) => {", '// Why.\nit(\n  "adds up",\n  t => {'],
  [
    'a.js',
    "  it('is short'",
    "  it('is new', () => { if (old) return; ok(1); });\n  it('is short'",
  ],
  ['a.py', 'import total', 'import (tax, total)'],
  ['a.js', '{ n: 1, is: 5 }', '{ "n": 1.0, "is": 5 }'],
  [
    'a.js',
    "it('is short', () => ok(short));",
    "describe('size', () => { it('is short', () => ok(short)); });",
  ],
  ['ATest.java', '0.01', '.010'],
  ['a.py', '[1, 2]', '[1, 2, 3,]'],
  [
    'a.py',
    'n):\n        """Adds up."""',
    'n, capsys):\n        assert not capsys.readouterr().out',
  ],
  ['a_test.go', '_ := Total(c.n)', 'err := Total(c.n)\nif err != nil { t.Fail(); continue }'],
  ['a_test.go', '{1, 5}', '{0, 0}, {1, 5}'],
  ['a.rs', '[1, 2]', '[1, 2, 3]'],
  ['ATest.java', 'adds() {', 'adds() throws Exception { assertTrue(open());'],
])('in %s, `%s` to `%s` earns no warning', async (file, from, to) => {
  expect(await namedAfter(file, from, to)).toEqual([]);
});

test('a test that was skipped may be rewritten, and a helper is named by its file', async () => {
  expect(await namedAfter('a.js', 'clear();', '', 'skipped')).toEqual([]);
  expect(await namedAfter('a.js', 'strictEqual', 'equal')).toEqual(['a.js']);
});

test('a group may be spread over several files', async () => {
  const group = (...tests: string[]) => `describe('price', () => { ${tests.join('\n')} });`;
  const [a, b] = ["it('a', () => ok(a));", "it('b', () => ok(b));"];
  const edits = [
    { file: 'a.js', before: group(a, b), after: group(a) },
    { file: 'b.js', before: '', after: group(b) },
  ];
  expect(await findRewrites(edits)).toEqual([]);
});
