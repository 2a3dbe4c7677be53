export type { Transport } from './api/transport';
export { findForge, type FindOptions } from './find/find-forge';
export { checkPush, pushRefusal } from './find/push';
export type * from './forge';
export { ForgeError, type ForgeErrorCode } from './forge-error';
export { harmless } from './harmless';
