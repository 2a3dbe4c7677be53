import { oneLine } from '@citadel/plain-text';
import type { PageView } from '@citadel/spec-store';
import { type Roll, type Shot, SLICE, type Slice } from './camera';

/** A view whose pictures are not stored yet. */
export type Comparison = Pick<PageView, 'change'> & { before?: Slice; after?: Slice };

const NOT_FOUND = 404;
const COMPARED_PX = SLICE.height * SLICE.count;

const isMissing = (shot?: Shot) => !!shot && 'status' in shot && shot.status === NOT_FOUND;
const slicesOf = (shot?: Shot) => (shot && 'slices' in shot && !isMissing(shot) ? shot.slices : []);

/** Of a long page it takes the first part that differs. Nothing, if the result has no picture. */
export function compareShots(base?: Shot, result?: Shot): Comparison | undefined {
  const [before, after] = [slicesOf(base), slicesOf(result)];
  if (after.length === 0) return undefined;
  if (before.length === 0) return { change: isMissing(base) ? 'new' : 'unknown', after: after[0] };
  const longer = before.length > after.length ? before : after;
  const at = longer.findIndex((_, index) => before[index]?.base64 !== after[index]?.base64);
  if (at === -1) return { change: 'same' };
  return {
    change: 'changed',
    before: before[at] ?? before.at(-1),
    after: after[at] ?? after.at(-1),
  };
}

/** What could not be shown and what is broken, as sentences. `paths` has one entry for each shot. */
export function problemsIn(paths: string[], base: Roll | undefined, result: Roll): string[] {
  if ('failure' in result) return [`No pictures: ${result.failure}`];
  const ofPages = paths.flatMap((path, at) => {
    const before = base && 'shots' in base ? base.shots[at] : undefined;
    const after = result.shots[at];
    const [was, is] = [troubleWith(before), troubleWith(after)];
    const isCut = after && 'height' in after && after.height > COMPARED_PX;
    return [
      is && `${path} ${is}${was === is ? ', as before' : ''}`,
      was && was !== is && !isMissing(before) && `Before the change, ${path} ${was}`,
      isCut && `${path} was compared only down to ${COMPARED_PX} px`,
    ];
  });
  const ofBase = base && 'failure' in base && `No pictures from before: ${base.failure}`;
  return [...new Set([ofBase, ...ofPages].filter((line) => typeof line === 'string'))];
}

function troubleWith(shot: Shot | undefined): string | undefined {
  if (!shot) return undefined;
  if ('failure' in shot) return `could not be shown: ${shot.failure}`;
  if (shot.status && shot.status >= 400) return `answered HTTP ${shot.status}`;
  const fault = shot.fault && oneLine(shot.fault, 2000);
  if (shot.isBlank) return fault ? `stayed blank, and ${fault}` : 'stayed blank';
  return fault;
}
