import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { changedEntries, hasContent, isAbsent } from './diff';
import type { Git } from './git';
import { lfsFileOf } from './lfs';
import { fromProject, type Repository } from './repository';

/** How much is read from git, and given to `redact`, at a time. */
const BATCH_BYTES = 16_000_000;
/** Pieces of a larger file overlap by this much, so that no secret falls between two. */
const OVERLAP_BYTES = 64_000;

/** The secrets that a change adds. */
export interface AddedSecrets {
  /** From the project's folder. */
  files: string[];
  /** The lines that hold them. Never store or show these. */
  lines: Set<string>;
}

/**
 * Finds what `redact` would change in the names and the whole content of the files that differ
 * between two commits or trees. A line that those files held before is not new.
 */
export async function findAddedSecrets(
  repository: Repository,
  { from, to }: { from: string; to: string },
  redact: (text: string) => string,
): Promise<AddedSecrets> {
  const entries = await changedEntries(repository.git, from, to);
  const objectsOf = (side: 'from' | 'to') =>
    entries.flatMap((entry) => (hasContent(entry[side]) ? entry[side].object : []));

  const hits: { object: string; line: string }[] = [];
  for await (const { object, text } of textsOf(repository, objectsOf('to'))) {
    const clean = redact(text);
    if (clean === text) continue;
    const unchanged = new Set(linesOf(clean));
    for (const line of linesOf(text)) if (line && !unchanged.has(line)) hits.push({ object, line });
  }

  const lines = new Set(hits.map(({ line }) => line));
  for await (const { text } of textsOf(repository, lines.size > 0 ? objectsOf('from') : [])) {
    for (const line of linesOf(text)) lines.delete(line);
  }
  const guilty = new Set(hits.filter(({ line }) => lines.has(line)).map(({ object }) => object));
  const files = entries
    .filter(
      ({ path, from, to }) => guilty.has(to.object) || (isAbsent(from) && redact(path) !== path),
    )
    .map(({ path }) => fromProject(repository, path));
  return { files, lines };
}

/** In a diff, a sign stands before each line, and so `redact` misses a secret of several lines. */
export function redactDiff(
  diff: string,
  { lines }: AddedSecrets,
  redact: (text: string) => string,
) {
  const clean = redact(diff);
  if (lines.size === 0) return clean;
  return clean.replace(/^\+(.+)/gm, (added, line: string) =>
    lines.has(line) ? '+[secret]' : added,
  );
}

const linesOf = (text: string) => text.split(/\r?\n/);

/** The blobs as text, a large one in pieces. Without its NULs, UTF-16 reads like any other text. */
async function* textsOf(
  repository: Repository,
  objects: string[],
): AsyncGenerator<{ object: string; text: string }> {
  const { git } = repository;
  for (const batch of await batchesOf(git, [...new Set(objects)])) {
    const input = batch.map(({ object }) => `${object}\n`).join('');
    const { bytes } = await git.runForBytes(['cat-file', '--batch'], { input });
    let at = 0;
    for (const { object, size } of batch) {
      const start = bytes.indexOf('\n', at) + 1;
      for await (const piece of piecesOf(repository, bytes.subarray(start, start + size))) {
        yield { object, text: piece.toString().replaceAll('\0', '') };
      }
      at = start + size + 1;
    }
  }
}

/** A blob's content in overlapping pieces. That of a Git LFS pointer is the file that a push uploads. */
async function* piecesOf(repository: Repository, blob: Buffer): AsyncGenerator<Buffer> {
  const file = lfsFileOf(repository, blob);
  const size = file ? (await stat(file)).size : blob.length;
  for (let start = 0; start < size; start += BATCH_BYTES) {
    const end = start + BATCH_BYTES + OVERLAP_BYTES;
    yield file ? await buffer(createReadStream(file, { start, end })) : blob.subarray(start, end);
  }
}

async function batchesOf(git: Git, objects: string[]) {
  if (objects.length === 0) return [];
  const input = `${objects.join('\n')}\n`;
  const sizes = (
    await git.line(['cat-file', '--batch-check=%(objectsize)'], { input, lasting: true })
  ).split('\n');
  const batches: { object: string; size: number }[][] = [];
  let room = 0;
  for (const [at, object] of objects.entries()) {
    const size = Number(sizes[at]);
    if (size >= room) {
      batches.push([]);
      room = BATCH_BYTES;
    }
    batches.at(-1)?.push({ object, size });
    room -= size;
  }
  return batches;
}
