import { oneLine, readable, visible } from '@citadel/plain-text';
import { type Evidence, previewNotes, previewOf, readPictures } from '@citadel/spec-store';
import type { Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { code, lines, rich, type Part } from '../text/rich';
import { heading } from './heading';

const NOTES_SHOWN = 4;
const NOTE_ICONS = { same: '🖼', problem: '⚠️' };

/** The pictures of a result, to go just before its card. Nothing, if it has none. */
export async function pictureMessages(project: Project, evidence: Evidence): Promise<Message[]> {
  const pictures = await readPictures(project.stateDir, evidence);
  if (pictures.length === 0) return [];
  const album = pictures.map(({ file, label, bytes }) => ({
    name: file,
    caption: oneLine(visible(label), 300),
    bytes,
  }));
  // An album shows a caption only once its picture is opened.
  const contents = (previewOf(evidence)?.views ?? []).map(
    ({ path, screen, before, after }) =>
      after &&
      rich`${code(oneLine(visible(path), 80))} on a ${screen}: ${before ? 'before, after' : 'after'}`,
  );
  return [
    {
      text: lines(heading(project, '🖼 Pictures', code(evidence.specId)), ...contents),
      album,
      silent: true,
      about: { project: project.dir, worker: 'developer', job: evidence.specId },
    },
  ];
}

/** For the result card: which pages look the same, and what could not be shown. */
export function previewLines(evidence: Evidence): Part {
  const notes = previewNotes(evidence);
  const shown = notes
    .slice(0, NOTES_SHOWN)
    .map(({ kind, text }) => `${NOTE_ICONS[kind]} ${oneLine(readable(text), 240)}`);
  const more = notes.length - shown.length;
  return notes.length > 0 && lines(...shown, more > 0 && `…and ${more} more`);
}
