import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { onCleanUp, tool, until, writeFiles } from '@citadel/test-kit';
import { familyOf } from '../src/sandbox/processes/family';
import { collect, processesIn, setUp, WRITE } from './setup';

const HOST = fileURLToPath(new URL('host.ts', import.meta.url));

function startHost(job: object, through: string[] = []) {
  const [program, ...args] = [
    ...through,
    process.execPath,
    '--import',
    'tsx',
    HOST,
    JSON.stringify(job),
  ];
  const host = spawn(program, args, { env: { PATH: process.env.PATH }, stdio: 'ignore' });
  onCleanUp(() => host.kill('SIGKILL'));
  return host;
}

test('after kill -9 in a first run, its processes and no others are ended, and history goes on', async () => {
  const { model, env, dir, file, state, settings, runner, cwd, ...rest } = await setUp();
  const command = 'setsid sleep 600 & env -i sleep 601 | cat';
  model.on('walnut', tool('Bash', { command, dangerouslyDisableSandbox: true }));
  const job = { env, dir, file, settings: { ...settings, ...WRITE }, prompt: 'walnut' };
  const host = startHost({ ...job, command: 'sleep 603 | cat' });
  await until(() => rest.sleepers().length === 3);
  // Claude Code writes its transcript a moment after the fact.
  const saved = () => execFileSync('grep', ['-rqs', 'walnut', `${env.HOME}/.claude/projects`]);
  await until(() =>
    Promise.resolve()
      .then(saved)
      .catch(() => false),
  );
  host.kill('SIGKILL');
  await once(host, 'exit');

  const before = processesIn(cwd).map(({ pid }) => pid);
  const stranger = spawn('sleep', ['602'], { cwd });
  onCleanUp(() => stranger.kill());
  await collect(runner.thread(`${state}/other.json`).run('hello', settings));
  const own = rest.workers().filter((pid) => !before.includes(pid));

  expect(await runner.endOrphans()).toBeGreaterThanOrEqual(3);
  expect(new Set(processesIn(cwd).map(({ pid }) => pid))).toEqual(new Set([stranger.pid, ...own]));
  expect((await rest.say('Which word?')).outcome).toBe('answered');
  expect(rest.history()).toContain('walnut');
});

test('a worker whose host was killed finishes its tool call, and asks the model no more', async () => {
  const { model, env, dir, file, settings, cwd, workers } = await setUp();
  const command = 'touch began; until test -f go; do sleep 0.05; done';
  model.on('walnut', tool('Bash', { command, dangerouslyDisableSandbox: true }));
  const job = { env, dir, file, settings: { ...settings, ...WRITE }, prompt: 'walnut' };
  // Its parent never collects it, so it stays a zombie.
  const parent = startHost(job, ['sh', '-c', '"$@" & exec sleep 600', 'sh']);
  await until(() => existsSync(`${cwd}/began`));
  const host = Number(execFileSync('pgrep', ['-P', String(parent.pid)]));
  process.kill(host, 'SIGKILL');
  await until(() => execFileSync('ps', ['-o', 'stat=', '-p', String(host)]).includes('Z'));

  writeFiles(cwd, { go: '' });
  await until(() => workers().length === 0);
  expect(model.requests).toHaveLength(1);
});

test('records from before a reboot end nothing and are dropped', async () => {
  const { dir, runner } = await setUp();
  expect(await runner.endOrphans()).toBe(0);
  writeFiles(dir, { [`CITADEL_MARK_${'A'.repeat(24)}`]: '99999999999', 'other.txt': '' });
  expect(await runner.endOrphans()).toBe(0);
  expect(readdirSync(dir)).toEqual(['other.txt']);
});

test('strays are what has left a living worker, and never its servers', () => {
  const row = (pid: number, parent: number, group: number, marked = true) =>
    ({ pid, parent, group, marked }) as const;
  const [worker, server, browser] = [row(10, 2, 10), row(11, 10, 10), row(12, 11, 12)];
  const [stray, cleared, stranger] = [row(20, 1, 20), row(21, 1, 20, false), row(30, 1, 30, false)];
  const table = [worker, server, browser, stray, cleared, stranger];
  expect(familyOf(table, worker.pid)).toEqual([20, 21]);
  expect(familyOf(table)).toEqual([10, 11, 12, 20, 21]);
});
