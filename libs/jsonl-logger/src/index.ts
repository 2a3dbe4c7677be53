export type {
  FollowedRecord,
  LogEntry,
  LogRecord,
  MessageEntry,
  NewEntry,
  RunEntry,
  RunFields,
  SpecEntry,
  Stamped,
  WorkerEntry,
} from './entries';
export type { FollowOptions } from './follow';
export { type Ledger, openLedger } from './ledger';
export { LogError, type LogErrorCode } from './log-error';
export { type Logs, type LogsOptions, openLogs } from './logs';
export type { LogPage, ReadOptions } from './read';
export type { Cost, CostTotals, Sums } from './tally';
