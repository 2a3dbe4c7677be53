import fc from 'fast-check';
import { parseSpecBlocks, SPEC_FORMAT, type Segment } from '../src';
import { CONTENT } from './fixtures';

const F = '```';
const JSON_LINE = JSON.stringify(CONTENT);
const block = (fields: object = {}) =>
  `${F}spec\n${JSON.stringify({ ...CONTENT, ...fields }, null, 2)}\n${F}`;
const kinds = (answer: string) => parseSpecBlocks(answer).map(({ kind }) => kind);
const sourceOf = (segment: Segment) => (segment.kind === 'text' ? segment.text : segment.source);

test('text and blocks come in order, without keys that are not content', () => {
  const first = block({ id: 'mine', status: 'approved', checks: ['npm test'] });
  const second = block({ revises: ' a1b2c3d4 ' });
  expect(parseSpecBlocks(`Before\n${first}\n\n${second}\nAfter`)).toStrictEqual([
    { kind: 'text', text: 'Before\n' },
    { kind: 'spec', content: expect.objectContaining({ checks: ['npm test'] }), source: first },
    { kind: 'spec', content: expect.anything(), revises: 'a1b2c3d4', source: second },
    { kind: 'text', text: '\nAfter' },
  ]);
  expect(parseSpecBlocks(first)[0]).toHaveProperty('content', { ...CONTENT, checks: ['npm test'] });
});

test('the kind of proof is taken in any letter case', () => {
  const [segment] = parseSpecBlocks(block({ proof: ' Same-Tests' }));
  expect(segment).toHaveProperty('content.proof', 'same-tests');
});

test('null for an optional field means that it is absent', () => {
  const source = block({ revises: null, after: null, checks: null });
  expect(parseSpecBlocks(source)).toEqual([{ kind: 'spec', content: CONTENT, source }]);
});

test.each([
  ['tildes', `~~~spec\n${JSON_LINE}\n~~~`],
  ['a longer fence', `${F}\`\`spec\n${JSON_LINE}\n${F}\`\``],
  ['capitals and spaces', `${F} SPEC \n${JSON_LINE}\n${F}  `],
  ['json before the tag', `${F}json spec\n${JSON_LINE}\n${F}`],
  ['json after the tag', `${F}spec:json\n${JSON_LINE}\n${F}`],
  ['indentation', `1. First\n\n      ${F}spec\n      ${JSON_LINE}\n      ${F}`],
  ['a list bullet', `- ${F}spec\n  ${JSON_LINE}\n  ${F}`],
  ['a sentence on its line', `Here it is: ${F}spec\n${JSON_LINE}\n${F}`],
  ['CRLF and a byte-order mark', `\uFEFF${block().replaceAll('\n', '\r\n')}\r\n`],
  ['no closing fence', `${F}spec\n${JSON_LINE}\n`],
  ['a closing fence after the brace', `${F}spec\n${JSON_LINE}${F}\nMore`],
  ['a single line', `${F}spec ${JSON_LINE}${F}\nMore`],
  ['code before it', `${F}ts\nlet a;\n${F}\n${block()}`],
  ['inline code before it', `${F}a${F} is code\n${block()}`],
  ['a quoted block before it', `${F}md\n${block({ title: 'Quoted' })}\n${F}\n${block()}`],
])('a block with %s is found', (_name, answer) => {
  const blocks = parseSpecBlocks(answer).filter(({ kind }) => kind !== 'text');
  expect(blocks).toMatchObject([{ kind: 'spec', content: CONTENT }]);
});

test.each([
  ['a longer fence', `${F}\`md\n${block()}\n${F}\``],
  ['a fence of the same length', `${F}md\n${block()}\n${block()}\n${F}`],
  ['tildes', `~~~\n${block()}\n~~~`],
  ['a fence that never closes', `${F}\`\n${block()}`],
  ['a block quote', block().replace(/^/gm, '> ')],
  ['another language', `${F}rspec\n${JSON_LINE}\n${F}\n${F}spec.ts\n${JSON_LINE}\n${F}`],
  ['a sentence', `Write a ${F}spec block, tagged ${F}spec\nand so on.`],
])('a spec fence inside %s is text', (_name, text) => {
  expect(parseSpecBlocks(text)).toEqual([{ kind: 'text', text }]);
});

test.each([
  [
    block({ title: undefined, files: 'a.ts' }),
    /"title" is missing: add a .*"files" must be a list/,
  ],
  [block({ complexity: 'easy' }), /"complexity" must be one of "low", "medium", "high"/],
  [block({ proof: 'none' }), /"proof" must be one of "new-tests", "same-tests", "review"/],
  [block({ revises: ['a'] }), /"revises" must be the id of one spec/],
  [block({ problem: 'x'.repeat(300_000) }), /limit is 256 KB/],
  [`${F}spec\n{\n  "title": Oops\n}\n${F}`, /not valid JSON at line 2, column 12/],
  [`${F}spec\n{"files": [],\n"files": []}\n${F}`, /line 2, column 1. "files" is already on line 1/],
  [`${F}spec\n{"title": "Cut of`, /not valid JSON/],
  [`${F}spec\n${F}`, /not valid JSON/],
  [`${F}spec\n${'['.repeat(100_000)}`, /not valid JSON/],
  [`${F}spec\n[${JSON_LINE}]\n${F}`, /one JSON object/],
])('bad block %# comes with its problem and its source', (source, problem) => {
  expect(parseSpecBlocks(source)).toEqual([
    { kind: 'invalid', problem: expect.stringMatching(problem), source },
  ]);
});

test('a bad block does not spoil the next', () => {
  expect(kinds(`${F}spec\n{\n${F}\nAgain:\n${block()}`)).toEqual(['invalid', 'text', 'spec']);
});

test('a block that was left open ends where the next one starts', () => {
  expect(kinds(`${F}spec\n${JSON_LINE}\n\n${block()}`)).toEqual(['spec', 'spec']);
});

test('the example in SPEC_FORMAT is a valid block', () => {
  expect(kinds(SPEC_FORMAT)).toEqual(['text', 'spec', 'text']);
});

describe('for any input', () => {
  const options = { seed: 2026, numRuns: 500 };
  const piece = fc.constantFrom(F, '~~~', 'spec', '\n', '\r\n', ' ', '{', '}', '"', '\\', '\u2028');
  const unit = fc.oneof(piece, piece, fc.string({ unit: 'binary', maxLength: 3 }));
  const noise = fc.string({ unit, maxLength: 60, size: 'max' });

  test('nothing throws, and nothing but white space is lost', () => {
    const dense = (text: string) => text.replace(/\s/g, '');
    const property = fc.property(fc.array(fc.oneof(noise, fc.constant(block()))), (parts) => {
      const answer = parts.join('\n');
      expect(dense(parseSpecBlocks(answer).map(sourceOf).join(''))).toBe(dense(answer));
    });
    fc.assert(property, options);
  });

  test('content comes back as it was written, whatever its strings hold', () => {
    const words = noise.map((text) => `a${text}`);
    const written = fc.record({
      fields: fc.record({ approach: words, acceptance: fc.array(words, { minLength: 1 }) }),
      marker: fc.constantFrom(F, `${F}\``, '~~~'),
      lineBreak: fc.constantFrom('\n', '\r\n', '\n    '),
      indent: fc.constantFrom(0, 2),
    });
    const property = fc.property(fc.array(written, { maxLength: 3 }), (specs) => {
      const blocks = specs.map(({ fields, marker, lineBreak, indent }) => {
        const json = JSON.stringify({ ...CONTENT, ...fields }, null, indent);
        return `${marker}spec\n${json}\n${marker}`.replaceAll('\n', lineBreak);
      });
      expect(parseSpecBlocks(blocks.join('\n'))).toMatchObject(
        specs.map(({ fields }) => ({ kind: 'spec', content: fields })),
      );
    });
    fc.assert(property, options);
  });
});

test('a block may have comments and trailing commas', () => {
  const source = `${F}spec\n// A note.\n${JSON_LINE.replace(/}$/, ', /* Another. */ }')}\n${F}`;
  expect(parseSpecBlocks(source)).toEqual([{ kind: 'spec', content: CONTENT, source }]);
});
