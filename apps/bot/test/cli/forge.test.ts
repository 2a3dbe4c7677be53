import { rolesFile, startFakeGitHub } from '@citadel/test-kit';
import { commandLine } from './run';

test('init proposes pull requests, and the doctor checks the token and the push without pushing', async () => {
  const forge = await startFakeGitHub();
  const cli = await commandLine({
    dir: forge.checkout.dir,
    env: { ...forge.env, TELEGRAM_BOT_TOKEN: undefined },
  });
  const init = await cli.run(['init', '--yes', '--no-telegram']);
  expect(init.output).toContain(`For pull requests on ${forge.url}`);

  cli.write(rolesFile({ delivery: 'pull-request' }));
  const { output } = await cli.run(['doctor']);
  expect(output).toMatch(
    /✓ project forge .*as owner, with GH_TOKEN\.\n✓ project forge +Git can push/,
  );
  expect(await forge.serverGit('branch', '--format=%(refname:short)')).toBe('main');

  await forge.expireToken();
  forge.checkout.git('config', '--unset', 'credential.helper');
  const broken = await cli.run(['doctor']);
  expect(broken.code).toBe(1);
  expect(broken.output).toMatch(/✗ project forge .*expired.*\n✗ project forge .*credential helper/);
});
