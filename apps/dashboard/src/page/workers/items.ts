import type { LogRecord, WorkerEntry } from '@citadel/jsonl-logger';
import type { WorkerView } from '../../api';

interface Base {
  id: string;
  ts: string;
  specId?: string;
}

export interface MessageItem extends Base {
  kind: 'message';
  fromOwner: boolean;
  text: string;
  specs: string[];
}

export interface ToolItem extends Base {
  kind: 'tool';
  tool: string;
  summary: string;
  /** Only a terminal panel is given the input, and output that is no error. */
  input?: unknown;
  output?: string;
  /** Absent until it has a result, which a call that was never allowed may never get. */
  failed?: boolean;
}

export interface WaitItem extends Base {
  kind: 'wait';
  waitId: string;
  text: string;
  answer?: string;
}

export interface EndItem extends Base {
  kind: 'end';
  outcome: string;
  costUsd: number;
  tokens: number;
  usedFallback: boolean;
  durationMs: number;
  error: string;
}

/** One row of a panel. */
export type Item =
  | MessageItem
  | ToolItem
  | WaitItem
  | EndItem
  | (Base & { kind: 'step'; text: string })
  | (Base & { kind: 'switch' });

/** Any program may write the logs, and they are not checked, so a field may hold anything. */
export const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

/** Shapes a worker's entries into rows: a result joins its tool, and an answer its question. */
export function toItems(records: LogRecord<WorkerEntry>[], worker: WorkerView): Item[] {
  const inFull = worker.type === 'terminal';
  const items: Item[] = [];
  const tools = new Map<string, ToolItem>();
  const waits = new Map<string, WaitItem>();

  for (const { id, entry } of records) {
    // Workers may share a category.
    if (entry.worker !== undefined && entry.worker !== worker.id) continue;
    const base = { id, ts: textOf(entry.ts), specId: textOf(entry.specId) || undefined };
    if (!('event' in entry)) {
      const specs = Array.isArray(entry.specs) ? entry.specs.map(textOf) : [];
      const message = { fromOwner: entry.role === 'ceo', text: textOf(entry.text), specs };
      if (message.text || specs.length > 0) items.push({ ...base, kind: 'message', ...message });
    } else if (entry.event === 'tool_use') {
      const call = { tool: textOf(entry.tool), summary: textOf(entry.summary) };
      const item: ToolItem = { ...base, kind: 'tool', ...call };
      if (inFull) item.input = entry.input;
      tools.set(entry.toolUseId, item);
      // The question follows as a row of its own.
      if (item.tool !== 'AskUserQuestion') items.push(item);
    } else if (entry.event === 'tool_result') {
      const output = inFull || entry.isError ? textOf(entry.output) : undefined;
      const result = { output, failed: entry.isError };
      const item = tools.get(entry.toolUseId);
      if (item) Object.assign(item, result);
      else if (output)
        items.push({ ...base, kind: 'tool', tool: 'Result', summary: '', ...result });
    } else if (entry.event === 'wait_start') {
      const item: WaitItem = {
        ...base,
        kind: 'wait',
        waitId: entry.waitId,
        text: textOf(entry.text),
      };
      waits.set(entry.waitId, item);
      items.push(item);
    } else if (entry.event === 'wait_end') {
      const item = waits.get(entry.waitId);
      if (item) item.answer = textOf(entry.answer);
    } else if (entry.event === 'step') {
      items.push({ ...base, kind: 'step', text: textOf(entry.text) });
    } else if (entry.event === 'run_end') {
      const { costUsd, tokens = 0, durationMs, by } = entry;
      const usedFallback = Array.isArray(by) && by.some(({ fallback }) => fallback);
      const words = { outcome: textOf(entry.outcome), error: textOf(entry.error) };
      items.push({ ...base, kind: 'end', costUsd, tokens, usedFallback, durationMs, ...words });
    }
  }
  return withSwitches(answersFirst(items));
}

/** Jobs that run side by side share a log, so a row says when another one takes over. */
function withSwitches(items: Item[]): Item[] {
  return items.flatMap((item, index): Item[] => {
    const { id, ts, specId } = item;
    if (items[index - 1]?.specId === specId) return [item];
    return [{ id: `${id} switch`, ts, specId, kind: 'switch' }, item];
  });
}

/** A conversation logs its answer just after its run's end, which reads better as the last word. */
function answersFirst(items: Item[]): Item[] {
  for (let at = 0; at < items.length - 1; at++) {
    const [end, next] = [items[at], items[at + 1]];
    if (end?.kind !== 'end' || end.specId || next?.kind !== 'message') continue;
    if (!next.fromOwner && !next.specId) items.splice(at++, 2, next, end);
  }
  return items;
}
