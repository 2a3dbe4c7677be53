export type { Config, ConfigFiles, ConfigLocation, McpServer, Settings, Worker } from './config';
export { CONFIG_ENTRIES, readConfigFiles } from './files/config-files';
export { loadConfig } from './load-config';
export { RegistryError, type RegistryErrorCode } from './registry-error';
export { READ_ONLY_TOOLS } from './resolve/worker-rules';
export { schemas } from './schema';
export type { RolesFile } from './schema/roles-file';
export type { WorkerEntry, WorkersFile } from './schema/workers-file';
export {
  activeWorker,
  readActiveRole,
  readOnlyWorker,
  writeActiveRole,
  type ActiveRole,
  type ActiveWorker,
} from './state/active-role';
export { readProjects, writeProjects, type ProjectEntry } from './state/projects';
export { openRegistry } from './watch/live-registry';
export type { Registry, RegistryEvents, RegistryOptions } from './watch/registry';
