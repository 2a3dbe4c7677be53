import type { Evidence } from './evidence';

/** The windows in which each page is opened, in CSS pixels. */
export const SCREENS = [
  { screen: 'phone', width: 390, height: 844 },
  { screen: 'laptop', width: 1280, height: 800 },
] as const;

export interface Picture {
  /** A PNG or JPEG file in the spec's `evidenceDir`. */
  file: string;
  /** How many pixels down the page it begins. Of a long page, the first part that differs is shown. */
  top: number;
}

/** One page on one screen. */
export interface PageView {
  path: string;
  screen: (typeof SCREENS)[number]['screen'];
  width: number;
  /**
   * `changed` has both pictures, and `same` neither. `new` (404 on the base) and `unknown` (the
   * base could not be shown) have only `after`.
   */
  change: 'changed' | 'same' | 'new' | 'unknown';
  before?: Picture;
  after?: Picture;
}

/** How the project's pages look before and after a change. */
export interface Preview {
  /** The result that it shows. */
  commit?: string;
  /** Without the pages that the result could not show. */
  views: PageView[];
  /** What could not be shown, and what is broken, a line for each. */
  problems: string[];
  durationMs: number;
}

/** The preview of this very result, and never one of an earlier round. */
export const previewOf = ({ preview, commit }: Evidence): Preview | undefined =>
  preview?.commit === commit ? preview : undefined;

/** The result's pictures, each "before" ahead of its "after", with labels for people and models. */
export function picturesOf(evidence: Evidence): { file: string; label: string }[] {
  return (previewOf(evidence)?.views ?? []).flatMap((view) =>
    (['before', 'after'] as const).flatMap((when) => {
      const picture = view[when];
      if (!picture) return [];
      const parts = [view.path, `${view.screen}, ${view.width} px`, when];
      if (view.change === 'new') parts.push('new page');
      if (picture.top > 0) parts.push(`from ${picture.top} px down`);
      return { file: picture.file, label: parts.join(' · ') };
    }),
  );
}

/** What the pictures do not say themselves: what did not change, and each problem. */
export function previewNotes(evidence: Evidence): { kind: 'same' | 'problem'; text: string }[] {
  const { views = [], problems = [] } = previewOf(evidence) ?? {};
  const unchanged = views.filter(({ change }) => change === 'same');
  const names = unchanged.map(({ path, screen }) => {
    const isEverywhere = unchanged.filter((view) => view.path === path).length === SCREENS.length;
    return isEverywhere ? path : `${path} on a ${screen}`;
  });
  const notes = problems.map((text) => ({ kind: 'problem' as const, text }));
  if (names.length === 0) return notes;
  return [{ kind: 'same', text: `No visible change: ${[...new Set(names)].join(', ')}` }, ...notes];
}
