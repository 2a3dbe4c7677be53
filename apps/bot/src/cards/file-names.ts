import { mark, some, visible } from '@citadel/plain-text';

/** A line break in a name could pass for a line of the card. */
export const fileName = (path: string): string => visible(path).replace(/[\n\t]/g, mark);

export const fileNames = (paths: string[]): string => some(paths.map(fileName), 8);
