import { oneLine, readable, visible } from '../src';

test.each([
  ['\u202e', '202E'],
  ['\u2066', '2066'],
  ['\u200b', '200B'],
  ['\u200d', '200D'],
  ['\u00ad', '00AD'],
  ['\u00a0', '00A0'],
  ['\u3164', '3164'],
  ['\u2800', '2800'],
  ['\u2028', '2028'],
  ['\ufe0f', 'FE0F'],
  ['\u{e0041}', 'E0041'],
  ['\x1b', '001B'],
  ['\r', '000D'],
  ['\0', '0000'],
  ['\ud800', 'D800'],
])('%j is shown as U+%s', (character, hex) => {
  expect(visible(`a${character}b`)).toBe(`a⟨U+${hex}⟩b`);
});

test.each([
  'a\n\tb',
  '👨‍👩‍👧 ❤️ 1️⃣ 👍🏽 🇩🇪 🏴󠁧󠁢󠁳󠁣󠁴󠁿',
  'Größe, 日本語\u3000です, привет, שלום',
  'می\u200cخواهم',
  'क्\u200dष',
])('the ordinary text %j stays', (text) => expect(visible(text)).toBe(text));

test('an emoji cannot carry hidden text', () => {
  expect(visible('🏴\u{e0072}\u{e006d}\u{e007f}')).toBe('🏴⟨U+E0072⟩⟨U+E006D⟩⟨U+E007F⟩');
  expect(visible('❤️\ufe0f\u{e0100}')).toBe('❤️⟨U+FE0F⟩⟨U+E0100⟩');
});

test("thin spaces are spaces in a tool's output, and named in a command", () => {
  expect(readable('\u2009ELIFECYCLE\u2009 10:00\u202fAM\u202e')).toBe(
    ' ELIFECYCLE  10:00 AM⟨U+202E⟩',
  );
  expect(visible('rm a\u2009b')).toBe('rm a⟨U+2009⟩b');
});

test('one line folds whitespace and is cut between graphemes', () => {
  expect(oneLine(' a\n\tb  c ', 5)).toBe('a b c');
  expect(oneLine('abcdef', 5)).toBe('abcd…');
  expect(oneLine('ab 👨‍👩‍👧 cd', 9)).toBe('ab…');
});

test('whatever draws nothing is named, and emoji and spelling are left alone', () => {
  expect(visible('a\u00ad\u3164\u{e0101}\x1bb\u200d')).toBe(
    'a⟨U+00AD⟩⟨U+3164⟩⟨U+E0101⟩⟨U+001B⟩b⟨U+200D⟩',
  );
  const ordinary = '⚠️ 👩‍💻 می\u200cروم\tCrème\r\n';
  expect(visible(ordinary)).toBe(ordinary);
});
