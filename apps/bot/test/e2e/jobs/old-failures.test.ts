import { testWithSandbox } from '@citadel/test-kit';
import { gitStage, labels } from './git-stage';

testWithSandbox('a check that cannot work is told at once, and earns no plain Merge', async () => {
  const { telegram } = await gitStage({ settings: { checks: ['no-such-tool'] } });
  const warning = await telegram.ask('/run s1', 'cannot work here, even before');
  expect(warning.text).toContain('no-such-tool is not installed');
  const card = await telegram.next('Checks failed');
  expect(card.text).toContain('no-such-tool is not installed');
  expect(labels(card).filter((label) => label.startsWith('Merge'))).toEqual(['Merge anyway']);
});

testWithSandbox('a merge onto a branch that has begun to fail names the failure', async () => {
  const stage = await gitStage({
    files: { results: '1..2\nok 1 adds\nok 2 carries\n' },
    settings: { checks: ['cat results; ! grep -q not results'] },
  });
  await stage.telegram.ask('/run s1', 'passed all along');
  stage.commit({ results: '1..2\nok 1 adds\nnot ok 2 carries\n' });
  const { text } = await stage.telegram.ask('/merge s1', 'Merged');
  expect(text).toMatch(/as it had moved[^]*was already failing\nAs on the base: carries/);
});
