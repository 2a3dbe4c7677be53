import { dice } from '../dice';

export const SPECS = 20;

/** One spec of the night. It adds a function that calls those of the parts that it comes after. */
export interface Part {
  /** Names it in the spec blocks, in its title and in its files. */
  key: string;
  after: Part[];
  /** What its function adds to the others'. */
  adds: number;
  /** `fails`: its test asks for two different results. `waits`: it needs the one that fails. */
  fate: 'passes' | 'fails' | 'waits';
}

export const KEY = /\bpart\d\d\b/;

/** A job's steps, in order. */
export const STEPS = ['base', 'developer', 'checks', 'proof', 'review'] as const;
export type Step = (typeof STEPS)[number];

/** Something that strikes `delayMs` after a part has begun a step. */
export interface Blow {
  what: 'kill' | 'limit' | 'limit and kill';
  key: string;
  step: Step;
  delayMs: number;
}

export interface Night {
  /** In the order in which the consultant writes them, which is not the order of building. */
  parts: Part[];
  blows: Blow[];
}

export function plan({ kills, seed }: { kills: number; seed: number }): Night {
  const { random, below, pick, shuffle } = dice(seed);
  const parts: Part[] = [];
  for (let at = 1; at <= SPECS; at++) {
    const after = shuffle(parts.slice(-6)).slice(0, pick([0, 1, 1, 1, 2]));
    parts.push({ key: `part${String(at).padStart(2, '0')}`, after, adds: at, fate: 'passes' });
  }

  const above = (lower: Part) => parts.filter((part) => needs(part, lower));
  const [bad] = shuffle(parts.filter((part) => above(part).length > 0)).sort(
    (a, b) => Math.abs(above(a).length - 2) - Math.abs(above(b).length - 2),
  ) as [Part];
  bad.fate = 'fails';
  for (const part of above(bad)) part.fate = 'waits';

  const good = parts.filter(({ fate }) => fate === 'passes');
  const blow = (what: Blow['what'], among: Part[], steps: Step[]): Blow => ({
    what,
    key: pick(among).key,
    step: pick(steps),
    delayMs: random() < 0.5 ? below(50) : below(1000),
  });
  // Each limit has a request ahead of it to refuse, and a half of the night to itself.
  const half = Math.floor(good.length / 2);
  const blows = [
    blow(kills > 0 ? 'limit and kill' : 'limit', good.slice(0, half), ['base', 'checks']),
    blow('limit', good.slice(half), ['base', 'checks']),
    ...Array.from({ length: kills - 1 }, () => blow('kill', good, [...STEPS])),
  ];
  return { parts: shuffle(parts), blows };
}

const needs = (part: Part, lower: Part): boolean =>
  part.after.some((one) => one === lower || needs(one, lower));
