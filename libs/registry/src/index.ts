export type {
  AgentId,
  Config,
  ConfigFiles,
  ConfigLocation,
  Effort,
  Engine,
  McpServer,
  Routine,
  Settings,
  Worker,
} from './config';
export { CONFIG_ENTRIES, readConfigFiles, ROLES_FILE, WORKERS_FILE } from './files/config-files';
export { loadConfig } from './load-config';
export { RegistryError, type RegistryErrorCode } from './registry-error';
export { agentOfModel } from './resolve/engine';
export { READ_ONLY_TOOLS } from './resolve/worker-rules';
export { scheduleOf, type Schedule } from './schedule';
export { schemas } from './schema';
export type { RolesFile, RoutineEntry } from './schema/roles-file';
export {
  AGENTS,
  CLAUDE_MODELS,
  EFFORTS,
  type WorkerEntry,
  type WorkersFile,
} from './schema/workers-file';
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
