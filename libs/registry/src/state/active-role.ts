import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Config, Worker } from '../config';
import { ifPresent, readText } from '../files/read-text';
import { RegistryError } from '../registry-error';
import { parseFile } from '../schema/parse-file';
import { writeJson } from './write-json';

/** The content of `state/active_role.json`: the worker that gets plain text. */
export interface ActiveRole {
  role: string;
  /** ISO 8601. */
  since: string;
}

/** Who gets plain text. */
export interface ActiveWorker {
  /** Absent only if the configuration has no worker that fits. */
  worker: Worker | undefined;
  /** When the owner chose it, if they did. */
  since?: string;
  /** Why the owner's choice cannot be followed. `worker` is then a read-only one. */
  problem?: string;
}

export const activeRoleSchema = {
  type: 'object',
  required: ['role', 'since'],
  properties: { role: { type: 'string' }, since: { type: 'string' } },
} as const;

const fileIn = (stateDir: string) => join(stateDir, 'active_role.json');

/** The owner's last choice, or `undefined` if there is no file. One that is damaged is an error. */
export function readActiveRole(stateDir: string): ActiveRole | undefined {
  const file = fileIn(stateDir);
  if (!ifPresent(file, () => lstatSync(file, { throwIfNoEntry: false }))) return undefined;
  const text = readText(file);
  if (text === undefined) throw new RegistryError('UNREADABLE', file, 'must be an ordinary file.');
  return parseFile(file, text, activeRoleSchema) as ActiveRole;
}

/** Records that `role` is the active worker from now on. It replaces a damaged file too. */
export function writeActiveRole(stateDir: string, role: string): void {
  writeJson(fileIn(stateDir), { role, since: new Date().toISOString() } satisfies ActiveRole);
}

/**
 * The worker that the owner chose, or the default if they never did. A choice that cannot be read
 * or followed gives a read-only worker, so that a question is never taken for an order to write.
 */
export function activeWorker(stateDir: string, config: Config): ActiveWorker {
  const find = (id: string) =>
    config.workers.find((worker) => worker.id === id.trim().toLowerCase());
  let choice;
  try {
    choice = readActiveRole(stateDir);
  } catch (error) {
    if (!(error instanceof RegistryError)) throw error;
    return { worker: readOnlyWorker(config), problem: error.message };
  }
  if (!choice) return { worker: find(config.settings.activeRole) };

  const worker = find(choice.role);
  if (worker) return { worker, since: choice.since };
  const problem = `${fileIn(stateDir)}: "role" is ${JSON.stringify(choice.role)}, which is no worker.`;
  return { worker: readOnlyWorker(config), problem };
}

/** The consultant, unless it has been allowed to write, and then the first worker that cannot. */
export function readOnlyWorker({ workers }: Config): Worker | undefined {
  const readOnly = workers.filter(({ type }) => type === 'chat');
  return readOnly.find(({ id }) => id === 'consultant') ?? readOnly[0];
}
