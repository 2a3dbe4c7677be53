import { findFaults, plant } from '../../src/proof/faults/find';
import { languageOf } from '../../src/proof/faults/languages';
import { spreadFaults } from '../../src/proof/faults/spread';
import { partTests } from '../../src/proof/faults/syntax';

const allLines = (text: string) => text.split('\n').map((_, at) => at + 1);
const find = (file: string, text: string, lines = allLines(text)) =>
  findFaults({ file, text, lines: new Set(lines) });
const shown = (faults: { from: string; to: string }[]) =>
  faults.map(({ from, to }) => `${from} → ${to}`.trim()).sort();

test.each([
  [
    'a.js',
    'function f(n) {\n if (n >= 10) return n * 2;\n save(n);\n}',
    ['* → /', '>= → >', 'n * 2 → undefined', 'n >= 10 → !(n >= 10)', 'save(n); →'],
  ],
  [
    'a.jsx',
    'const A = ({ a }) => {\n const b = <p>{a && <b />}</p>;\n return a === b;\n};',
    ['&& → ||', '=== → !==', 'a === b → undefined'],
  ],
  ['a.ts', 'const f = (a: 1): 2 => <2>g(a);', ['<2>g(a) → undefined as never']],
  ['a.tsx', 'function A() {\n return <p />;\n}', ['<p /> → undefined as never']],
  [
    'a.py',
    'def f(n, m):\n  if n not in m:\n    raise Bad()\n  self.n = n\n  k = m\n  return 1 if n else k',
    ['1 if n else k → None', 'n → (not (n))', 'not in → in', 'raise Bad() →', 'self.n = n →'],
  ],
  [
    'a.go',
    'package a\nfunc f(n int) (int, error) {\n if n < 1 {\n  return n, bad\n }\n if err != nil {\n  return 0, err\n }\n for ; ; n++ {\n  save(n)\n }\n return m, nil\n}',
    ['< → <=', 'bad → nil', 'm → m + 1', 'n < 1 → !(n < 1)', 'save(n) →'],
  ],
  [
    'a.rs',
    'fn f(n: u8) -> bool {\n if let Some(m) = g(n) {\n  save(m);\n }\n n > 1\n}',
    ['> → >=', 'n > 1 → !(n > 1)', 'save(m); →'],
  ],
  [
    'A.java',
    'class A {\n int f(int n) {\n  total += n;\n  save(n);\n  return ok ? n : m;\n }\n}',
    ['+= → -=', 'ok ? n : m → (ok ? n : m) + 1', 'ok → !(ok)', 'save(n); →'],
  ],
])('%s gets flipped conditions, moved boundaries and wrong values', async (file, text, faults) => {
  expect(shown(await find(file, text))).toEqual(faults);
});

test('a line that has none of those gets another literal', async () => {
  const text = 'const A = 9;\nconst B = "b";\nconst C = true;\nconst D = /d/g;\nconst E = 0xff;';
  expect(shown(await find('a.js', text))).toEqual([
    '"b" → "Xb"',
    '/d/g → /Xd/g',
    '9 → 10',
    'true → false',
  ]);
});

test.each([
  [
    'a.ts',
    `'use strict';
     import a from 'a';
     export * from 'b';
     const c = require('c');
     type T = 1 | 'a';
     // a > 1
     function f(n: 1) {
       console.log(n + 1);
       if (n > 1) { this.logger.warn('many'); }
     }
     if (import.meta.vitest) { test('a', () => expect(1 + 1).toBe(2)); }`,
  ],
  [
    'a.py',
    `"""Docs."""\n__all__ = ["f"]\ndef f(n: Literal[1]):\n  "Docs."\n  log.info("%s", n + 1)\ndef test_f():\n  f(1)\nif __name__ == "__main__":\n  f(1)`,
  ],
  [
    'a.go',
    'package a\nimport "log"\ntype T struct{ A [2]int `json:"a"` }\nfunc f(n int) {\n log.Printf("%d", n+1)\n}',
  ],
  [
    'a.rs',
    '#[doc = "a"]\nfn f(n: u8) {\n log::info!("{}", 1);\n}\n#[cfg(test)]\n// Why.\n#[allow(unused)]\nmod tests {\n fn g() -> u8 { 1 + 1 }\n}',
  ],
  [
    'A.java',
    'class A {\n static final long serialVersionUID = 1L;\n @Size(max = 2) void f() {\n  LOG.debug("a" + 1);\n }\n @Test void g() { f(); }\n}',
  ],
])('%s gets no fault in logging, comments, types, imports or tests', async (file, text) => {
  expect(shown(await find(file, text))).toEqual([]);
});

test('only changed lines get faults, and they land right after wide characters', async () => {
  const text = 'const a = "é😀" > b;\r\nconst c = d >= e;\r\n';
  const faults = await find('a.js', text, [2]);
  expect(faults).toMatchObject([{ file: 'a.js', line: 2, from: '>=', to: '>' }]);
  expect(plant(text, faults)).toBe(text.replace('>=', '>'));
});

test("an error's wording gets a fault only if nothing else can", async () => {
  const text = 'function f(a) {\n if (a)\n  throw new Error(\n"bad");\n}';
  const picked = async (lines: number[]) => shown(spreadFaults(await find('a.js', text, lines), 8));
  expect(await picked([2, 4])).toEqual(['a → !(a)']);
  expect(await picked([4])).toContain('"bad" → "Xbad"');
});

test('a bounded number is spread over the changed functions, the same each time', async () => {
  const long = `function long(n) {\n${'  if (n > 1) n = n + 1;\n'.repeat(200)}}\n`;
  const faults = await find('a.js', `${long}const b = (n) => n;\nconst c = (n) => n;`);
  const picked = spreadFaults(faults, 8);
  expect(picked).toHaveLength(8);
  expect(new Set(picked.slice(0, 3).map(({ within }) => within)).size).toBe(3);
  expect(new Set(picked.map(({ line }) => line)).size).toBe(8);
  expect(spreadFaults(faults.toReversed(), 8)).toEqual(picked);
});

test('the tests inside a source file can be parted from its code', async () => {
  const tests = '#[cfg(test)]\nmod tests {\n #[test]\n fn a() {}\n}';
  const parts = await partTests(languageOf('a.rs')!, `fn f() {}\n${tests}\nfn g() {}\n`);
  expect(parts).toEqual({ code: 'fn f() {}\n\nfn g() {}\n', tests: `\n${tests}\n` });
});

test('the cases of a Go switch are conditions only if it has no value', async () => {
  const text = 'package a\nfunc f() {\nswitch {\ncase ok:\n}\nswitch kind {\ncase Big:\n}\n}\n';
  const faults = await findFaults({ file: 'a.go', text, lines: new Set([4, 7]) });
  expect(faults.map(({ to }) => to)).toEqual(['!(ok)']);
});
