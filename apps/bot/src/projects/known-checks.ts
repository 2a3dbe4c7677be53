import { inferChecks } from '@citadel/job';

const FRESH_MS = 60_000;
/** By then the message that asked has reached the model. */
const DELAY_MS = 1000;

/** The checks that a project's files call for. They are inferred ahead, so that no message waits. */
export class KnownChecks {
  #checks: string[] = [];
  #lookedAt = 0;

  constructor(private readonly dir: string) {}

  get current(): readonly string[] {
    if (Date.now() - this.#lookedAt > FRESH_MS) {
      this.#lookedAt = Date.now();
      setTimeout(() => void this.refresh(), DELAY_MS).unref();
    }
    return this.#checks;
  }

  /** Never rejects: a job meets the same fault, and reports it. */
  async refresh(): Promise<void> {
    this.#lookedAt = Date.now();
    const inferred = await inferChecks(this.dir).catch(() => undefined);
    this.#checks = inferred?.checks ?? this.#checks;
  }
}
