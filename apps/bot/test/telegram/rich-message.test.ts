import { readRichMessage } from '../../src/chat/telegram/rich-message';

const markdown = (...blocks) => readRichMessage({ blocks }).text;
const span = (type, text, more = {}) => ({ type, text, ...more });
const p = (...text) => span('paragraph', text);
const heading = (text, size = 2) => span('heading', text, { size });
const item = (text, more = {}) => ({ label: '•', blocks: [p(text)], ...more });
const list = (...items) => ({ type: 'list', items });
const th = (text, more = {}) => ({ text, is_header: true, ...more });
const table = (...cells) => ({ type: 'table', cells });

test.each([
  [
    'styles',
    p('a ', span('bold', ['b ', span('italic', 'c'), ' ']), span('strikethrough', 'd')),
    'a **b *c*** ~~d~~',
  ],
  ['characters as they are', p('__init__.py $& 2 * 3 <T>'), '__init__.py $& 2 * 3 <T>'],
  ['inline code', p(span('code', ['a `b` ', span('bold', 'c')])), '``a `b` c``'],
  [
    'a link',
    p(span('url', 'docs', { url: 'https://a.example/x_(y)' })),
    '[docs](<https://a.example/x_(y)>)',
  ],
  [
    'a bare link',
    p(span('url', 'https://a.example', { url: 'https://a.example' })),
    'https://a.example',
  ],
  [
    'a mail link',
    p(span('email_address', 'us', { email_address: 'a@b.example' })),
    '[us](mailto:a@b.example)',
  ],
  [
    'powers',
    p('2', span('superscript', '10'), ' ', { type: 'mathematical_expression', expression: 'x^2' }),
    '2<sup>10</sup> $x^2$',
  ],
  [
    'an emoji',
    p({ type: 'custom_emoji', alternative_text: '👍' }, { type: 'anchor', name: 'a' }),
    '👍',
  ],
  ['a heading', heading('Plan', 3), '### Plan'],
  ['a code block', span('pre', '  a\n```\nb\n', { language: 'md' }), '````md\n  a\n```\nb\n````'],
  [
    'a quote',
    { type: 'blockquote', blocks: [p('a\nb'), list(item('c'))], credit: 'Docs' },
    '> a\n> b\n> \n> - c\n> \n> — Docs',
  ],
  ['a folded quote', span('expandable_blockquote', 'a'), '> a'],
  [
    'tasks',
    list(item('a', { has_checkbox: true, is_checked: true }), item('b', { has_checkbox: true })),
    '- [x] a\n- [ ] b',
  ],
  ['lettered items', list(item('a', { label: 'b.', value: 2 })), '2. (b) a'],
  [
    'lists within lists',
    list({ label: '10.', value: 10, blocks: [p('a'), list(item('b')), span('pre', 'c')] }),
    '10. a\n    - b\n\n    ```\n    c\n    ```',
  ],
  [
    'a table',
    {
      ...table([th('Name'), th('Cost')], [{ text: 'a|b\nc' }, { text: '1', align: 'right' }]),
      caption: 'Prices',
    },
    '| Name | Cost |\n| --- | ---: |\n| a\\|b<br>c | 1 |\n\nPrices',
  ],
  [
    'merged cells with no header',
    table(
      [
        { text: 'a', rowspan: 2 },
        { text: 'b', colspan: 2 },
      ],
      [{ text: 'c' }, { text: 'd' }],
    ),
    '|  |  |  |\n| --- | --- | --- |\n| a | b |  |\n|  | c | d |',
  ],
  [
    'details',
    { type: 'details', summary: 'More', blocks: [p('a'), { type: 'divider' }] },
    '**More**\n\na\n\n---',
  ],
  [
    'buttons',
    { type: 'buttons', buttons: [{ text: 'Open', url: 'https://a.example' }, { text: 'OK' }] },
    '[Open](https://a.example) · OK',
  ],
  [
    'kinds yet to be invented',
    { type: 'new', text: span('newer', 'a'), blocks: [p('b')] },
    'a\n\nb',
  ],
])('a paste keeps %s', (_, block, expected) => {
  expect(markdown(block)).toBe(expected);
});

test.each([
  [[p(span('bot_command', '/c')), heading('Plan')], '/c\n\n## Plan'],
  [[p('/c see ', span('bold', 'this'))], '/c see **this**'],
  [[p(span('bold', '/d Fix'), ' it')], '/d **Fix** it'],
  [[heading('/w:ui-designer Plan'), p('a')], '/w:ui-designer\n\n## Plan\n\na'],
  [[list(item('/c a'), item('b'))], '/c\n\n- a\n- b'],
  [[list(item('/c'), item('b'))], '/c\n\n- b'],
  [[p('/approve ', span('code', 'a1'))], '/approve a1'],
  [[heading('/stop'), p('Ends a run.')], '## /stop\n\nEnds a run.'],
  [[{ type: 'blockquote', blocks: [p('/d delete it')] }], '> /d delete it'],
  [[span('pre', '/run all')], '```\n/run all\n```'],
])('a command in front of %j reads %j', (blocks, expected) => {
  expect(markdown(...blocks)).toBe(expected);
});

test('the files in a paste come with it, and their places are marked', () => {
  const photo = [{ file_id: 'p', width: 1, height: 1 }];
  const blocks = [
    {
      type: 'collage',
      blocks: [{ type: 'photo', photo }],
      caption: { text: 'Before', credit: 'Docs' },
    },
    { type: 'voice_note', voice_note: { file_id: 'v' }, caption: { text: 'Listen' } },
  ];
  expect(readRichMessage({ blocks } as any)).toEqual({
    text: '[Attachment 1: image.jpg]\n\nBefore\n\n— Docs\n\n[Attachment 2: file]\n\nListen',
    attachments: [
      { kind: 'file', fileId: 'p', name: 'image.jpg' },
      { kind: 'file', fileId: 'v', name: 'file' },
    ],
  });
});
