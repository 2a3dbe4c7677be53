import { rolesFile, startFakeGitHub, until } from '@citadel/test-kit';
import { forgeStage, MANY_JOBS_MS, numberOn } from './forge-stage';

test(
  'a token that only reads and a lost git login are told as they are, and the next job gets the merge',
  async () => {
    const forge = await startFakeGitHub({
      files: { 'a.txt': 'a\n', ...rolesFile({ checks: ['true'] }) },
    });
    const { telegram, noticed, status } = await forgeStage(forge, [
      { id: 's1' },
      { id: 's2', after: ['s1'] },
    ]);
    const { git } = forge.checkout;
    await telegram.ask('/run s1', 'Ready to merge · s1');
    forge.knobs.refuse = (request) =>
      request.startsWith('POST') ? { status: 403, message: 'Only for reading' } : undefined;
    await telegram.ask('/pr s1', /Pushed, but not opened[^]*Only for reading/);
    forge.knobs.refuse = () => undefined;
    const number = numberOn(await telegram.ask('/pr s1', 'Opened a pull request'));

    const login = git('config', 'credential.helper');
    git('config', '--unset', 'credential.helper');
    await forge.merge(number, 'squash');
    await noticed(/Cannot follow[^]*git fetch origin/);
    git('config', 'credential.helper', login);
    await noticed('✅ Merged · s1');
    await until(() => status() === 'done');

    await telegram.ask('/run s2', 'Started from origin/main');
  },
  MANY_JOBS_MS,
);
