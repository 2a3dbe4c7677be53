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
    begin(kind, specId, signal?) {
      const tenant = { project: `/${specId}`, specId };
      const onWait = () => told.push(specId);
      void places.inPlace(kind, tenant, { signal, onWait }, work(`${kind} ${specId}`));
      return tenant;
    },
    talk: (name) => void places.whileTalking(work(name)),
    end: (name) => settle().then(() => ends[name]()),
    atWork: () => settle().then(() => [...atWork]),
  };
}

test('jobs of all projects take turns, and one that holds the only place gets its checks', async () => {
  const { places, begin, end, atWork, told } = open({ job: 1, check: 1 });
  const [, b] = ['a', 'b', 'c'].map((id) => begin('job', id));
  begin('check', 'a');
  expect(await atWork()).toEqual(['job a', 'check a']);
  expect([told, places.holdsUp(b)]).toEqual([['b', 'c'], true]);
  await end('job a');
  expect(await atWork()).toEqual(['check a', 'job b']);
  expect(places.holdsUp(b)).toBe(false);
});

test('conversations never wait, and leave the rest one place at least', async () => {
  const { begin, talk, end, atWork } = open({ job: 2, check: 2 });
  ['x', 'y'].forEach(talk);
  for (const id of ['a', 'b']) begin('check', id);
  expect(await atWork()).toEqual(['x', 'y', 'check a']);
  await end('x');
  await end('y');
  expect(await atWork()).toEqual(['check a', 'check b']);
});

test('a job that waits for the owner lends its places, and one that is stopped waits no more', async () => {
  const { places, begin, end, atWork } = open({ job: 1, check: 1 });
  const stop = new AbortController();
  const [a] = ['a', 'b'].map((id) => begin('job', id));
  begin('job', 'c', stop.signal);
  begin('job', 'd');
  const takeBack = places.lend(a);
  expect(await atWork()).toEqual(['job a', 'job b']);
  takeBack();
  await end('job b');
  expect(await atWork()).toEqual(['job a']);
  stop.abort();
  expect(await atWork()).toEqual(['job a', 'job c']);
});
