import { sections } from '@citadel/plain-text';
import type { Prompt, RunEvent, Steering, ToolReply } from '@citadel/worker-runner';
import type { JobHost } from '../order/host';
import type { Claim } from './finish';
import type { Unchanged } from './last-result';
import type { OwnerMessages } from './owner-messages';

const READ_FIRST =
  'Not checked yet: the owner has written to you. Act on that, then call finish_spec again. If no message follows, end your turn, and it will come.';
const IT_STANDS = 'Nothing has changed, so your last result stands. End your turn.';

const inMidRun = (text: string) =>
  sections(
    `The owner writes:\n\n${text}`,
    'The owner reads your next words, so begin with a short reply, and go on with the job in the same turn. A change that they ask for amends the spec.',
  );

/** What passes between the owner and the developer in one round. */
export class Dialogue {
  /** Whether a message has reached the developer in mid-run. */
  wasInterrupted = false;
  /** The developer's words since it last used a tool for its work. */
  #words: string[] = [];
  #owesReply = false;

  constructor(
    private readonly messages: OwnerMessages,
    /** The messages that waited when the round began, and so are in its prompt. */
    private readonly opening: Steering[],
    private readonly unchanged: Unchanged | undefined,
    private readonly emit: JobHost['emit'],
  ) {}

  /** All that the owner says at the start of the round. */
  openingAfter(followUp: Prompt | undefined): Required<Pick<Prompt, 'text' | 'images'>> {
    const all = followUp ? [followUp, ...this.opening] : this.opening;
    return {
      text: sections(...all.map(({ text }) => text)),
      images: all.flatMap(({ images = [] }) => images),
    };
  }

  /** The messages for the developer's next step. */
  async steer(): Promise<Steering[]> {
    const waiting = await this.messages.waiting();
    return waiting
      .filter(({ id }) => !this.opening.some((sent) => sent.id === id))
      .map((message) => ({ ...message, text: inMidRun(message.text) }));
  }

  watch(event: RunEvent): void {
    const hasRead =
      event.type === 'end'
        ? event.outcome === 'answered'
        : ['text', 'tool-use'].includes(event.type);
    if (hasRead) for (const { id } of this.opening) this.messages.hear(id);
    if (event.type === 'steered') {
      this.messages.hear(event.id);
      this.#owesReply = true;
      this.wasInterrupted = true;
    }
    if (event.type === 'tool-use' && event.kind !== 'host') this.#words = [];
    if (event.type !== 'text') return;
    if (this.#owesReply) this.emit?.({ type: 'answer', text: event.text });
    else this.#words.push(event.text);
    this.#owesReply = false;
  }

  /** The reply to a `finish_spec` that is not worth the checks, if it is one. */
  async setAside(claim: Claim, mayHaveWritten: boolean): Promise<ToolReply | undefined> {
    const { unchanged } = this;
    if ((await this.steer()).length > 0) return { text: READ_FIRST, isError: true };
    if (claim.outcome !== 'done' || !unchanged?.wasReady) return undefined;
    if (!(await unchanged.holds(mayHaveWritten))) return undefined;
    if (this.#words.length === 0) this.#words.push(claim.summary);
    return { text: IT_STANDS };
  }

  /** What the developer has said to the owner, in a round that changed nothing. */
  get answer(): string {
    return sections(...this.#words);
  }
}
