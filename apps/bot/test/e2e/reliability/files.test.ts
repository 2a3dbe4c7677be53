import { mkdirSync, rmSync } from 'node:fs';
import { openSpecStore } from '@citadel/spec-store';
import {
  finishSpec,
  heldStep,
  onCleanUp,
  registryFile,
  rolesFile,
  setStage,
  specBlock,
  specQueue,
  startCitadel,
  until,
} from '@citadel/test-kit';
import { DAY_MS, LIMITS } from '../../../src/limits';
import { caughtUp, shown } from './observe';

const QUEUE = 'state/spec_queue.json';
const DAMAGED = '[\n  { "id": "one",\n    "title" "oops" }\n]\n';

test('a damaged spec queue is named, never overwritten, and serves again once mended', async () => {
  const stage = await startCitadel({ files: { [QUEUE]: DAMAGED } });
  const { telegram, model } = stage;
  const place = /spec_queue\.json.*line 3/s;
  await telegram.next(place);
  expect((await telegram.ask('/specs')).text).toMatch(place);
  model.on('plan it', specBlock());
  expect((await telegram.ask('/c plan it', 'was not saved')).text).toContain(
    'Every lookup is slow',
  );
  expect(stage.read(QUEUE)).toBe(DAMAGED);

  stage.write(specQueue({ id: 'one' }));
  await telegram.next('The spec queue of shop is good again');
  await telegram.ask('/specs', 'Add a cache');
  stage.write({ [QUEUE]: '' });
  await telegram.upcoming(/⚠️.*spec_queue\.json/s);
});

test('while the active worker cannot be read, a message goes to one that only reads, with the reason', async () => {
  const stage = await startCitadel({ files: { 'state/active_role.json': '{"role": "consul' } });
  stage.model.on('drop the cache', 'That would be slow.');
  await stage.telegram.ask('drop the cache?', /active_role\.json.*line 1.*went to .*Consultant/s);
  await until(() => shown(stage, 'That would be slow.').length);
  expect(JSON.parse(stage.read('state/active_role.json')).role).toBe('consultant');
});

test('a job that ends while the spec queue is damaged waits, and is done once it is mended', async () => {
  const stage = await startCitadel({ files: specQueue({ id: 'one' }) });
  const held = heldStep(finishSpec());
  stage.model.on('Implement spec', held.step);
  stage.telegram.say('/run one');
  await held.reached;
  const whole = stage.read(QUEUE);
  stage.write({ [QUEUE]: DAMAGED });
  held.release();

  await stage.telegram.next(/one waits for the spec queue.*line 3/s);
  stage.write({ [QUEUE]: whole });
  await stage.telegram.next('✅ Done');
  expect(stage.specs()[0].status).toBe('done');
});

test.each(['/stop', '/stop one'])(
  '%s ends a job while the spec queue is damaged',
  async (command) => {
    const stage = await startCitadel({ files: specQueue({ id: 'one' }) });
    const held = heldStep();
    stage.model.on('Implement spec', held.step);
    stage.telegram.say('/run one');
    await held.reached;
    const whole = stage.read(QUEUE);
    stage.write({ [QUEUE]: DAMAGED });
    await stage.telegram.next('is damaged');

    expect((await stage.telegram.ask(command, 'is damaged')).text).toContain(
      'one cannot end without',
    );
    stage.write({ [QUEUE]: whole });
    await stage.telegram.next('Stopped · one');
  },
);

test("a sandbox's placeholders are not taken for config files that have gone", async () => {
  const stage = await setStage();
  mkdirSync(`${stage.dir}/config/project_roles.json`, { recursive: true });
  await (await stage.start()).kill();
  rmSync(`${stage.dir}/config`, { recursive: true });
  await stage.start();
  await stage.telegram.ask('/status', 'Status');
  expect(shown(stage, 'no longer in effect')).toEqual([]);
});

test("another program's transitions show up in the chat, the log and the next command", async () => {
  const stage = await startCitadel({ files: specQueue({ id: 'one', status: 'draft' }) });
  const { telegram } = stage;
  await telegram.ask('/specs', 'one');
  const store = openSpecStore(`${stage.dir}/${QUEUE}`);
  onCleanUp(() => store.close());
  await store.transition('one', 'approved', { by: 'script' });
  await telegram.next('Another program changed specs');
  expect(stage.log('specs')).toMatchObject([{ event: 'approved', specId: 'one', by: 'script' }]);
  await telegram.ask('/approve one', 'already approved');
});

test('the owner hears that a broken config is good again, also if it is as it was', async () => {
  const good = registryFile({ id: 'auditor', type: 'chat' });
  const stage = await startCitadel({ files: good });
  stage.write({ 'config/workers_registry.json': '{ "version": 1, ' });
  await stage.telegram.next('The last good configuration keeps serving');
  stage.write(good);
  await stage.telegram.next('The configuration of shop is good again');
});

test('a second instance is refused, and the first outlasts a run of 409s and says why', async () => {
  const stage = await startCitadel();
  const second = stage.spawn();
  expect(await second.exited).toBe(1);
  expect(second.output()).toContain('already running');

  stage.telegram.fail('getUpdates', 'conflict', 4);
  await stage.bot.prints('Another program is polling');
  await stage.telegram.ask('/status', 'Status');
});

test('a spec, a file and a queue past their limits are refused, with the limit', async () => {
  const stage = await startCitadel();
  const { telegram, model } = stage;
  model.on('plan it', specBlock({ approach: 'long '.repeat(60_000) }));
  model.on('could not read a spec block', 'I cannot make it shorter.');
  await telegram.ask('/c plan it', /not saved.*256 KB/s);
  expect(stage.specs()).toEqual([]);
  await telegram.ask('/c read this', '20 MB', {
    document: { name: 'a.log', bytes: Buffer.alloc(1), size: LIMITS.downloadBytes + 1 },
  });

  const held = heldStep();
  model.on('wait', held.step);
  telegram.say('/c wait');
  await held.reached;
  for (let sent = 0; sent < LIMITS.queuedRuns; sent++) telegram.say('/c more');
  await telegram.ask('/c one too many', `already has ${LIMITS.queuedRuns} messages waiting`);
  expect(shown(stage, 'Queued behind')).toHaveLength(10);
  await telegram.ask('/stop', `Took ${LIMITS.queuedRuns} orders off the queue`);
  await caughtUp(stage);
});

test('logs past logRetentionDays are pruned', async () => {
  const logOf = (daysAgo) =>
    `state/logs/consultant-${new Date(Date.now() - daysAgo * DAY_MS).toISOString().slice(0, 10)}.log`;
  const files = { ...rolesFile({ logRetentionDays: 7 }), [logOf(9)]: '', [logOf(5)]: '' };
  const stage = await startCitadel({ files });
  await until(() => !stage.has(logOf(9)));
  expect(stage.has(logOf(5))).toBe(true);
});
