import { join } from 'node:path';
import type { Routine, Settings, Worker } from '../config';
import { ROLES_FILE } from '../files/config-files';
import type { Layer } from '../files/layers';
import { rejectProblems } from '../registry-error';
import { anyOf, didYouMean } from '../schema/did-you-mean';
import { parseFile } from '../schema/parse-file';
import { rolesSchema, type RolesFile } from '../schema/roles-file';
import { routineProblems } from './routine-rules';
import { timezoneProblems } from './timezone';

/** Merges the layers' settings over the defaults. A list replaces the one beneath it. */
export function resolveSettings(layers: Layer[], workers: Worker[]): Settings {
  const workerIds = workers.map(({ id }) => id);
  return layers.reduce<Settings>((beneath, layer) => merge(beneath, rolesOf(layer, workers)), {
    activeRole: workerIds.includes('developer') ? 'developer' : (workerIds[0] ?? 'developer'),
    specAutoApprove: false,
    maxDraftSpecs: 20,
    allowedHosts: [],
    localPorts: [],
    delivery: 'merge',
    parallelSpecs: 2,
    budgetUsd: {},
    checkTimeoutMinutes: 15,
    askTimeoutMinutes: 15,
    logRetentionDays: 90,
    notes: [],
    routines: [],
  });
}

function rolesOf(layer: Layer, workers: Worker[]): RolesFile {
  const workerIds = workers.map(({ id }) => id);
  const file = join(layer.dir, ROLES_FILE);
  const roles = parseFile(file, layer.files[ROLES_FILE] ?? '{}', rolesSchema) as RolesFile;
  rejectProblems(file, [
    ...timezoneProblems('timezone', roles.timezone),
    ...routineProblems(roles.routines ?? [], workers),
  ]);
  const typed = roles.defaults?.activeRole;
  if (typed === undefined) return roles;
  const role = typed.trim().toLowerCase();
  if (!workerIds.includes(role)) {
    const others = workerIds.length > 0 ? `, or use ${anyOf(workerIds)}` : '';
    const mend = didYouMean(role, workerIds) ?? `Declare it${others}.`;
    rejectProblems(file, [
      `"defaults.activeRole" is ${anyOf([typed])}, which is no worker. ${mend}`,
    ]);
  }
  return { ...roles, defaults: { ...roles.defaults, activeRole: role } };
}

function merge(beneath: Settings, roles: RolesFile): Settings {
  const { $schema, version, defaults, checks, setup, allowedHosts, budgetUsd, ...plain } = roles;
  return {
    ...beneath,
    ...defaults,
    ...plain,
    ...(checks !== undefined && { checks: [checks].flat() }),
    ...(setup !== undefined && { setup: [setup].flat() }),
    allowedHosts: allowedHosts?.map((host) => host.toLowerCase()) ?? beneath.allowedHosts,
    routines: (roles.routines as Routine[] | undefined) ?? beneath.routines,
    budgetUsd: { ...beneath.budgetUsd, ...budgetUsd },
  };
}
