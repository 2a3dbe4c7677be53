import { gitTooOld, isOlder } from '../../src/git/version';

test.each([
  ['20.9.0', '20.19', true],
  ['18.20.4', '20.19', true],
  ['20.19.0', '20.19', false],
  ['22.1.0-nightly', '20.19', false],
])('whether %s is older than %s is a matter of numbers', (version, than, older) => {
  expect(isOlder(version, than)).toBe(older);
});

test('a git that cannot run jobs is named, with the mend', () => {
  expect(gitTooOld('git version 2.9.5\n')).toBe(
    'Jobs need git 2.38 or later, and this is 2.9. Upgrade git.',
  );
  expect(gitTooOld('git version 2.39.5 (Apple Git-154)\n')).toBeUndefined();
});
