import type { Prompt } from '@citadel/worker-runner';
import { LIMITS } from '../../limits';

type Picture = NonNullable<Prompt['images']>[number];

const MODEL_READS = ['png', 'jpeg', 'gif', 'webp'];
const LONGEST_SIDE = 8000;
/** A request holds 32 MB, and carries the thread's earlier pictures too. */
const BYTES_IN_ALL = 3 * LIMITS.imageBytes;

/**
 * The files that the model takes as pictures. Their bytes decide, not their names: the API refuses
 * a wrong type or size, and would then refuse every later message of the thread.
 */
export async function picturesAmong(files: readonly Uint8Array[]): Promise<Picture[]> {
  const pictures: Picture[] = [];
  let room = BYTES_IN_ALL;
  for (const bytes of files) {
    const { imageDimensionsFromData } = await import('image-dimensions');
    const image = imageDimensionsFromData(bytes);
    if (!image || !MODEL_READS.includes(image.type)) continue;
    if (Math.max(image.width, image.height) > LONGEST_SIDE) continue;
    if (bytes.length > Math.min(room, LIMITS.imageBytes)) continue;
    room -= bytes.length;
    const base64 = Buffer.from(bytes).toString('base64');
    pictures.push({ mediaType: `image/${image.type}`, base64 });
  }
  return pictures;
}
