import { oneLine } from '@citadel/plain-text';
import type { Chat, Place } from '../chat/chat';
import type { Secrets } from '../home/secrets';
import type { About, Button } from '../outbox/message';
import type { Outbox } from '../outbox/outbox';
import { preview } from '../text/preview';
import { lines, rich, type Rich } from '../text/rich';
import { duration } from '../text/units';

/** An answer that is whole by then needs no preview. */
const FIRST_WORDS_MS = 40;
const TYPING_MS = 300;
/** Work shorter than this gets no progress message, which would only delay its answer. */
const PROGRESS_MS = { quiet: 2500, streaming: 10_000 };
/** How long a draft outlives its last words. A question that follows in that time clears it itself. */
const DRAFT_GRACE_MS = 250;
const STEPS_SHOWN = 4;

export interface LiveViewParts {
  chat: Chat;
  outbox: Outbox;
  secrets: Secrets;
}

export interface View {
  place: Place;
  slot: string;
  heading: Rich;
  about: About;
  stop: Button;
}

/** What the owner sees of unfinished work: its answer so far, and one progress message. */
export class LiveView {
  readonly #startedAt = Date.now();
  readonly #steps: string[] = [];
  readonly #timers = new Set<NodeJS.Timeout>();
  #answer = '';
  #previewing: 'no' | 'soon' | 'yes' = 'no';
  #progressing = false;
  /** Questions and permission cards that are open. */
  #waits = 0;
  #pause: 'none' | 'on' | 'over' = 'none';
  #closed = false;
  #draftClearing: NodeJS.Timeout | undefined;

  constructor(
    private readonly parts: LiveViewParts,
    private readonly view: View,
  ) {
    this.#after(TYPING_MS, () => void parts.chat.typing(view.place));
    this.#after(PROGRESS_MS.quiet, () => this.#tick());
  }

  /** Takes away whatever a view in this slot has shown, also before a restart. */
  static clear({ outbox }: { outbox: Outbox }, place: Place, slot: string): void {
    for (const part of ['answer', 'progress', 'paused']) {
      outbox.whenThereIsRoom(() => outbox.remove(place, `${slot}:${part}`));
    }
  }

  write(words: string): void {
    this.#answer += words;
    if (this.#previewing === 'yes') this.#showAnswer();
    if (this.#previewing !== 'no') return;
    this.#previewing = 'soon';
    this.#after(FIRST_WORDS_MS, () => this.#showAnswer());
  }

  step(text: string, { urgent = false } = {}): void {
    if (this.#endWords())
      this.#draftClearing ??= this.#after(DRAFT_GRACE_MS, () => this.#clearDraft());
    const step = oneLine(text, 120);
    if (step !== this.#steps.at(-1)) this.#steps.push(step);
    this.#steps.splice(0, this.#steps.length - STEPS_SHOWN);
    if (this.#progressing || urgent) this.#showProgress();
  }

  /** While a question is open, no message is added below its card and the clock is not updated. */
  async whileWaiting<T>(answer: Promise<T>): Promise<T> {
    this.#endWords();
    // The card is a new message, so it clears the draft.
    clearTimeout(this.#draftClearing);
    this.#draftClearing = undefined;
    this.#waits++;
    if (this.#progressing) this.#showProgress();
    try {
      return await answer;
    } finally {
      this.#waits--;
      if (this.#progressing) this.#showProgress();
    }
  }

  /** Shows that the work waits for its account. A `note` stays until the view is closed. */
  async whilePaused(over: Promise<void>, note?: string): Promise<void> {
    const { outbox } = this.parts;
    const { place, slot, heading, about, stop } = this.view;
    const text = lines(heading, `⏸ ${note}`);
    const message = { slot: `${slot}:paused`, text, buttons: [[stop]], about, silent: true };
    if (note && !this.#closed) outbox.whenThereIsRoom(() => outbox.post(place, message));
    this.#pause = 'on';
    await this.whileWaiting(over.then(() => (this.#pause = 'over')));
  }

  close(): void {
    this.#closed = true;
    for (const timer of this.#timers) clearTimeout(timer);
    if (this.#previewing === 'yes' || this.#progressing || this.#pause !== 'none') {
      LiveView.clear(this.parts, this.view.place, this.view.slot);
    }
  }

  /** Says whether the words that have ended left a draft that keeps the owner from sending. */
  #endWords(): boolean {
    const { chat, outbox } = this.parts;
    const hadWords = this.#answer !== '';
    this.#answer = '';
    if (!hadWords || !chat.draftBlocksInput) return false;
    return outbox.pauseDraft(this.view.place, `${this.view.slot}:answer`);
  }

  /** Only a new message clears a draft, so the progress message is sent anew, not edited. */
  #clearDraft(): void {
    const { outbox } = this.parts;
    const { place, slot } = this.view;
    this.#draftClearing = undefined;
    // New words have taken the draft over. It is cleared when they end.
    if (this.#answer.trim()) return;
    outbox.whenThereIsRoom(
      () => outbox.remove(place, `${slot}:progress`),
      () => this.#showProgress(),
    );
  }

  #tick(): void {
    const elapsed = Date.now() - this.#startedAt;
    const isDue = this.#progressing || !this.#answer || elapsed > PROGRESS_MS.streaming;
    if (isDue && !this.#waits) this.#showProgress();
    // The longer the work has run, the less often its time is updated.
    this.#after(Math.min(Math.max(elapsed / 10, 3000), 60_000), () => this.#tick());
  }

  #showAnswer(): void {
    const { place, slot, heading, about, stop } = this.view;
    const answer = this.#answer;
    this.#previewing = 'yes';
    if (this.#closed || !answer.trim()) return;
    const { outbox, secrets } = this.parts;
    const render = () => ({
      text: lines(heading, preview(secrets.redactUnfinished(answer))),
      about,
    });
    outbox.showLive(place, `${slot}:answer`, render, { stop: stop.action });
  }

  #showProgress(): void {
    const { place, slot, heading, about, stop } = this.view;
    if (this.#closed) return;
    this.#progressing = true;
    this.parts.outbox.showLive(place, `${slot}:progress`, () => ({
      text: lines(
        rich`${heading} · ${duration(Date.now() - this.#startedAt)}`,
        ...this.#steps.slice(0, -1).map((step) => `› ${step}`),
        `⏳ ${this.#currentStep()}`,
      ),
      buttons: [[stop]],
      about,
    }));
  }

  #currentStep(): string {
    if (this.#pause === 'on') return 'Paused';
    if (this.#waits) return 'Waiting for you';
    return this.#answer ? 'Writing' : (this.#steps.at(-1) ?? 'Thinking');
  }

  #after(ms: number, act: () => void): NodeJS.Timeout {
    const timer = setTimeout(() => {
      this.#timers.delete(timer);
      act();
    }, ms);
    this.#timers.add(timer);
    return timer;
  }
}
