import { isDeepStrictEqual } from 'node:util';
import type { Worker } from '@citadel/registry';
import type { Account, Fallback, Pauses, RunEvent, RunFailure } from '@citadel/worker-runner';
import type { Place } from '../../chat/chat';
import type { Outbox } from '../../outbox/outbox';
import type { Project } from '../../projects/project';
import type { Journal } from '../journal';
import type { LiveView } from '../live-view';
import { engineSettings } from '../settings';
import type { Accounts } from './accounts';
import { payerOf, type Pause } from './pause';
import { pauseNotice, pauseText } from './wording';

type Settings = Account & { fallback?: Account };

interface Work {
  project: Project;
  place: Place;
  specId?: string;
  silent?: boolean;
  onPause?: (pause: Pause | undefined) => void;
}

const enginesOf = (worker: Worker | undefined) =>
  [worker, worker?.fallback].flatMap((engine) => (engine ? engineSettings(engine) : []));

/** Holds one activity's runs to their accounts' pauses, and shows that they wait. */
export class RunPauses implements Pauses {
  #isPaused = false;
  #hasTold = false;
  readonly #workersAtStart: readonly Worker[];

  constructor(
    private readonly parts: { accounts: Accounts; outbox: Outbox },
    private readonly work: Work,
    private readonly shown: { journal: Journal; view: LiveView },
  ) {
    this.#workersAtStart = work.project.workers;
  }

  holds(settings: Settings): boolean {
    return this.parts.accounts.pauseOf(payerOf(settings)) !== undefined;
  }

  /** A limit is when the owner chooses another agent, model or fallback, so that stands in at once. */
  fallbackFor({ worker }: { worker?: string }): Fallback | undefined {
    const before = enginesOf(this.#workersAtStart.find(({ id }) => id === worker));
    const now = enginesOf(this.work.project.workers.find(({ id }) => id === worker));
    if (isDeepStrictEqual(before, now)) return undefined;
    return now.find((engine) => !this.holds(engine)) ?? now.at(-1);
  }

  report(settings: Settings, failure: RunFailure): void {
    const { project, place, silent } = this.work;
    this.parts.accounts.report(payerOf(settings), failure, (pause) => {
      this.#hasTold = true;
      const goesOn = !this.#pauseOf(settings);
      const notice = pauseNotice(project, pause, goesOn);
      this.parts.outbox.post(place, { ...notice, silent: goesOn || silent });
    });
    this.#set(this.#pauseOf(settings));
  }

  async wait(settings: Settings, signal: AbortSignal): Promise<void> {
    const pause = this.#pauseOf(settings);
    if (pause) {
      const text = pauseText(this.work.project, pause);
      this.#set(pause);
      this.shown.journal.write({ event: 'step', text: `Paused: ${text}` });
      // The owner waits for the answer to a message, and may have missed the notice.
      const note = this.#hasTold || this.work.specId ? undefined : text;
      await this.shown.view.whilePaused(this.#overOrChanged(settings, signal), note);
    }
    this.#set(this.#pauseOf(settings));
  }

  hear(event: RunEvent): void {
    const { accounts } = this.parts;
    if (event.type === 'limits') accounts.noteWindows(payerOf(event).account, event.windows);
    // A short pause can be over before the run has come to wait for it.
    if (['fallback', 'delta', 'tool-use', 'end'].includes(event.type)) this.#set(undefined);
  }

  async #overOrChanged(settings: Settings, signal: AbortSignal): Promise<void> {
    const changed = new AbortController();
    const unlisten = this.work.project.registry.on('change', ({ workers }, before) => {
      if (!isDeepStrictEqual(workers.map(enginesOf), before.workers.map(enginesOf)))
        changed.abort();
    });
    const either = AbortSignal.any([signal, changed.signal]);
    await this.parts.accounts.wait(settings, either).finally(unlisten);
  }

  #pauseOf(settings: Settings): Pause | undefined {
    return this.parts.accounts.pauseHolding(settings);
  }

  #set(pause: Pause | undefined): void {
    if (pause ?? this.#isPaused) this.work.onPause?.(pause);
    this.#isPaused = pause !== undefined;
  }
}
