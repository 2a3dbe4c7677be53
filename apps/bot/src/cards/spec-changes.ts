import { visible } from '@citadel/plain-text';
import { proofKindOf, type Spec } from '@citadel/spec-store';
import { bold, join, lines, rich, styled, type Part, type Rich } from '../text/rich';

const TEXTS = ['title', 'problem', 'approach', 'complexity'] as const;
const LISTS = ['acceptance', 'files', 'checks', 'after'] as const;
/** Unchanged words kept on each side of a change. */
const CONTEXT = 5;

const struck = (text: string) => styled(visible(text), { type: 'strikethrough' });

/** What a revision changed: new words in bold, old ones struck out. */
export async function specChanges(before: Spec, after: Spec): Promise<Rich> {
  const { diffWordsWithSpace } = await import('diff');
  const changes: Part[] = [];
  for (const field of TEXTS.filter((name) => before[name] !== after[name])) {
    const parts = diffWordsWithSpace(before[field], after[field], { maxEditLength: 60 })?.map(
      ({ value, added, removed }) => {
        if (added) return bold(visible(value));
        return removed ? struck(value) : visible(abridge(value));
      },
    );
    changes.push(rich`${field}: ${parts ? join(parts) : 'rewritten'}`);
  }
  if (proofKindOf(before) !== proofKindOf(after)) {
    changes.push(rich`proof: ${struck(proofKindOf(before))} ${bold(proofKindOf(after))}`);
  }
  for (const field of LISTS) {
    const [was, is] = [before[field] ?? [], after[field] ?? []];
    for (const gone of was.filter((item) => !is.includes(item))) {
      changes.push(rich`− ${field}: ${struck(gone)}`);
    }
    for (const added of is.filter((item) => !was.includes(item))) {
      changes.push(`+ ${field}: ${visible(added)}`);
    }
  }
  return lines(bold('What changed'), ...(changes.length ? changes : ['Nothing in the text.']));
}

function abridge(text: string): string {
  const words = text.split(' ');
  if (words.length <= 2 * CONTEXT + 1) return text;
  return [...words.slice(0, CONTEXT), '…', ...words.slice(-CONTEXT)].join(' ');
}
