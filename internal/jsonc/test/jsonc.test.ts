import fc from 'fast-check';
import { keepComments, parseJsonc, removeValue, setValue } from '../src';

const pretty = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

test('comments and trailing commas change nothing, and text that looks like them stays', () => {
  const text = '// top\n{"url": "http://a/*b*/,]", /* x */ "list": [1, [], {},], // y\n}';
  expect(parseJsonc(text)).toMatchObject({ value: { url: 'http://a/*b*/,]', list: [1, [], {}] } });
});

test('a no-break space is a space between values, and stays as it is in a text', () => {
  expect(parseJsonc('{\n\u00a0\u00a0"a":\u00a0true, "b": "\u00a0"}')).toMatchObject({
    value: { a: true, b: '\u00a0' },
  });
});

test.each([
  ['{\n"a": 1,\n"a": 1}', 'at line 3, column 1. "a" is already on line 2. Keep one.'],
  ['[{"a": 1}, {"b": {"a": 1, "\\u0061": 2}}]', 'column 27. "a" is already on line 1'],
  ['{"a": {"b": "\\\\"}, // x\n"a": 2}', 'at line 2, column 1. "a" is already'],
  ['{"__proto__": 1, "__proto__": 2}', '"__proto__" is already'],
  ['[1,,]', 'column 4. Add a value'],
  ['[,]', 'column 2. Add a value'],
  ['{} /* open', 'Close the comment'],
  ['// nothing else', 'Add a value'],
  ['['.repeat(100_000), 'nested too deeply'],
])('faulty text %# is refused with its place', (text, fault) => {
  expect(parseJsonc(text)).toEqual({ fault: expect.stringContaining(fault) });
});

test('any JSON reads as JSON.parse reads it, with or without a comment', () => {
  fc.assert(
    fc.property(fc.json(), fc.constantFrom('', '// x'), (json, comment) => {
      expect((parseJsonc(json + comment) as any).value).toEqual(JSON.parse(json));
    }),
  );
});

test('whatever is typed gives a value or a fault', () => {
  const piece = fc.constantFrom(...'{}[],:"\\/*\n\r\t 01-.e\u00a0\u2028\v\0', '"a"', 'null');
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      expect(['value', 'fault']).toContain(Object.keys(parseJsonc(pieces.join('')))[0]);
    }),
    { numRuns: 5000 },
  );
});

test('comments stay with their fields when entries move, change and go', () => {
  const before = `// top
[
  // first
  { "id": "a", "gone": 1 /* orphan */ },
  {
    "id": "b", // beside
    // above
    "n": 1,
    // last
  },
]
// end`;
  expect(keepComments(before, pretty([{ id: 'b', n: 2 }, { id: 'a' }]))).toBe(`// top
[
  {
    "id": "b", // beside
    // above
    "n": 2
    // last
  },
  // first
  /* orphan */
  {
    "id": "a"
  }
]
// end
`);
});

test('wherever comments stood and whatever replaces the value, all are kept and harm nothing', () => {
  const comment = fc.constantFrom('', '', '// note\n', '/* note */', '/* note\n*/');
  const value = fc.letrec((tie) => ({
    any: fc.oneof(
      { maxDepth: 3 },
      fc.nat(2),
      fc.array(tie('any'), { maxLength: 3 }),
      fc.dictionary(fc.constantFrom('id', 'a'), tie('any')),
    ),
  })).any;
  fc.assert(
    fc.property(value, value, fc.infiniteStream(comment), (old, next, comments) => {
      const before = pretty(old).replace(/[[\]{},:\n]/g, (mark) => mark + comments.next().value);
      for (const after of [pretty(old), pretty(next)]) {
        const kept = keepComments(before, after);
        expect((parseJsonc(kept) as any).value).toEqual(JSON.parse(after));
        expect(kept.split('note').length).toBe(before.split('note').length);
      }
    }),
    { numRuns: 500 },
  );
});

test.each([
  ['{}', '{"ports": [2]}'],
  ['{ "a": 1 }', '{ "a": 1, "ports": [2] }'],
  ['{"ports": [] /* none */}', '{"ports": [2] /* none */}'],
  ['{"ports": [1,]}', '{"ports": [1, 2,]}'],
  ['{\n\t"a": 1 // one, only\n}', '{\n\t"a": 1, // one, only\n\t"ports": [2]\n}'],
  ['{\n  "a": [1],\n}\n', '{\n  "a": [1],\n  "ports": [2],\n}\n'],
  ['{"ports": [\n  1 // db\n]}', '{"ports": [\n  1, // db\n  2\n]}'],
  ['{\n "a": 1 /* x\n */}', '{\n "a": 1, "ports": [2] /* x\n */}'],
])('an item is added to %j, and all else stays as written', (before, after) => {
  expect(setValue(before, ['ports', 9], 2)).toBe(after);
});

test.each([
  ['{\n\t"w": []\n}', ['w', 0], { id: 'a' }, '{\n\t"w": [\n\t\t{\n\t\t\t"id": "a"\n\t\t}\n\t]\n}'],
  [
    '{"w": [{"id": "a"}]}',
    ['w', 1],
    { id: 'b', n: 1 },
    '{"w": [{"id": "a"}, {"id": "b", "n": 1}]}',
  ],
  ['{\n "w": [\n  // none\n ]\n}', ['w', 0], 'a', '{\n "w": [\n  // none\n  "a"\n ]\n}'],
  ['{ "m": /* dear */ "opus" } // x', ['m'], 'haiku', '{ "m": /* dear */ "haiku" } // x'],
  [
    '\uFEFF{\r\n "a": 1 // x\r\n}',
    ['b'],
    ['$&'],
    '\uFEFF{\r\n "a": 1, // x\r\n "b": [\r\n  "$&"\r\n ]\r\n}',
  ],
])('in %j, a value is set at %j in the style around it', (before, path, value, after) => {
  expect(setValue(before, path, value)).toBe(after);
});

test.each([
  ['[1, 2, 3]', [0], '[2, 3]'],
  ['[1, 2, 3]', [2], '[1, 2]'],
  ['{ "a": 1, "b": 2 }', ['b'], '{ "a": 1 }'],
  ['[\r\n  1, // one\r\n  2\r\n]', [1], '[\r\n  1 // one\r\n]'],
  ['[\n  1, // one\n  2,\n]', [0], '[\n  // one\n  2,\n]'],
  ['{"a": 1}', ['b'], '{"a": 1}'],
])('from %j, %j is removed and all else stays as written', (before, path, after) => {
  expect(removeValue(before, path)).toBe(after);
});

test('in any layout, an edit changes its entry alone, and keeps every comment', () => {
  const gap = fc.constantFrom('', '', ' ', '\n', '\r\n\t', '// note,\n', '/* note\n*/', '\u00a0');
  const list = fc.array(fc.oneof(fc.nat(9), fc.constant('x')), { maxLength: 3 });
  fc.assert(
    fc.property(list, fc.nat(3), fc.boolean(), fc.infiniteStream(gap), (a, at, comma, gaps) => {
      const json = JSON.stringify({ a }).replace(/(?<!\[)]/, comma ? ',]' : ']');
      const before = json.replace(
        /[[\]{},:]/g,
        (mark) => gaps.next().value + mark + gaps.next().value,
      );
      const edits = [
        [setValue(before, ['a', at], { b: 1 }), { a: a.toSpliced(at, 1, { b: 1 } as any) }],
        [setValue(before, ['b', 0], 'y'), { a, b: ['y'] }],
        [removeValue(before, ['a', at]), { a: a.toSpliced(at, 1) }],
      ] as const;
      for (const [after, value] of edits) {
        expect(parseJsonc(after)).toMatchObject({ value });
        expect(after.split('note').length).toBe(before.split('note').length);
      }
    }),
    { numRuns: 500 },
  );
});
