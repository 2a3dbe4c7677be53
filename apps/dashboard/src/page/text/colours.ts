const COLOURS = 6;

/** The class that gives one of a series, such as a worker or a job, its colour. */
export const colourAt = (index: number): string => `series-${index % COLOURS}`;
