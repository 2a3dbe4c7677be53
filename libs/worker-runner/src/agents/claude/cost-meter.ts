import type { Query } from '@anthropic-ai/claude-agent-sdk';

/** The SDK declares this request, and has no method for it. */
interface CostRequests {
  request(request: { subtype: 'get_session_cost' }): Promise<{ response: { text: string } }>;
}

/**
 * Turns Claude Code's running total into the cost of one run. A resumed process begins at the total
 * of the thread's last clean exit, so only the process itself can say where it stands.
 */
export class CostMeter {
  #total = 0;
  /** The total as last read in the middle of a run. It is rounded, to a cent at most. */
  #estimate = 0;
  #billed = 0;

  constructor(private readonly query: Query) {}

  /** Since the last `take`. */
  get spent(): number {
    return Number((Math.max(this.#total, this.#estimate) - this.#billed).toFixed(9));
  }

  /** Notes the total of a result. That of a crash is zero. */
  saw(total: number): void {
    if (total === 0) return;
    this.#total = Math.max(this.#total, total);
    this.#estimate = 0;
  }

  /** Exact, but with a subscription it waits for the API to tell the plan's limits. */
  async readResumedTotal(): Promise<void> {
    const usage = await this.query.usage_EXPERIMENTAL_MAY_CHANGE_DO_NOT_RELY_ON_THIS_API_YET({
      skipBehaviors: true,
    });
    this.#total = this.#billed = usage.session.total_cost_usd;
  }

  /** Asks nothing of the network. An answer that comes after the run's result is dropped. */
  async estimate(): Promise<void> {
    const total = this.#total;
    const requests = this.query as unknown as CostRequests;
    const { text } = (await requests.request({ subtype: 'get_session_cost' })).response;
    const dollars = /\$([\d,.]+)/.exec(text)?.[1];
    if (!dollars) throw new Error(`Claude Code named no cost: ${text}`);
    if (total === this.#total) this.#estimate = Number(dollars.replaceAll(',', ''));
  }

  take(): number {
    const { spent } = this;
    this.#billed = this.#total = Math.max(this.#total, this.#estimate);
    return spent;
  }
}
