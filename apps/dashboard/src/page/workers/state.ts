import type { WorkerState } from '../../api';

export const STATE_NAMES: Record<WorkerState, string> = {
  waiting: 'Waiting for you',
  busy: 'Working',
  paused: 'Paused',
  idle: 'Idle',
};
