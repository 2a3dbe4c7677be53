import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Evidence } from './evidence';
import { evidenceDir, replaceFile } from './files';
import { picturesOf } from './preview';

/** A picture of a result, ready to be shown. */
export interface LabelledPicture {
  file: string;
  label: string;
  mediaType: 'image/png' | 'image/jpeg';
  bytes: Buffer;
}

const isPng = (bytes: Buffer) => bytes.toString('latin1', 1, 4) === 'PNG';

/** Stores a PNG or JPEG beside a spec's evidence, in place of the last of that name. Gives its `file`. */
export async function writePicture(
  stateDir: string,
  specId: string,
  name: string,
  bytes: Buffer,
): Promise<string> {
  const file = `${name}.${isPng(bytes) ? 'png' : 'jpg'}`;
  await replaceFile(join(evidenceDir(stateDir, specId), file), bytes);
  return file;
}

/** The pictures of the evidence's result. One whose file is gone is left out. */
export async function readPictures(
  stateDir: string,
  evidence: Evidence,
): Promise<LabelledPicture[]> {
  const pictures: LabelledPicture[] = [];
  for (const { file, label } of picturesOf(evidence)) {
    const path = join(evidenceDir(stateDir, evidence.specId), basename(file));
    const bytes = await readFile(path).catch(() => undefined);
    if (!bytes) continue;
    pictures.push({ file, label, bytes, mediaType: isPng(bytes) ? 'image/png' : 'image/jpeg' });
  }
  return pictures;
}
