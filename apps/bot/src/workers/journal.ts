import type { LogEntry } from '@citadel/jsonl-logger';
import type { Worker } from '@citadel/registry';
import type { RunEvent } from '@citadel/worker-runner';
import type { Log } from '../home/log';
import type { Secrets } from '../home/secrets';
import type { Project } from '../projects/project';
import { spendingOf, type Spending } from './spending';

/** Of a longer tool input or output, the log keeps the start and the end. */
const LONGEST_TEXT = 16_000;

type Unstamped<Entry> = Entry extends unknown ? Omit<Entry, 'ts'> : never;

/** Writes one worker's part in a conversation or a job to the project's logs and ledger. */
export class Journal {
  constructor(
    private readonly parts: { log: Log; secrets: Secrets },
    private readonly project: Project,
    private readonly worker: Worker,
    private readonly ids: { runId: string; specId?: string },
  ) {}

  write(entry: Unstamped<LogEntry>): void {
    const stamped = { ...entry, worker: this.worker.id, ...this.ids } as Unstamped<LogEntry>;
    this.#keep(() =>
      this.project.logs.append(this.worker.log_category, this.parts.secrets.redactJson(stamped)),
    );
  }

  said(text: string, specs: string[] = []): void {
    if (text) this.write({ role: this.worker.id, text, ...(specs.length > 0 && { specs }) });
  }

  interrupted(): void {
    this.write({ event: 'run_end', outcome: 'interrupted', costUsd: 0, durationMs: 0 });
  }

  /** Enters what a run has used since the last time. */
  book(soFar: Spending, booked: Spending): void {
    const more = (key: keyof Spending) => Math.max(0, soFar[key] - booked[key]);
    const [costUsd, tokens] = [more('costUsd'), more('tokens')];
    if (costUsd + tokens === 0) return;
    const unpriced = tokens > 0 && { tokens, estimatedUsd: more('estimatedUsd') };
    const cost = { worker: this.worker.id, ...this.ids, costUsd, ...unpriced };
    this.#keep(() => {
      this.project.ledger.record(cost);
      this.project.backup.saveLatestCosts();
    });
  }

  record(event: RunEvent): void {
    switch (event.type) {
      case 'start':
        return this.write({ event: 'run_start' });
      case 'tool-use': {
        const { id: toolUseId, tool, summary } = event;
        const input: unknown = JSON.parse(JSON.stringify(event.input ?? {}), (_, value: unknown) =>
          typeof value === 'string' ? this.#abridge(value) : value,
        );
        return this.write({ event: 'tool_use', toolUseId, tool, summary, input });
      }
      case 'tool-result': {
        const { id: toolUseId, output, isError } = event;
        return this.write({
          event: 'tool_result',
          toolUseId,
          output: this.#abridge(output),
          isError,
        });
      }
      case 'end': {
        const { outcome, costUsd, shares, durationMs } = event;
        const tokens = spendingOf(shares).tokens || undefined;
        const by = shares.some(({ agent, fallback }) => agent !== 'claude' || fallback)
          ? shares.map(({ agent, model, fallback }) => ({ agent, model, fallback }))
          : undefined;
        const error = outcome === 'failed' ? event.failure.message : undefined;
        return this.write({ event: 'run_end', outcome, costUsd, tokens, by, durationMs, error });
      }
      default:
    }
  }

  #abridge(text: string): string {
    if (text.length <= LONGEST_TEXT) return text;
    const clean = this.parts.secrets.redact(text);
    const half = LONGEST_TEXT / 2;
    return `${clean.slice(0, half)}\n… ${text.length - LONGEST_TEXT} characters left out …\n${clean.slice(-half)}`;
  }

  /** A log that cannot be written must not cost the owner an answer. */
  #keep(write: () => void): void {
    if (this.project.isGone) return;
    try {
      write();
    } catch (error) {
      this.parts.log.error(error);
    }
  }
}
