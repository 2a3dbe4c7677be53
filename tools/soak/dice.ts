/** Chance that follows from a seed. */
export function dice(seed: number) {
  let state = seed;
  const random = () => (state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0) / 2 ** 32;
  const below = (limit: number) => Math.floor(random() * limit);
  const pick = <T>(choices: T[]) => choices[below(choices.length)] as T;
  const shuffle = <T>(items: T[]) =>
    items
      .map((item) => ({ item, place: random() }))
      .sort((a, b) => a.place - b.place)
      .map(({ item }) => item);
  return { random, below, pick, shuffle };
}
