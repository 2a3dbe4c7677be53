import { CITADEL_COMMANDS, createRouter, distinctIds, noArguments, oneId } from '../src';

const OWN = [
  {
    name: 'deploy',
    takes: '<host>…',
    description: 'Deploy',
    suggestFor: ['ship'],
    parse: (rest: string) => (rest ? { kind: 'deploy', hosts: distinctIds(rest) } : 'incomplete'),
  },
  { name: 'roll_back', takes: '<id>', description: 'Roll back', parse: oneId('rollback') },
  { name: 's3', description: 'List the buckets', parse: noArguments('buckets') },
];
const { route, commands } = createRouter(OWN);

test.each([
  ['/Deploy@my_bot `a`, b.', { kind: 'deploy', hosts: ['a', 'b'] }],
  ['/roll_back@my_bot v1', { kind: 'rollback', id: 'v1' }],
  ['@my_bot /s3', { kind: 'buckets' }],
  ['/roll_back@other_bot v1', { kind: 'ignore' }],
  ['/s3@other_bot', { kind: 'ignore' }],
  ['deploy a', { kind: 'message', text: 'deploy a' }],
  ['/deploy', { kind: 'invalid', problem: 'incomplete', name: 'deploy', usage: '/deploy <host>…' }],
  ['/s3 now', { kind: 'invalid', problem: 'extra', name: 's3', usage: '/s3' }],
])('%j is routed by the commands given', (text, expected) => {
  expect(route(text, { botName: 'my_bot' })).toEqual(expected);
});

test.each([
  ['delpoy', 'deploy'],
  ['ship', 'deploy'],
  ['rollback', 'roll_back'],
  ['roll_bak', 'roll_back'],
  ['approve', undefined],
  ['cancel', undefined],
])('/%s is unknown, and suggests %s', (name, suggestion) => {
  expect(route(`/${name}`)).toEqual({ kind: 'invalid', problem: 'unknown', name, suggestion });
});

test('the help lists the commands in their order', () => {
  expect(commands.map(({ usage }) => usage)).toEqual(['/deploy <host>…', '/roll_back <id>', '/s3']);
});

test("own commands can stand beside Citadel's", () => {
  const both = createRouter([...CITADEL_COMMANDS, ...OWN]);
  expect(['/merge a', '/s3'].map((text) => both.route(text).kind)).toEqual(['merge', 'buckets']);
});

test.each(['/ping', 'Ping', 'two words', '', 'deploy'])(
  'the name %j is refused at once',
  (name) => {
    expect(() => createRouter([...OWN, { ...OWN[2], name }])).toThrow(`"${name}"`);
  },
);
