import { fileURLToPath } from 'node:url';
import {
  CITADEL_BIN,
  finishSpec,
  FORGE_PASSWORD,
  setStage,
  spawnCitadel,
  specBlock,
  startFakeGitHub,
  testWithSandbox,
  tool,
  until,
  type Stage,
} from '@citadel/test-kit';

const ROOT = fileURLToPath(new URL('../../..', import.meta.url));

function smoke({ env }: Stage) {
  // Not through `npm run smoke`, which would install and build first.
  const args = ['tsx', 'tools/smoke/smoke.ts'];
  return spawnCitadel(args, {
    bin: '--import',
    cwd: ROOT,
    env: { ...env, CITADEL_TEST_BIN: CITADEL_BIN },
  });
}

testWithSandbox('the smoke run passes for an owner who follows its instructions', async () => {
  const forge = await startFakeGitHub();
  const repository = forge.url.replace('//', `//owner:${FORGE_PASSWORD}@`) + '.git';
  const stage = await setStage({ env: { ...forge.env, CITADEL_SMOKE_REPOSITORY: repository } });
  const { telegram, model } = stage;
  model.on('Draft a spec', specBlock({ files: ['greeting.txt'] }));
  model.on('Implement spec', tool('Bash', { command: 'echo hello > greeting.txt' }), finishSpec());
  // A waiting message spares the doctor's wait for a second poller.
  telegram.say('/help');
  const run = smoke(stage);
  async function follow(command: string) {
    const instruction = new RegExp(`end: (${command} .*)\\n`);
    telegram.say((await until(() => instruction.exec(run.output()), run.output))[1]);
  }

  for (const command of ['/c', '/approve', '/run']) await follow(command);
  await telegram.next(({ buttons }) => buttons.some(({ label }) => label === 'Merge'));
  await follow('/merge');
  expect(await run.exited).toBe(0);
  expect(run.output()).toMatch(/Opened \S+\/pull\/1[^]*Merged it[^]*Passed/);
  expect(await forge.serverGit('branch', '--format=%(refname:short)')).toBe('main');
  expect(stage.has('state')).toBe(false);
});

test('the smoke run fails early on what the doctor finds', async () => {
  const run = smoke(await setStage({ env: { TELEGRAM_BOT_TOKEN: '1:wrong' } }));
  expect(await run.exited).toBe(1);
  expect(run.output()).toMatch(/refuses the bot token[^]*Did not pass/);
});
