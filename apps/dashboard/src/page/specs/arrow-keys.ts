import type { KeyboardEvent } from 'react';

const PAGE = 5;

/** Where a key leads in a list that is one Tab stop, if it is one that moves. */
export function indexAfter(event: KeyboardEvent, index: number, length: number) {
  if (event.altKey || event.ctrlKey || event.metaKey) return undefined;
  const steps: Partial<Record<string, number>> = {
    ArrowUp: -1,
    ArrowDown: 1,
    PageUp: -PAGE,
    PageDown: PAGE,
    Home: -length,
    End: length,
  };
  const step = steps[event.key];
  return step && Math.min(Math.max(index + step, 0), length - 1);
}
