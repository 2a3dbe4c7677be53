import { resolve } from 'node:path';
import { catchUp } from './catch-up';
import type { Cursor } from './cursor';
import type { Stamped } from './entries';
import { LogError } from './log-error';
import { type LogsOptions, openLogs } from './logs';
import { type Cost, type CostTotals, isCost, Tally } from './tally';

const CATEGORY = 'costs';

/** What runs have cost. Its own small log, so totals outlive the big logs and never scan them. */
export interface Ledger {
  record(cost: Cost): void;
  /** Includes what other processes recorded. Reads only what is new since the last call. */
  totals(): Promise<CostTotals>;
  close(): void;
}

/** Opens the ledger in a folder of its own. Nothing is made on disk before the first record. */
export function openLedger(folder: string, options: LogsOptions = {}): Ledger {
  const dir = resolve(folder);
  const logs = openLogs<Cost & Stamped>(dir, options);
  const cursor: Cursor = new Map();
  const tally = new Tally();
  let lastCount: Promise<unknown> = Promise.resolve();

  async function count(): Promise<CostTotals> {
    for await (const { entry } of catchUp<Partial<Cost & Stamped>>(dir, cursor, [CATEGORY])) {
      const { ts } = entry;
      if (typeof ts === 'string' && isCost(entry)) tally.add(ts, entry);
    }
    return tally.totals();
  }

  return {
    record({ worker, runId, costUsd, specId, tokens, estimatedUsd }) {
      const cost = { worker, runId, costUsd, specId, tokens, estimatedUsd };
      if (!isCost(cost)) {
        const given = `${JSON.stringify(worker)} and ${costUsd}`;
        throw new LogError('bad-entry', `A cost needs a worker and 0 or more USD, not ${given}`);
      }
      logs.append(CATEGORY, cost);
    },
    totals() {
      // One count at a time, or two would add the same lines.
      const counted = lastCount.then(count, count);
      lastCount = counted;
      return counted;
    },
    close: () => logs.close(),
  };
}
