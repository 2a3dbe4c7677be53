import type { Progress, RunResult } from '../agents/agent';
import { addUsage, usageOf } from '../agents/spending';
import type { Prompt, RunFailure, RunOptions } from '../run';
import type { WorkerSettings } from '../settings';
import type { Ending } from './run-stream';

/** What one try of a run gets in place of the run's own. */
export interface Try {
  /** Stands in for the prompt, which the thread holds already. */
  goOn?: Prompt;
  options: RunOptions;
  emit: (event: Progress) => void;
  /** Says that the prompt is about to be sent. */
  onSend: () => void;
  isPaused: () => boolean;
  onFailure: (failure: RunFailure) => void;
}

const GO_ON = {
  text: 'A usage limit or an outage held you up, and is over. Go on with the last request from where you stopped.',
};

/** A prompt that the model never got is sent again, but a long outage must not fill the thread with it. */
const MOST_COPIES = 2;

/** Tries a run again after each limit or outage, for as long as its `pauses` make it wait. */
export async function throughPauses(
  run: { settings: WorkerSettings; options: RunOptions; signal: AbortSignal; emit: Try['emit'] },
  tryOnce: (one: Try) => Promise<RunResult>,
): Promise<Ending> {
  const { settings, options, signal } = run;
  const { pauses, onCost, withinBudget } = options;
  const soFar = { text: '', usage: usageOf({}), copies: 0, isAnswering: false };

  for (;;) {
    while (!signal.aborted && pauses?.holds(settings)) await pauses.wait(settings, signal);
    const { text, usage, copies, isAnswering } = soFar;
    const { costUsd, estimatedUsd = 0 } = usage;
    if (signal.aborted) return { outcome: 'cancelled', text, ...usage };

    const seen = { heldBack: false };
    const result = await tryOnce({
      goOn: isAnswering || copies >= MOST_COPIES ? GO_ON : undefined,
      options: {
        ...options,
        onCost: onCost && ((usd, more) => onCost(costUsd + usd, addUsage(usage, more))),
        withinBudget: withinBudget && ((usd) => withinBudget(costUsd + estimatedUsd + usd)),
      },
      emit(event) {
        if (event.type === 'text' || event.type === 'tool-use') soFar.isAnswering = true;
        run.emit(event);
      },
      onSend: () => soFar.copies++,
      isPaused: () => (seen.heldBack ||= pauses?.holds(settings) ?? false),
      onFailure(failure) {
        // A try that was held back has learnt nothing new.
        if (failure.temporary && !seen.heldBack) pauses?.report(settings, failure);
      },
    });
    soFar.text = result.text || text;
    soFar.usage = addUsage(usage, usageOf(result, settings.price));
    const goesOn = pauses && result.outcome === 'failed' && result.failure.temporary;
    if (!goesOn) return { ...result, text: soFar.text, ...soFar.usage };
  }
}
