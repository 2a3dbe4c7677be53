import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readEvidence } from '@citadel/spec-store';
import {
  CITADEL_BIN,
  finishSpec,
  scratchDir,
  spawnCitadel,
  startRedis,
  startRunner,
  testWithRunners,
  until,
  webServer,
} from '@citadel/test-kit';
import { redisUrlFrom } from '../../../src/runners/address';
import { gitStage, sh } from './git-stage';

/** A bot whose checks go through Redis. Commands find the name of their machine in `$WHERE`. */
async function runnerStage({ env = {}, ...options }: any) {
  const redis = await startRedis();
  const stage = await gitStage({
    specs: [{ id: 's1', proof: 'review' }],
    ...options,
    env: { CITADEL_REDIS_URL: redis.url, WHERE: 'the bot', ...env },
  });
  return {
    ...stage,
    redis,
    runner: (name, env = {}, home?) =>
      startRunner({ name, url: redis.url, home, env: { WHERE: name, ...env } }),
    evidence: (): any => readEvidence(join(stage.dir, 'state'), 's1'),
    published: () =>
      stage.has('state/runners.json') && JSON.parse(stage.read('state/runners.json')),
  };
}

testWithRunners('checks wait for a runner, which needs nothing but Redis', async () => {
  const server = await webServer();
  const stage = await runnerStage({
    env: { SHOP_TOKEN: 'Zq81Xw72Vb63Nm54' },
    files: {
      'check.sh': `echo "on $WHERE"; env; cat "$THERE"/*/*; printf Zq81Xw72; echo Vb63Nm54
        curl -sSf --noproxy '' ${server.url}`,
    },
    specs: [{ id: 's1', proof: 'review' }, { id: 's2' }],
    settings: { checks: ['sh check.sh'], parallelSpecs: 1 },
  });
  const { telegram, redis } = stage;
  const offer = await telegram.ask('/run s1', 'No runner is connected');
  expect(offer.buttons.map(({ label }) => label)).toEqual(['Check here']);

  const home = scratchDir({
    'private/citadel.env': `KEPT=${redis.url}\nCITADEL_NOTE=unread`,
    'agents/thread': 'unread',
  });
  await stage.runner('big', { CITADEL_HOME: home, THERE: home }, home);
  const wish = await telegram.next('A check on the runner big');
  expect(server.hits).toEqual([]);
  // In the first job's slot, the second would wait for the same base and never give the slot back.
  await telegram.ask('/run s2', 'Queued');
  await telegram.ask('/stop s2', 'off the queue');
  telegram.press(wish, 'Allow for this run');
  await telegram.next('Ready to merge');
  const { checks, proof } = await stage.evidence();
  expect(proof.verdict).toBe('untested');
  for (const { output } of [checks[0].before, checks[0].after]) {
    expect(output).toContain('on big');
    expect(output).toContain('[secret]');
    expect(output).not.toMatch(/redis:|unread|Zq81Xw72Vb63Nm54/);
  }

  await until(() => stage.published().runners[0]?.busy === 0);
  expect(stage.published()).toEqual({
    version: 1,
    redis: 'connected',
    runners: [{ name: 'big', places: 1, busy: 0 }],
  });
  await telegram.ask('/status', 'big: 0 of 1 busy');

  await until(() => redis.run('keys', 'citadel:[ta]*').length === 0);
  await until(() => readdirSync(join(home, 'runner/checks')).length === 0);
});

testWithRunners('a check outlives Redis and its runner, and ends with /stop', async () => {
  const stage = await runnerStage({ settings: { checks: ['echo "on $WHERE"; sleep ${NAP:-0}'] } });
  const { telegram, redis } = stage;
  // The developer works while the base is checked, so the stop finds it at any step.
  stage.model.on('Go on with the job', sh('echo cache > cache.js'), finishSpec());
  const slow = await stage.runner('slow', { NAP: '600' });
  const seen = (word, times) => until(() => slow.output().split(word).length > times, slow.output);
  await until(() => stage.published().runners?.length);
  telegram.say('/run s1');
  await seen('Took', 1);
  await telegram.ask('/stop', 'Stopped');
  await seen('Dropped', 1);

  telegram.say('/run s1');
  await seen('Took', 2);
  await redis.stop();
  await redis.start();
  await seen('Took', 3);

  await stage.runner('quick');
  await slow.kill('SIGKILL');
  // In place of waiting for them to expire.
  redis.run('del', ...redis.run('keys', 'citadel:*:lock'));
  await telegram.next('Ready to merge');
  expect((await stage.evidence()).checks[0].after.output).toContain('on quick');

  stage.commit({ 'b.txt': 'b' });
  await telegram.ask('/merge s1', 'Merged');
  expect((await stage.evidence()).combination.checks[0].after.output).toContain('on quick');
});

testWithRunners('a runner that lacks a tool is named, and the owner can check here', async () => {
  const bin = scratchDir({ shoplint: '#!/bin/sh\necho "on $WHERE"' });
  chmodSync(join(bin, 'shoplint'), 0o755);
  const stage = await runnerStage({
    env: { PATH: `${bin}:${process.env.PATH}` },
    settings: { checks: ['shoplint'] },
  });
  await stage.runner('bare');
  const old = { id: 'old', name: 'attic', version: '0.0.1', places: 1, busy: 0 };
  stage.redis.run('set', 'citadel:runner:old', JSON.stringify(old));
  stage.redis.run('sadd', 'citadel:runners', 'old');
  const doctor = spawnCitadel(['doctor', '--project', stage.dir], { env: stage.env });
  await doctor.prints(/bare: 0 of 1 busy\n.*attic has Citadel 0\.0\.1/);
  await until(() => stage.published().runners?.length);
  stage.telegram.press(await stage.telegram.ask('/run s1', 'bare lacks shoplint'), 'Check here');
  await stage.telegram.next('Ready to merge');
  expect((await stage.evidence()).checks[0].after.output).toContain('on the bot');
});

testWithRunners(
  'a runner refuses to start without a sandbox, or with a wrong address',
  async () => {
    const redis = await startRedis();
    const refusal = async (env) => {
      const runner = spawnCitadel(['runner'], {
        env: { PATH: process.env.PATH, HOME: scratchDir(), ...env },
      });
      expect(await runner.exited).toBe(1);
      expect(runner.output()).not.toContain('wrong-one');
      return runner.output();
    };
    expect(await refusal({})).toContain("needs the bot's CITADEL_REDIS_URL");
    expect(await refusal({ CITADEL_REDIS_URL: redis.url, PATH: scratchDir() })).toContain(
      'only in the sandbox',
    );
    const url = redis.url.replace(/:p[^@]*@/, ':wrong-one@');
    expect(await refusal({ CITADEL_REDIS_URL: url })).toContain('WRONGPASS');
  },
);

test.each(['host:6379', 'redis://:a#b@host', 'redis://:a/b@host', 'redis://:100%ff@host'])(
  '%s is refused as an address',
  (CITADEL_REDIS_URL) => {
    expect(() => redisUrlFrom({ CITADEL_REDIS_URL })).toThrow('CITADEL_REDIS_URL must look like');
  },
);

test('the commands load BullMQ and the Redis client only once they have an address', () => {
  const dist = dirname(CITADEL_BIN);
  const loadedWith = (name: string): string[] =>
    [...readFileSync(join(dist, name), 'utf8').matchAll(/^(?:import|\}).*"(.+)";$/gm)].flatMap(
      ([, from]) => (from.startsWith('./') ? loadedWith(from) : from),
    );
  const commands = readdirSync(dist).filter((name) => /^(citadel|start|doctor)\b/.test(name));
  const loaded = commands.flatMap(loadedWith);
  expect(loaded).toContain('libsql');
  expect(loaded.filter((name) => /bullmq|redis/.test(name))).toEqual([]);
});
