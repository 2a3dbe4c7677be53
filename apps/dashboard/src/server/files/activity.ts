import type { Logs } from '@citadel/jsonl-logger';
import type { OpenRun, WorkerView } from '../../api';
import { advance } from './open-runs';

/** How far back each worker's log is read at first, which keeps a start quick with any log. */
const LOOK_BACK = 500;

/** The runs that are open, kept current from the logs once they have been asked for. */
export class Activity {
  #runs: OpenRun[] = [];
  #started?: Promise<void>;

  constructor(
    private readonly logs: Logs,
    private readonly onChange: () => void,
  ) {}

  async read(workers: WorkerView[]): Promise<OpenRun[]> {
    try {
      await (this.#started ??= this.#start(workers));
    } catch (error) {
      this.#started = undefined;
      throw error;
    }
    return this.#runs;
  }

  async #start(workers: WorkerView[]): Promise<void> {
    const before = this.logs.cursor();
    const categories = [...new Set(workers.map((worker) => worker.log_category))];
    const pages = await Promise.all(
      categories.map((category) => this.logs.read(category, { before, limit: LOOK_BACK })),
    );
    this.#runs = pages
      .flatMap(({ records }) => records)
      .sort((a, b) => Date.parse(a.entry.ts) - Date.parse(b.entry.ts))
      .reduce<OpenRun[]>((runs, { entry, category }) => advance(runs, entry, category), []);
    // After a failure the next read starts over, and reports what is still wrong.
    this.#follow(before).catch(() => (this.#started = undefined));
  }

  async #follow(from: string): Promise<void> {
    for await (const { entry, category } of this.logs.follow({ from })) {
      const before = this.#runs;
      this.#runs = advance(before, entry, category);
      if (this.#runs !== before || category === 'specs') this.onChange();
    }
  }
}
