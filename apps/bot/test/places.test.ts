import { setImmediate as settle } from 'node:timers/promises';
import { scratchDir } from '@citadel/test-kit';
import { capacityFrom, capacityOf, cgroupLimits } from '../src/runners/capacity';
import { Places } from '../src/runners/places';

const GB = 2 ** 30;

test.each([
  [0.5, 0.5, { job: 1, check: 1 }],
  [2, 2, { job: 1, check: 1 }],
  [2, 4, { job: 3, check: 2 }],
  [2, 64, { job: 4, check: 2 }],
  [32, 8, { job: 5, check: 5 }],
])('%d cores and %d GB take %j', (cores, size, capacity) => {
  expect(capacityOf({ cores, bytes: size * GB })).toEqual(capacity);
});

test('the owner can set either bound, to a whole number', () => {
  expect(capacityFrom({ CITADEL_MAX_JOBS: ' 7 ', CITADEL_MAX_CHECKS: '3' })).toEqual({
    job: 7,
    check: 3,
  });
  expect(() => capacityFrom({ CITADEL_MAX_CHECKS: '0' })).toThrow('CITADEL_MAX_CHECKS must be');
});

test("a container's limits count, as do those of the groups above this process", () => {
  const nested = scratchDir({
    'proc/self/cgroup': '0::/user.slice/citadel.service\n',
    'sys/fs/cgroup/user.slice/cpu.max': '150000 100000\n',
    'sys/fs/cgroup/user.slice/memory.max': 'max\n',
    'sys/fs/cgroup/user.slice/citadel.service/cpu.max': 'max 100000\n',
    'sys/fs/cgroup/user.slice/citadel.service/memory.max': `${GB}\n`,
  });
  const older = scratchDir({
    'sys/fs/cgroup/cpu/cpu.cfs_quota_us': '-1\n',
    'sys/fs/cgroup/cpu/cpu.cfs_period_us': '100000\n',
    'sys/fs/cgroup/memory/memory.limit_in_bytes': `${2 * GB}\n`,
  });
  expect(cgroupLimits(nested)).toEqual({ cores: 1.5, bytes: GB });
  expect(cgroupLimits(older)).toEqual({ cores: Infinity, bytes: 2 * GB });
  expect(cgroupLimits(scratchDir())).toEqual({ cores: Infinity, bytes: Infinity });
});

function open(capacity) {
  const places = new Places(capacity);
  const atWork = new Set<string>();
  const told: string[] = [];
  const ends = {};
  const work = (name) => () =>
    new Promise<void>((resolve) => {
      atWork.add(name);
      ends[name] = resolve;
    }).then(() => atWork.delete(name));
  return {
    places,
    told,
    work,
    begin(kind, specId, signal?) {
      const tenant = { project: { dir: '/shop' }, job: { specId } };
      const waiting = { signal, onWait: () => told.push(specId) };
      const run = work(`${kind} ${specId}`);
      if (kind === 'check') void places.inCheckPlace(tenant, waiting, run);
      else void places.inLine(tenant, () => places.jobTurn(tenant, waiting).then(run));
      return tenant;
    },
    talk: (name) => void places.whileTalking(work(name)),
    end: (name) => settle().then(() => ends[name]()),
    atWork: () => settle().then(() => [...atWork].sort()),
  };
}

test('jobs of all projects take turns, and one that holds the only place gets its checks', async () => {
  const { places, begin, end, atWork, told } = open({ job: 1, check: 1 });
  for (const id of ['a', 'b', 'c']) begin('job', id);
  begin('check', 'a');
  expect(await atWork()).toEqual(['check a', 'job a']);
  expect([told, places.holdsUp('/shop', 'b')]).toEqual([['b', 'c'], true]);
  await end('job a');
  expect(await atWork()).toEqual(['check a', 'job b']);
  expect(places.holdsUp('/shop', 'b')).toBe(false);
});

test('conversations never wait, and leave the rest one place at least', async () => {
  const { begin, talk, end, atWork } = open({ job: 2, check: 2 });
  ['x', 'y'].forEach(talk);
  for (const id of ['a', 'b']) begin('check', id);
  expect(await atWork()).toEqual(['check a', 'x', 'y']);
  await end('x');
  await end('y');
  expect(await atWork()).toEqual(['check a', 'check b']);
});

test('jobs that have lent their place go on one by one, ahead of new jobs', async () => {
  const { places, begin, work, end, atWork } = open({ job: 1, check: 1 });
  const [a, b] = ['a', 'b', 'c', 'd'].map((id) => begin('job', id));
  const limit = work('limit')();
  const resumed = [];
  for (const job of [a, b]) {
    await settle();
    void places.lendJobPlace(job, limit, { onWait() {} }).then(() => resumed.push(job));
  }
  await end('limit');
  expect(await atWork()).toEqual(['job a', 'job b', 'job c']);
  expect([resumed, places.holdsUp('/shop', 'a')]).toEqual([[], true]);
  await end('job c');
  expect([await atWork(), resumed]).toEqual([['job a', 'job b'], [a]]);
  await end('job a');
  expect([await atWork(), resumed]).toEqual([['job b'], [a, b]]);
});

test('a check that has lent its place goes on at once, and one that is stopped waits no more', async () => {
  const { places, begin, work, end, atWork } = open({ job: 1, check: 1 });
  const stop = new AbortController();
  const [a] = ['a', 'b'].map((id) => begin('check', id));
  begin('check', 'c', stop.signal);
  begin('check', 'd');
  await settle();
  const answered = places.lendCheckPlace(a, work('ask')());
  await end('ask');
  await answered;
  expect(await atWork()).toEqual(['check a', 'check b']);
  await end('check b');
  expect(await atWork()).toEqual(['check a']);
  stop.abort();
  expect(await atWork()).toEqual(['check a', 'check c']);
});

test('a check keeps its turn when the setup of its work copy asks meanwhile', async () => {
  const { places, begin, end, atWork } = open({ job: 1, check: 1 });
  const [, b] = ['a', 'b'].map((id) => begin('check', id));
  await places.lendCheckPlace(b, settle());
  await end('check a');
  expect(await atWork()).toEqual(['check b']);
});
