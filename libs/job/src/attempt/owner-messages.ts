import type { RunOptions, Steering } from '@citadel/worker-runner';
import type { JobHost } from '../order/host';
import { amendmentFrom, withAmendment } from '../record/amend';
import type { StoredJob } from '../record/stored-job';

/** What the owner writes to a job during one attempt. The host keeps each until it is heard. */
export class OwnerMessages {
  readonly #seen = new Map<string, Steering>();
  readonly #heard = new Set<string>();
  #saving: Promise<void> = Promise.resolve();

  constructor(
    private readonly record: StoredJob,
    private readonly host: Pick<JobHost, 'messages' | 'emit' | 'options'>,
  ) {}

  /** The host's way to ask the owner, if it has one, with each answer kept for the reviewer. */
  get onQuestion(): RunOptions['onQuestion'] {
    const { record } = this;
    const ask = this.host.options?.onQuestion;
    if (!ask) return undefined;
    return async (asked, signal) => {
      const answer = await ask(asked, signal);
      if (!answer) return answer;
      const text = amendmentFrom({ question: asked.question, answer });
      await record.save({ evidence: { amendments: withAmendment(record.evidence, text) } });
      return answer;
    };
  }

  /** Those that have not reached the developer, oldest first. */
  async waiting(): Promise<Steering[]> {
    const all = (await this.host.messages?.()) ?? [];
    for (const message of all) this.#seen.set(message.id, message);
    return all.filter(({ id }) => !this.#heard.has(id));
  }

  async anyWaiting(): Promise<boolean> {
    return (await this.waiting()).length > 0;
  }

  /** A message has reached the developer. It amends the spec, so no earlier verdict holds. */
  hear(id: string): void {
    const { record } = this;
    const text = this.#seen.get(id)?.text;
    if (text === undefined || this.#heard.has(id)) return;
    this.#heard.add(id);
    const last = record.progress.lastResult;
    const amended = <Found extends Pick<typeof record.evidence, 'amendments'>>(found: Found) => ({
      ...found,
      amendments: withAmendment(found, text),
      review: undefined,
    });
    const saved = record.save({
      evidence: amended({ amendments: record.evidence.amendments }),
      progress: {
        sentBackFor: [],
        fallback: undefined,
        lastResult: last && !last.isShown ? { ...last, evidence: amended(last.evidence) } : last,
      },
    });
    // The host forgets a message once it is heard, so the evidence must hold it by then.
    const told = saved.then(() => this.host.emit?.({ type: 'heard', id }));
    this.#saving = Promise.all([this.#saving, told]).then(() => undefined);
    this.#saving.catch(() => undefined);
  }

  /** Resolves once all that was heard is stored, and rejects if some could not be. */
  stored(): Promise<void> {
    return this.#saving;
  }
}
