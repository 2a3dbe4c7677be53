import { gapsIn } from '../src';

test('unchecked folders come with the mend, and an unmet pin with the version that ran', () => {
  const unmetPins = [{ tool: 'Node', file: '.nvmrc', wanted: '22', used: '20.19.0' }];
  expect(gapsIn({ unchecked: ['.', 'gem'], unmetPins })).toEqual([
    expect.stringMatching(/changes in the top folder.* gem\/\..*"checks"/),
    '.nvmrc asks for Node 22, which no version manager here has. Commands ran on 20.19.0.',
  ]);
  expect(gapsIn(undefined)).toEqual([]);
});
