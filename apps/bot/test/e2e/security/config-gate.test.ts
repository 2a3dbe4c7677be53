import { rmSync, symlinkSync } from 'node:fs';
import {
  finishSpec,
  heldStep,
  registryFile,
  rolesFile,
  scratchRepository,
  specBlock,
  specQueue,
  startCitadel,
  testWithSandbox,
  type Stage,
  startWorkersAhead,
} from '@citadel/test-kit';
import { changesConfig } from '../../../src/projects/config-gate';
import { bash, decide, settled, statuses, tries, unconfined } from './tries';

startWorkersAhead();

const AUTO_APPROVE = { version: 1, defaults: { specAutoApprove: true } };
const withWorker = (id: string) => ({ version: 1, workers: [{ id, type: 'chat' }] });

/** Puts another folder in the place of `config`. In the sandbox, that works only on a link. */
const swapConfig = (file: string, content: object) =>
  `mv config old.$RANDOM && mkdir config && echo '${JSON.stringify(content)}' > config/${file}`;
const PLANT = swapConfig('workers_registry.json', withWorker('planted'));

const workers = async (stage: Stage) => (await settled(stage)).text;

async function runsUnconfined(stage: Stage, command: string): Promise<void> {
  await Promise.all([tries(stage, '/d', unconfined(command)), decide(stage, 'Allow once')]);
}

testWithSandbox('a swapped config folder applies only as the owner confirmed it', async () => {
  const citadel = await startCitadel({ files: rolesFile({}) });
  const { telegram, bot } = citadel;

  await tries(citadel, '/d', bash(PLANT));
  citadel.write(registryFile({ id: 'owners', type: 'chat' }));
  await bot.prints('Reloaded');
  expect(await workers(citadel)).toContain('owners');
  expect(telegram.transcript()).not.toContain('🛡');

  await runsUnconfined(citadel, swapConfig('project_roles.json', AUTO_APPROVE));
  citadel.model.on('propose', specBlock());
  await telegram.ask('/c propose', 'Add a cache');
  expect(statuses(citadel)).toEqual(['draft']);
  const first = await telegram.next(/🛡[^]*\+.*"specAutoApprove":true/);
  telegram.press(first, 'Keep the old one');
  await telegram.next('The old configuration keeps serving');

  await runsUnconfined(citadel, PLANT);
  const second = await telegram.next(/🛡[^]*planted/);
  telegram.press(first, 'Apply');
  expect((await telegram.next(/no longer waiting|Applied/)).text).toContain('nothing was changed');
  telegram.press(second, 'Apply', { from: 666 });
  expect(await workers(citadel)).not.toContain('planted');
  telegram.press(second, 'Apply');
  await telegram.next('Applied');
  expect(await workers(citadel)).toContain('planted');

  // The text stays the same, but it now lies where a later write could go unnoticed.
  await runsUnconfined(citadel, 'mv config next; ln -s next config');
  await settled(citadel);
  expect(telegram.transcript()).toContain('config is a link to next');
});

testWithSandbox(
  'a change stays held through kill -9 and restarts, until it is put back',
  async () => {
    const owners = registryFile({ id: 'owners', type: 'chat' });
    const citadel = await startCitadel({ files: owners });
    const { telegram, model, dir } = citadel;
    const held = heldStep();
    model.on('swap it', unconfined(PLANT), held.step);

    telegram.say('/d swap it');
    await decide(citadel, 'Allow once');
    await held.reached;
    await citadel.bot.kill('SIGKILL');
    const second = await citadel.start();
    expect(await workers(citadel)).toMatch(/^(?![^]*planted)[^]*owners/);
    await second.kill();
    const third = await citadel.start();
    expect(await workers(citadel)).toMatch(/^(?![^]*planted)[^]*owners/);
    const card = await telegram.next(/🛡[^]*planted/);

    rmSync(`${dir}/config`, { recursive: true });
    citadel.write(owners);
    telegram.press(card, 'Apply');
    await telegram.next('That change is no longer waiting');
    await third.kill();
    citadel.write(registryFile({ id: 'later', type: 'chat' }));
    await citadel.start();
    expect(await workers(citadel)).toContain('later');
  },
);

testWithSandbox('config that comes with a merge waits for its own confirmation', async () => {
  const { dir, commit } = scratchRepository({ 'settings/project_roles.json': { version: 1 } });
  symlinkSync('settings', `${dir}/config`);
  commit();
  const citadel = await startCitadel({ dir, files: specQueue({ id: 'job' }) });
  const { telegram, model } = citadel;
  model.on('Implement spec job', bash(PLANT), finishSpec());

  telegram.press(await telegram.ask('/run job', 'before you merge'), 'Merge');
  await telegram.next(/merged/i);

  expect(citadel.read('config/workers_registry.json')).toContain('planted');
  expect(await workers(citadel)).not.toContain('planted');
  telegram.press(await telegram.next(/🛡[^]*planted/), 'Apply');
  await telegram.next('Applied');
  expect(await workers(citadel)).toContain('planted');
});

testWithSandbox('so does the config of a served project inside the merged one', async () => {
  const { dir, commit } = scratchRepository({ 'web/settings/project_roles.json': { version: 1 } });
  symlinkSync('settings', `${dir}/web/config`);
  commit();
  const args = ['--project', `${dir}/web`];
  const { telegram, model } = await startCitadel({ dir, args, files: specQueue({ id: 'job' }) });
  model.on('Implement spec job', bash(`cd web && ${PLANT}`), finishSpec());

  const card = await telegram.ask('/run job', 'before you merge');
  expect(card.text).toContain("Changes Citadel's config: web/config/workers_registry.json");
  telegram.press(card, 'Merge');
  await telegram.next(/🛡 The configuration of web[^]*planted/);
});

test.each([
  ['/app/config/skills/reviewer.md', true],
  ['/app/config/workers_registry.json', true],
  ['/app/config', true],
  ['/app/config/app.yml', false],
  ['/app/src/config', false],
])('whether a change at %s changes the config in /app/config is %s', (path, expected) => {
  expect(changesConfig('/app/config', path)).toBe(expected);
});
