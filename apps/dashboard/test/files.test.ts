import { spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { openLedger } from '@citadel/jsonl-logger';
import { specDigest, writeEvidence, writeJobs } from '@citadel/spec-store';
import { registryFile, specQueue, until, writeFiles } from '@citadel/test-kit';
import { startSite } from './site';

const AT = '2026-04-05T10:00:00Z';
const evidence = (specId: string, outcome: any, more: object = {}) => {
  const times = { startedAt: AT, updatedAt: AT, durationMs: 1 };
  return { specId, revision: 1, outcome, checks: [], costUsd: 0, ...times, ...more };
};

test('a spec waits for the owner as a draft, with a result to merge, or with a failed job', async () => {
  const site = await startSite(
    specQueue(
      { id: 'idea', status: 'draft' },
      { id: 'ready', status: 'executing' },
      { id: 'running', status: 'executing' },
      { id: 'failed' },
      { id: 'fresh' },
    ),
  );
  await writeEvidence(site.stateDir, evidence('ready', 'passed'));
  await writeEvidence(site.stateDir, evidence('running', 'running'));
  await writeEvidence(site.stateDir, evidence('failed', 'checks-failed'));
  const specs = await site.json('/api/projects/shop/specs');
  expect(specs.map((spec) => spec.waitsFor)).toEqual([
    'approve',
    'merge',
    undefined,
    'resume',
    undefined,
  ]);

  expect(specs[1].ready).toBe(false);
  const checks = [{ after: { result: 'passed' } }];
  const review = { outcome: 'reviewed', verdicts: [{ verdict: 'met' }] };
  await writeEvidence(site.stateDir, evidence('ready', 'passed', { checks, review }));
  const unproven = await site.json('/api/projects/shop/specs/ready');
  expect(unproven.spec.standing.reason).toBe('Its tests have not been put to the proof.');
  const proof = { kind: 'review', verdict: 'untested' };
  await writeEvidence(site.stateDir, evidence('ready', 'passed', { checks, proof, review }));
  expect(await site.json('/api/projects/shop/specs/ready')).toMatchObject({
    spec: { ready: true },
    proofWords: { lines: [{ text: expect.stringContaining('Untested') }] },
  });

  const client = await site.listen();
  const [before] = client.overview().projects;
  // As in `/status`, an approved spec waits to be run.
  expect(before.specsWaiting).toBe(4);
  const ending = { how: 'discarded', at: AT };
  await writeEvidence(site.stateDir, evidence('failed', 'checks-failed', { ending }));
  await until(() => client.overview().projects[0].specsVersion !== before.specsVersion);
  expect((await site.json('/api/projects/shop/specs'))[3].waitsFor).toBeUndefined();
});

test('the jobs that the bot has published decide where a spec stands', async () => {
  const site = await startSite(
    specQueue(
      { id: 'queued' },
      { id: 'refused', status: 'executing' },
      { id: 'next', after: ['queued'] },
    ),
  );
  const digest = specDigest((await site.json('/api/projects/shop/specs'))[1]);
  await writeEvidence(site.stateDir, evidence('refused', 'passed'));
  await writeJobs(site.stateDir, [
    { specId: 'queued', state: 'queued' },
    { specId: 'refused', state: 'passed', work: { digest }, obstacle: 'conflict' },
    { specId: 'next', state: 'queued' },
  ]);
  expect(await site.json('/api/projects/shop/specs')).toMatchObject([
    { standing: { title: 'Queued', next: ['stop'] } },
    { standing: { title: 'Conflicts with its branch' }, waitsFor: 'merge', ready: false },
    { standing: { title: 'Queued' } },
  ]);
  expect((await site.json('/api/projects/shop/specs/next')).reason).toBe('It comes after queued.');
});

test('an earlier revision’s job gives no reason, and a picture is only one that the evidence names', async () => {
  const site = await startSite(specQueue({ id: 's1', status: 'draft', revision: 2 }));
  await writeEvidence(site.stateDir, evidence('s1', 'blocked', { reason: 'Which one?' }));
  const detail = await site.json('/api/projects/shop/specs/s1');
  expect([detail.reason, detail.work.past]).toEqual([undefined, 'This work was for revision 1.']);
  expect((await site.get('/api/projects/shop/specs/s1/pictures/evidence.json')).status).toBe(404);
});

test('a rename that 0.1.0 stored as two files is one file in the verdict, as in the diff', async () => {
  const site = await startSite(specQueue({ id: 's1', status: 'executing' }));
  const files = [
    { path: 'new', status: 'added', added: 40, removed: 0 },
    { path: 'old', status: 'deleted', added: 0, removed: 40 },
  ];
  const changes = { files, outsideSpec: [], unchanged: [], citadelConfig: [], checkScripts: [] };
  const diff = 'diff --git a/old b/new\nrename from old\nrename to new\n@@ -1 +1 @@\n-a\n+b\n';
  await writeEvidence(site.stateDir, evidence('s1', 'passed', { changes }), diff);
  const { total } = await site.json('/api/projects/shop/specs/s1/changes');
  const { work } = await site.json('/api/projects/shop/specs/s1');
  expect([total, work.reasons.at(-1).remarks[0].text]).toEqual(['1 file, +1 −1', '1 file, +1 −1']);
});

test('runs are open until their end, and a question in the logs alone waits for nobody', async () => {
  const site = await startSite();
  const log = (runId: string, entry: object) =>
    site.logs.append('developer', { worker: 'developer', runId, ...entry });
  log('a', { event: 'run_start' });
  log('b', { event: 'run_start' });
  log('c', { event: 'wait_start', waitId: '1', text: 'More budget?' });
  const client = await site.listen();
  const project = () => client.overview().projects[0];
  expect(project()).toMatchObject({ runs: [{ runId: 'a' }, { runId: 'b' }], waits: [] });
  log('b', { event: 'run_end', outcome: 'interrupted' });
  await until(() => project().runs.length === 1);
});

test('what the bot has published is shown as long as it holds', async () => {
  const pause = (hours: number) => ({ until: new Date(Date.now() + hours * 3_600_000), hours });
  const site = await startSite({
    'state/status.json': {
      working: [
        { worker: 'developer', paused: false },
        { worker: 'consultant', paused: true },
      ],
      waiting: [
        { kind: 'ask', worker: 'reviewer' },
        { kind: 'run', worker: 'consultant' },
      ],
    },
    'state/pauses.json': { pauses: [pause(-1), pause(1)] },
    'state/runners.json': { redis: 'connected', runners: [] },
    'state/routines.json': { routines: 'nightly' },
  });
  const project = await site.json('/api/projects/shop');
  const states = Object.fromEntries(project.workers.map(({ id, state }) => [id, state]));
  expect(states).toMatchObject({ developer: 'busy', consultant: 'paused', reviewer: 'waiting' });
  expect(project).toMatchObject({
    pauses: [{ hours: 1 }],
    runners: { redis: 'connected' },
    problems: [expect.stringContaining('routines.json cannot be read')],
  });

  writeFiles(site.home, { 'bot.pid': `${spawnSync('true').pid}\n` });
  const stopped = await site.json('/api/projects/shop');
  expect(stopped.workers.filter(({ state }) => state !== 'idle')).toEqual([]);
  expect([stopped.waiting, stopped.runners]).toMatchObject([[{ kind: 'run' }], undefined]);
});

test('once the bot’s process has ended, nothing runs and nobody waits', async () => {
  const site = await startSite(specQueue({ id: 'job', status: 'executing' }));
  await writeEvidence(site.stateDir, evidence('job', 'running'));
  site.logs.append('developer', { event: 'run_start' });
  site.write({ 'state/status.json': { working: [], waiting: [{ kind: 'ask', id: '1' }] } });
  writeFiles(site.home, { 'bot.pid': `${process.pid}\n` });
  const client = await site.listen();
  const before = client.overview();
  expect(before).toMatchObject({ botStopped: false, projects: [{ runs: [{}], waits: [{}] }] });

  writeFiles(site.home, { 'bot.pid': `${spawnSync('true').pid}\n` });
  await until(() => client.overview().botStopped);
  const project = await site.json('/api/projects/shop');
  expect(project).toMatchObject({ runs: [], waits: [] });
  expect(project.specsVersion).not.toBe(before.projects[0].specsVersion);
  expect(await site.json('/api/projects/shop/specs')).toMatchObject([
    { job: 'interrupted', standing: { reason: 'The bot ended while it ran.' } },
  ]);
});

test('damaged files are problems of their project, which pass when they are mended', async () => {
  const site = await startSite({
    'config/workers_registry.json': '{ broken',
    'state/spec_queue.json': '[{',
    'state/logs': 'not a folder',
  });
  const client = await site.listen();
  const project = () => client.overview().projects[0];
  expect(project().problems.join()).toMatch(/workers_registry\.json[^]*spec_queue\.json/);
  expect(project().workers.map(({ id }) => id)).toContain('developer');
  expect((await site.json('/api/projects/shop/specs')).error).toContain('spec_queue.json');

  rmSync(join(site.stateDir, 'logs'));
  mkdirSync(join(site.stateDir, 'logs'));
  site.write({ ...registryFile({ id: 'scout', type: 'chat' }), ...specQueue({ id: 'one' }) });
  await until(() => project().problems.length === 0);
  expect(project().workers.at(-1).id).toBe('scout');
  site.logs.append('scout', { role: 'ceo', text: 'Hello' });
  await until(() => client.texts().includes('Hello'));

  site.write({ 'state/evidence/one/evidence.json': '{' });
  const detail = await site.json('/api/projects/shop/specs/one');
  expect(detail).toMatchObject({
    spec: { id: 'one' },
    problems: [expect.stringContaining('damaged')],
  });
});

test('an active worker that cannot be read shows as the read-only one that the bot uses', async () => {
  const site = await startSite({ 'state/active_role.json': '{"role": "devel' });
  expect(await site.json('/api/projects')).toMatchObject([
    { activeRole: { role: 'consultant' }, problems: [expect.stringContaining('active_role.json')] },
  ]);
});

test('the secrets of MCP servers are never shown, and nothing is written', async () => {
  const withKey = (env: unknown) =>
    registryFile({ id: 'ops', type: 'terminal', mcp_servers: { db: { command: 'db', env } } });
  const site = await startSite(withKey({ KEY: 'hunter2' }));
  const [valid] = await site.json('/api/projects');
  site.write(withKey('hunter2'));
  const [invalid] = await site.json('/api/projects');
  await site.listen();

  expect([valid.workers.at(-1).id, valid.problems.length, invalid.problems.length]).toEqual([
    'ops',
    0,
    1,
  ]);
  expect(JSON.stringify([valid, invalid])).not.toContain('hunter2');
  expect(readdirSync(site.shop.dir)).toEqual(['config']);
  expect(readdirSync(site.home)).toEqual(['projects.json']);
});

test('a worker is named with its agent, and tokens stand where there are no dollars', async () => {
  const fallback = { agent: 'claude', model: 'opus' };
  const site = await startSite({
    ...registryFile({ id: 'scout', type: 'chat', agent: 'codex', fallback }),
    ...specQueue({ id: 'one' }),
  });
  const ledger = openLedger(join(site.stateDir, 'costs'));
  ledger.record({ worker: 'scout', specId: 'one', costUsd: 0, tokens: 1200 });
  ledger.close();
  const { workers, cost } = await site.json('/api/projects/shop');
  expect(workers.at(-1)).toMatchObject({ engine: 'Codex', fallback: 'Claude Code (opus)' });
  expect(cost).toMatchObject({ totalUsd: 0, totalTokens: 1200 });
  expect((await site.json('/api/projects/shop/specs/one')).tokens).toBe(1200);
});
