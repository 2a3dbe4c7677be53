import { readFileSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { dirname, join } from 'node:path';
import { given } from '../home/home';
import { Refusal } from '../refusal';

/** How many of each may be at work on a machine at once. */
export interface Capacity {
  job: number;
  check: number;
}

export interface Machine {
  cores: number;
  bytes: number;
}

const GB = 2 ** 30;
/** For Citadel and its conversations, for a test suite, and for an agent with its commands. */
const NEEDS = { citadel: GB / 2, check: GB, job: GB / 2 };

/** A check keeps a core busy, and a job mostly waits for its model. The smallest machine gets one of each. */
export function capacityOf({ cores, bytes }: Machine): Capacity {
  const spare = bytes - NEEDS.citadel;
  const fitting = (...bounds: number[]) => Math.max(1, Math.floor(Math.min(...bounds)));
  const check = fitting(cores, spare / (NEEDS.check + NEEDS.job));
  return { check, job: fitting(2 * cores, (spare - check * NEEDS.check) / NEEDS.job) };
}

/** This machine's capacity, unless the owner has set another. */
export function capacityFrom(env: NodeJS.ProcessEnv): Capacity {
  const fitting = capacityOf(thisMachine());
  const read = (name: string) => {
    const text = given(env[name]);
    if (text === undefined) return undefined;
    if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
    throw new Refusal(`${name} must be a whole number from 1 to 9999, not "${text}".`);
  };
  return {
    job: read('CITADEL_MAX_JOBS') ?? fitting.job,
    check: read('CITADEL_MAX_CHECKS') ?? fitting.check,
  };
}

function thisMachine(): Machine {
  const limits = cgroupLimits();
  return {
    cores: Math.min(availableParallelism(), limits.cores),
    bytes: Math.min(totalmem(), limits.bytes),
  };
}

/**
 * What a container or a service manager allows this process. Node 20 does not know of a limit on
 * CPU time, nor of a limit on a group further up.
 */
export function cgroupLimits(root = '/'): Machine {
  const read = (path: string) => {
    try {
      return readFileSync(join(root, path), 'utf8').trim();
    } catch {
      return '';
    }
  };
  const inGroup = (group: string, name: string) => read(join('sys/fs/cgroup', group, name));
  const groups = upFrom(/^0::(\/.*)$/m.exec(read('proc/self/cgroup'))?.[1] ?? '/');
  const quotas = [
    ...groups.map((group) => inGroup(group, 'cpu.max').split(' ')),
    [inGroup('cpu', 'cpu.cfs_quota_us'), inGroup('cpu', 'cpu.cfs_period_us')],
  ];
  const memory = [
    ...groups.map((group) => inGroup(group, 'memory.max')),
    inGroup('memory', 'memory.limit_in_bytes'),
  ];
  // No limit is written as "max" or -1.
  const least = (limits: number[]) => Math.min(...limits.filter((limit) => limit > 0));
  return {
    cores: least(quotas.map(([quota, period]) => Number(quota) / Number(period))),
    bytes: least(memory.map(Number)),
  };
}

const upFrom = (group: string): string[] =>
  group === dirname(group) ? [group] : [group, ...upFrom(dirname(group))];
