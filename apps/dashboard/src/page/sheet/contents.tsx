import type { SpecDetail } from '../../api';

/** Brings a part of the sheet into view, and has the keyboard go on from there. */
export function goTo(element: HTMLElement | null | undefined, block: ScrollLogicalPosition): void {
  element?.closest('details')?.setAttribute('open', '');
  element?.scrollIntoView({ block });
  element?.focus({ preventScroll: true });
}

/** Buttons and not links, since a sheet is one entry of the browser's history. */
export function Contents({ detail: { work, evidence } }: { detail: SpecDetail }) {
  if (!work || work.past) return null;
  const parts = [
    'Verdict',
    work.views.length > 0 && 'Pictures',
    'Spec',
    !!evidence?.changes?.files.length && 'Changes',
  ].filter((part) => part !== false);
  return (
    <nav aria-label="Parts of the sheet">
      {parts.map((part) => (
        <button
          key={part}
          onClick={() => goTo(document.querySelector(`[data-part="${part}"]`), 'start')}
        >
          {part}
        </button>
      ))}
    </nav>
  );
}
