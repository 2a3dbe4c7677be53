import { restoredCard } from '../cards/loss-cards';
import type { Handler } from './request';

export const restore: Handler<'restore', 'safetyNet'> = async ({ id }, { project }, parts) =>
  restoredCard(project, await parts.safetyNet.restore(project, id));
