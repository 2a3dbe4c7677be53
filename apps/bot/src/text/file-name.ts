/** At up to 4 bytes a letter, this fits a file system's limit of 255 bytes. */
const MOST_LETTERS = 60;

/**
 * A name to save a file under: no folders, nothing hidden, and nothing that a shell would read as
 * more than a name. Of a long one the end stays, which holds the extension.
 */
export function safeFileName(name: string): string {
  const plain = name.normalize().replaceAll(/[^\p{L}\p{M}\p{N}._-]+/gu, '_');
  const end = Array.from(plain).slice(-MOST_LETTERS).join('');
  return end.replace(/^[._-]+/, '') || 'file';
}
