import { isUtf8 } from 'node:buffer';
import { mkdir, readFile, stat } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { count, flag, objectOf, string, type Call, type Reply, type Tool } from './tool';

/** Gives the real path, once the call is permitted and no command can change where it leads. */
export type Reach = (
  kind: 'read' | 'search' | 'edit',
  path: string,
  call: Pick<Call, 'id' | 'signal'>,
) => Promise<string>;

const MAX_BYTES = 20_000_000;
const MAX_LINES = 2000;
const MAX_LINE = 2000;
const MAX_TEXT = 100_000;

const MEDIA: Record<string, string | undefined> = {
  '.png': 'image/png',
  '.jpg': 'image/jpeg',
  '.jpeg': 'image/jpeg',
  '.gif': 'image/gif',
  '.webp': 'image/webp',
  '.pdf': 'application/pdf',
};

export async function bytesOf(path: string): Promise<Buffer> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats) throw new Error(`There is no file ${path}.`);
  if (stats.isDirectory()) throw new Error(`${path} is a folder. Glob lists its files.`);
  if (!stats.isFile()) throw new Error(`${path} is not an ordinary file.`);
  if (stats.size > MAX_BYTES) throw new Error(`${path} is over 20 MB. Search it with Grep.`);
  return readFile(path);
}

/** The lines from `offset` on, each behind its number, and where to go on if there are more. */
export function numbered(text: string, offset = 1, limit = MAX_LINES): string {
  if (!text) return 'The file is empty.';
  const lines = text.replace(/\r?\n$/, '').split(/\r?\n/);
  let next = Math.max(offset, 1);
  if (next > lines.length) return `The file has only ${lines.length} lines.`;
  let shown = '';
  for (const line of lines.slice(next - 1, next - 1 + (limit || MAX_LINES))) {
    if (shown.length > MAX_TEXT) break;
    shown += `${next++}\t${line.length > MAX_LINE ? `${line.slice(0, MAX_LINE)}[…]` : line}\n`;
  }
  return next > lines.length
    ? shown
    : `${shown}[Of ${lines.length} lines. Go on at offset ${next}.]`;
}

interface Edit {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

/** Read shows no carriage returns, so an edit to a file that has them is given them too. */
export function edited(text: string, { old_string, new_string, replace_all }: Edit): string {
  if (!old_string) throw new Error('old_string is empty. Write makes a new file.');
  const withReturns = (part: string) => part.replace(/\r?\n/g, '\r\n');
  const hasReturns = text.includes('\r\n') && text.includes(withReturns(old_string));
  const fit = (part: string) => (hasReturns ? withReturns(part) : part);
  const pieces = text.split(fit(old_string));
  if (pieces.length === 1) throw new Error('old_string is not in the file. Read it again.');
  if (pieces.length > 2 && !replace_all) {
    throw new Error(
      `old_string is in the file ${pieces.length - 1} times. Give more of its surroundings, or set replace_all.`,
    );
  }
  return pieces.join(fit(new_string));
}

/** Never writes into the file, which may be a hard link to one of the owner's. */
export async function replaceFile(path: string, content: string | Buffer): Promise<Reply> {
  await mkdir(dirname(path), { recursive: true });
  await writeFileAtomic(path, content, { fsync: false });
  return { text: `Wrote ${path}.` };
}

export function fileTools(reach: Reach): Tool[] {
  const file_path = string('Absolute, or from the working directory.');
  const read: Tool<{ file_path: string; offset?: number; limit?: number }> = {
    name: 'Read',
    description: `Reads a text file, a picture or a PDF. Each line comes behind its number and a tab, up to ${MAX_LINES} at a time.`,
    input: objectOf(
      { file_path },
      { offset: count('The first line, from 1.'), limit: count('How many lines.') },
    ),
    async serve({ file_path: given, offset, limit }, call) {
      const bytes = await bytesOf(await reach('read', given, call));
      const mimeType = MEDIA[extname(given).toLowerCase()];
      if (mimeType && bytes.length > 0) {
        return { text: `[${mimeType}]`, media: { mimeType, data: bytes.toString('base64') } };
      }
      const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe;
      if (!isUtf16 && bytes.includes(0)) throw new Error(`${given} is not text.`);
      return {
        text: numbered(
          new TextDecoder(isUtf16 ? 'utf-16le' : 'utf-8').decode(bytes),
          offset,
          limit,
        ),
      };
    },
  };
  const write: Tool<{ file_path: string; content: string }> = {
    name: 'Write',
    description: 'Makes a file and its folders, or replaces one whole. To change a file, use Edit.',
    input: objectOf({ file_path, content: string() }),
    serve: async ({ file_path: given, content }, call) =>
      replaceFile(await reach('edit', given, call), content),
  };
  const edit: Tool<Edit & { file_path: string }> = {
    name: 'Edit',
    description:
      "Replaces a piece of a file that you have read. old_string must match exactly, without Read's line numbers, and occur once.",
    input: objectOf(
      { file_path, old_string: string(), new_string: string() },
      { replace_all: flag('Replaces every occurrence.') },
    ),
    async serve({ file_path: given, ...change }, call) {
      const path = await reach('edit', given, call);
      const bytes = await bytesOf(path);
      if (!isUtf8(bytes)) throw new Error(`${given} is not UTF-8, and an edit would damage it.`);
      return replaceFile(path, edited(bytes.toString(), change));
    },
  };
  return [read, write, edit];
}
