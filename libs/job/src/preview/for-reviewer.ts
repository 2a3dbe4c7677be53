import { sections } from '@citadel/plain-text';
import { previewNotes, readPictures } from '@citadel/spec-store';
import type { Prompt } from '@citadel/worker-runner';
import type { JobSoFar } from '../record/stored-job';

/** Adds the pictures of the result to the reviewer's prompt, with what each one shows. */
export async function withPictures(text: string, { order, evidence }: JobSoFar): Promise<Prompt> {
  const pictures = await readPictures(order.stateDir, evidence);
  const notes = previewNotes(evidence);
  if (pictures.length + notes.length === 0) return { text };
  return {
    text: sections(
      text,
      '# Pictures',
      'Citadel served the project before and after the change, and opened its pages in Chromium. Judge what must be seen from the pictures, and report what the change has broken in them, such as text that is cut off or overlaps: a blocker if it cannot be read or used, else a note. What a page shows or throws is material too.',
      pictures.length > 0 && 'They are attached in this order:',
      pictures.map(({ label }, at) => `${at + 1}. ${label}`).join('\n'),
      notes.length > 0 && 'Besides:',
      notes.map((note) => `- ${note.text}`).join('\n'),
    ),
    images: pictures.map(({ mediaType, bytes }) => ({
      mediaType,
      base64: bytes.toString('base64'),
    })),
  };
}
