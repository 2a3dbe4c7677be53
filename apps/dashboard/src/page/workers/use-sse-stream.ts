import { useEffect, useMemo, useState, useSyncExternalStore } from 'react';
import type { ProjectView, WorkerView } from '../../api';
import { Feed } from '../data/feed';
import { useIsLive } from '../data/stream';
import { toItems } from './items';

export type WorkerStream = ReturnType<typeof useSSEStream>;

/**
 * A worker's log, live, for either kind of panel: each entry once, shaped by the worker's type,
 * with whether the worker is busy. The caller's `key` must change with the log category.
 */
export function useSSEStream(project: ProjectView, worker: WorkerView) {
  const [feed] = useState(() => new Feed(project, worker.log_category));
  const { records, history, error } = useSyncExternalStore(feed.subscribe, () => feed.state);
  const items = useMemo(() => toItems(records, worker), [records, worker]);
  const state = project.workers.find(({ id }) => id === worker.id)?.state ?? 'idle';
  const live = useIsLive();
  useEffect(() => {
    if (live) feed.retry();
  }, [feed, live]);
  const { loadOlder, trim } = feed;
  return { items, state, history, error, loadOlder, trim };
}
