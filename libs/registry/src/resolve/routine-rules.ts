import type { Worker } from '../config';
import { scheduleOf } from '../schedule';
import { anyOf, didYouMean } from '../schema/did-you-mean';
import type { RoutineEntry } from '../schema/roles-file';
import { timezoneProblems } from './timezone';

/** What a schema cannot see in a file's routines. */
export function routineProblems(routines: RoutineEntry[], workers: Worker[]): string[] {
  return routines.flatMap((routine, index) => {
    const isRepeated = routines.findIndex(({ id }) => id === routine.id) < index;
    const problems = [
      ...(isRepeated ? ['"id" is used twice. Rename one.'] : []),
      ...cronProblems(routine.cron),
      ...timezoneProblems('timezone', routine.timezone),
      ...taskProblems(routine, workers),
    ];
    return problems.map((problem) => `routine "${routine.id}": ${problem}`);
  });
}

function cronProblems(cron: string): string[] {
  const field = `"cron" is ${anyOf([cron])}`;
  try {
    return scheduleOf(cron, 'UTC').next(0).length > 0 ? [] : [`${field}, a day that never comes.`];
  } catch {
    return [
      `${field}, but must be minute (0-59), hour (0-23), day, month and weekday, such as "0 9 * * MON" or "*/30 * * * *".`,
    ];
  }
}

function taskProblems({ worker, prompt, run }: RoutineEntry, workers: Worker[]): string[] {
  if (run !== undefined) {
    const hasBoth = worker !== undefined || prompt !== undefined;
    return hasBoth ? ['"run" takes the place of "worker" and "prompt". Keep it, or them.'] : [];
  }
  if (worker === undefined || prompt === undefined) {
    return ['it needs "worker" and "prompt", or "run": "all".'];
  }
  const readers = workers.filter(({ type }) => type === 'chat').map(({ id }) => id);
  if (readers.includes(worker)) return [];
  const fault = workers.some(({ id }) => id === worker)
    ? 'which can write, and a routine may only read'
    : 'which is no worker';
  const mend = readers.length > 0 ? `Use ${anyOf(readers)}.` : 'Declare a chat worker.';
  return [`"worker" is ${anyOf([worker])}, ${fault}. ${didYouMean(worker, readers) ?? mend}`];
}
