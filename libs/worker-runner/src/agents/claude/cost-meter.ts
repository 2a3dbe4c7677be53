import type { Query } from '@anthropic-ai/claude-agent-sdk';

/** With a subscription, asking for the figure also asks the API for the plan's limits. */
const SAMPLE_EVERY_MS = 30_000;

/**
 * Turns Claude Code's running total into the cost of one run. A resumed process begins at the total
 * of the thread's last clean exit, so only the process itself can say where it stands.
 */
export class CostMeter {
  #total = 0;
  #billed = 0;
  #sampledAt = -Infinity;

  constructor(private readonly query: Query) {}

  /** Since the last `take`. */
  get spent(): number {
    return Number((this.#total - this.#billed).toFixed(9));
  }

  /** The result of a crash carries a total of zero. */
  saw(total: number): void {
    this.#total = Math.max(this.#total, total);
  }

  async refresh(): Promise<void> {
    this.#sampledAt = performance.now();
    const usage = await this.query.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({
      skipBehaviors: true,
    });
    this.saw(usage.session.total_cost_usd);
  }

  /** Whether to refresh even with no budget, so that a run which crashes still has a cost. */
  get due(): boolean {
    return performance.now() - this.#sampledAt >= SAMPLE_EVERY_MS;
  }

  take(): number {
    const { spent } = this;
    this.#billed = this.#total;
    this.#sampledAt = -Infinity;
    return spent;
  }
}
