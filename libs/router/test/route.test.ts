import { readFileSync } from 'node:fs';
import { type Command, COMMANDS, route } from '../src';

const routed = (text: string) => route(text, { botName: 'citadel_bot' });
const to = (worker: string, text: string): Command => ({ kind: 'address', worker, text });

test.each<[string, Command]>([
  ['/c how should we add caching?', to('consultant', 'how should we add caching?')],
  ['/d implement it', to('developer', 'implement it')],
  ['/w:ui-designer look', to('ui-designer', 'look')],
  ['/w ui-designer look', to('ui-designer', 'look')],
  ['/c', to('consultant', '')],
  ['/w:reviewer', to('reviewer', '')],
  ['/role', { kind: 'role' }],
  ['/role Consultant', { kind: 'role', worker: 'consultant' }],
  ['/workers', { kind: 'workers' }],
  ['/new', { kind: 'new' }],
  ['/specs', { kind: 'specs' }],
  ['/spec a1b2c3d4', { kind: 'spec', id: 'a1b2c3d4' }],
  ['/approve', { kind: 'approve', ids: [] }],
  ['/approve a1 b2', { kind: 'approve', ids: ['a1', 'b2'] }],
  ['/reject', { kind: 'reject' }],
  ['/reject a1', { kind: 'reject', id: 'a1' }],
  ['/reject a1 Too big,  sorry.', { kind: 'reject', id: 'a1', reason: 'Too big,  sorry.' }],
  ['/run', { kind: 'run', ids: [] }],
  ['/run a1 b2', { kind: 'run', ids: ['a1', 'b2'] }],
  ['/run all', { kind: 'run', ids: 'all' }],
  ['/diff', { kind: 'diff' }],
  ['/diff a1', { kind: 'diff', id: 'a1' }],
  ['/merge a1', { kind: 'merge', id: 'a1' }],
  ['/discard a1', { kind: 'discard', id: 'a1' }],
  ['/undo a1', { kind: 'undo', id: 'a1' }],
  ['/done a1', { kind: 'done', id: 'a1' }],
  ['/stop', { kind: 'stop' }],
  ['/stop Ab_1', { kind: 'stop', target: 'Ab_1' }],
  ['/status', { kind: 'status' }],
  ['/compact', { kind: 'compact' }],
  ['/compact Developer', { kind: 'compact', worker: 'developer' }],
  ['/cost', { kind: 'cost' }],
  ['/project', { kind: 'project' }],
  ['/project My Shop v1.2', { kind: 'project', name: 'My Shop v1.2' }],
  ['/help', { kind: 'help' }],
  ['/start', { kind: 'start' }],
  ['/start Pair-Code_1', { kind: 'start', payload: 'Pair-Code_1' }],
])('%j is understood', (text, command) => {
  expect(routed(text)).toStrictEqual(command);
});

test.each([
  ['/APPROVE a1', '/approve a1'],
  [' \n\u200e\ufeff/approve\u00a0 a1\u200b ', '/approve a1'],
  ['/ approve a1', '/approve a1'],
  ['／approve a1', '/approve a1'],
  ['/approve\r\na1,b2, c3\nd4;', '/approve a1 b2 c3 d4'],
  ['/approve `a1`, “b2” (c3) #d4.', '/approve a1 b2 c3 d4'],
  ['/approve Ab ab AB cd', '/approve Ab cd'],
  ['`/approve a1`', '/approve a1'],
  ['```\n/approve a1\n```', '/approve a1'],
  ['/approve: <a1>', '/approve a1'],
  ['/approve@Citadel_Bot a1', '/approve a1'],
  ['/approve @citadel_bot a1', '/approve a1'],
  ['/approve a1@citadel_bot', '/approve a1'],
  ['@citadel_bot /approve a1', '/approve a1'],
  ['/merge a1 A1', '/merge a1'],
  ['/reject `a1`: too big', '/reject a1 too big'],
  ['/reject a1 — too big', '/reject a1 too big'],
  ['/reject a1,too big', '/reject a1 too big'],
  ['/run All.', '/run all'],
  ['/Status. ', '/status'],
  ['/stop!!', '/stop'],
  ['/help me please', '/help'],
  ['/project “My Shop”', '/project My Shop'],
  ['/C, hello', '/c hello'],
  ['/d\nhello', '/d hello'],
  ['/W:UI-Designer hello', '/w ui-designer hello'],
  ['/w: ui-designer: hello', '/w ui-designer hello'],
  ['/w :`ui-designer`, hello', '/w ui-designer hello'],
  ['/w:ui-designer.', '/w ui-designer'],
  ['/w@citadel_bot:ui-designer hello', '/w ui-designer hello'],
  ['/w:ui-designer@citadel_bot hello', '/w ui-designer hello'],
  ['/w ui-designer@citadel_bot hello', '/w ui-designer hello'],
])('%j works like %j', (typed, clean) => {
  expect(['invalid', 'message', 'ignore']).not.toContain(routed(clean).kind);
  expect(routed(typed)).toStrictEqual(routed(clean));
});

test('an id may start and end with the dash or underscore of a nanoid', () => {
  expect(routed('/approve -V1StG_ _x-')).toEqual({ kind: 'approve', ids: ['-V1StG_', '_x-'] });
});

test.each([
  'fix:\n\n    if (a)  b();\n\tdone',
  '/approve a1',
  '@types/node is old',
  '@other_bot is down',
  'mail me@citadel_bot.example',
  '.env is missing',
  'thanks ❤️',
])('a worker gets %j as it was written', (text) => {
  expect(routed(`/d ${text}`)).toEqual(to('developer', text));
});

test.each([
  '  hello \n',
  'see /approve a1',
  '`/api/users` returns 500',
  '"/d rm it"',
  '@alice /tmp is full',
  '@citadel_bot hello',
])('%j is a message, untouched', (text) => {
  expect(routed(text)).toEqual({ kind: 'message', text });
});

test.each([
  '',
  ' \n\u200b',
  '/status@other_bot',
  '/nonsense@other_bot',
  '/w:reviewer@other_bot hi',
  '@other_bot /d hi',
])('%j is ignored', (text) => {
  expect(routed(text)).toEqual({ kind: 'ignore' });
});

test('without a name of its own, the router takes any bot name for its own', () => {
  expect(route('/status@any_bot')).toEqual({ kind: 'status' });
});

test('the bot name may be given with its @, and need not end in "bot"', () => {
  expect(route('@keep /status', { botName: '@Keep' })).toEqual({ kind: 'status' });
});

test.each([
  ['/merge', 'incomplete', 'merge', '/merge <id> or all'],
  ['/spec ``', 'incomplete', 'spec', '/spec <id>'],
  ['/w', 'incomplete', 'w', '/w <id> [text]'],
  ['/w:', 'incomplete', 'w', '/w <id> [text]'],
  ['/w:src/a.ts fix', 'incomplete', 'w', '/w <id> [text]'],
  ['/merge a1 b2', 'extra', 'merge', '/merge <id> or all'],
  ['/new let us talk', 'extra', 'new', '/new'],
  ['/run all a1', 'extra', 'run', '/run <id>… or all'],
  ['/stop the developer', 'extra', 'stop', '/stop [worker or id]'],
  ['/stop 🎨', 'extra', 'stop', '/stop [worker or id]'],
])('%j is %s, and gets its usage', (text, problem, name, usage) => {
  expect(routed(text)).toStrictEqual({ kind: 'invalid', problem, name, usage });
});

test.each([
  ['/aprove a1', 'aprove', 'approve'],
  ['/Apporve', 'apporve', 'approve'],
  ['/approve_a1', 'approve_a1', 'approve'],
  ['/sttaus', 'sttaus', 'status'],
  ['/disc', 'disc', 'discard'],
  ['/consultant hi', 'consultant', 'c'],
  ['/w_ui_designer', 'w_ui_designer', 'w'],
  ['/d.ts is wrong', 'd.ts', 'd'],
  ['/d@src/a.ts fix', 'd@src/a.ts', 'd'],
  ['/etc/hosts is wrong', 'etc/hosts', undefined],
  ['/constructor', 'constructor', undefined],
  ['/x', 'x', undefined],
  ['/', '', undefined],
])('%j is unknown', (text, name, suggestion) => {
  expect(routed(text)).toEqual({ kind: 'invalid', problem: 'unknown', name, suggestion });
});

test.each(['a', '.', ' ', '@', '`', '\u200b', 'a.', 'a@'])(
  'a megabyte of %j after any command still gets an answer',
  (filler) => {
    for (const head of ['', '@', '/', '/w:', '/approve ', '/reject a', '/project ']) {
      expect(routed(`${head}${filler.repeat(2 ** 20 / filler.length)}!`).kind).toBeDefined();
    }
  },
);

test("every command fits Telegram's menu and is in the README", () => {
  const readme = readFileSync(new URL('../README.md', import.meta.url), 'utf8');
  for (const { name, usage, description } of COMMANDS) {
    expect(name).toMatch(/^[a-z]{1,32}$/);
    expect(description).toMatch(/^.{3,256}$/);
    expect(readme).toContain(`\`${usage}\``);
  }
});
