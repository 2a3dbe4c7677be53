import { type Part, type Step, STEPS } from './plan';

/** One act of a job, as the model or a test saw it. `life` counts the bot's starts. */
export interface Sighting {
  key: string;
  step: Step;
  /** `over`: the worker has been told that the step is. */
  act: string;
  life: number;
}

/** How often work that fails is checked: once, and for each of its three tries. */
const CHECKS_OF_A_FAILURE = 4;

/** The base is checked while the developer works, and the proof needs the checkout that the checks leave. */
const PLACES: Record<Step, number> = { base: 0, developer: 0, checks: 1, proof: 1, review: 2 };

const placeOf = ({ step, act }: Sighting) => PLACES[step] + (act === 'over' ? 0.5 : 0);

/**
 * The steps of one part that ran again although they had finished. A step has finished once its
 * worker was told so or a later one has begun. Only a kill excuses an act that is merely repeated.
 */
export function ranTwice({ fate }: Part, seen: Sighting[]): Step[] {
  if (fate === 'fails') {
    const checks = seen.filter(({ step }) => step === 'checks');
    const kills = new Set(checks.map(({ life }) => life)).size - 1;
    return checks.length > CHECKS_OF_A_FAILURE + kills ? ['checks'] : [];
  }
  const again = seen.filter((one, at) => {
    const isSame = ({ step, act, life }: Sighting) =>
      step === one.step && act === one.act && life === one.life;
    const earlier = seen.slice(0, at);
    return (
      one.act !== 'over' && earlier.some((other) => isSame(other) || placeOf(other) > placeOf(one))
    );
  });
  return [...new Set(again.map(({ step }) => step))];
}

/** The steps of one part that were not seen as its fate demands, so that none passes by being unseen. */
export function missed({ fate }: Part, seen: Sighting[]): Step[] {
  const times = (step: Step) => seen.filter((one) => one.step === step).length;
  if (fate === 'waits') return STEPS.filter((step) => times(step) > 0);
  if (fate === 'fails') return times('checks') < CHECKS_OF_A_FAILURE ? ['checks'] : [];
  // Parts with the same base share its run.
  return STEPS.filter((step) => step !== 'base' && times(step) === 0);
}

/** The steps of one part that a kill cut short, and that went on or began again in a later life. */
export function cutShort(seen: Sighting[]): Step[] {
  return seen.flatMap((last, at) => {
    const next = seen[at + 1];
    return next && next.life > last.life && placeOf(next) <= placeOf(last) ? last.step : [];
  });
}

/** Whether the commits are one for each part that passes, each after those that it needs. */
export function areInOrder(parts: Part[], commits: { key?: string; files: string[] }[]): boolean {
  const good = parts.filter(({ fate }) => fate === 'passes');
  const placeOfPart = ({ key }: Part) => commits.findIndex((commit) => commit.key === key);
  const isInPlace = (part: Part) =>
    commits[placeOfPart(part)]?.files.join() === `src/${part.key}.js,test/${part.key}.test.js` &&
    part.after.every((lower) => placeOfPart(lower) < placeOfPart(part));
  return commits.length === good.length && good.every(isInPlace);
}
