import { randomUUID } from 'node:crypto';
import { oneLine } from '@citadel/plain-text';
import type { Question } from '@citadel/worker-runner';
import type { Attachment } from '../../chat/chat';
import { bold, italic, lines, paragraphs, rich, type Rich } from '../../text/rich';
import type { AskOutcome, AskOwner } from './asks';

const DONE = 'done';

/** An answer in the owner's own words: typed, or with a voice message or a file. */
export interface OwnWords {
  kind: 'typed';
  value: string;
  attachments?: Attachment[];
}

/** Resolves to the options that the owner pressed, or to their own words. */
export async function askQuestion(
  ask: AskOwner,
  question: Question,
  signal: AbortSignal,
): Promise<OwnWords | string | undefined> {
  const { options, multiSelect } = question;
  const slot = randomUUID();
  const picked = new Set<string>();

  /** The labels chosen, once the choice is complete. */
  const chosen = (value: string): string | undefined => {
    if (!multiSelect) return options[Number(value)]?.label;
    if (value !== DONE) return undefined;
    const labels = options.filter((_, index) => picked.has(String(index))).map((one) => one.label);
    return labels.join(', ') || 'None of these';
  };
  const closing = (answer: AskOutcome) => {
    if (!('value' in answer)) return 'The run ended first.';
    const words = answer.kind === 'typed' ? answer.value || 'Answered.' : chosen(answer.value);
    return words && `→ ${oneLine(words, 200)}`;
  };

  for (;;) {
    const rows = options.map(({ label }, index) => {
      const value = String(index);
      return [{ label: `${picked.has(value) ? '✓ ' : ''}${oneLine(label, 60)}`, value }];
    });
    const answer = await ask({
      slot,
      text: questionText(question),
      choices: [...rows, multiSelect ? [{ label: 'Done', value: DONE, style: 'primary' }] : []],
      takesText: true,
      signal,
      closing,
    });
    if (!('value' in answer)) return undefined;
    if (answer.kind === 'typed') return { ...answer, kind: 'typed' };
    if (chosen(answer.value) !== undefined) return chosen(answer.value);
    if (!picked.delete(answer.value)) picked.add(answer.value);
  }
}

function questionText({ question, options, multiSelect }: Question): Rich {
  const option = ({ label, description }: Question['options'][number]) =>
    rich`• ${bold(label)}${description && `: ${description}`}`;
  return paragraphs(
    `❓ ${question}`,
    lines(...options.map(option)),
    italic(`${multiSelect ? 'Pick any and press Done' : 'Pick one'}, or reply in your own words.`),
  );
}
