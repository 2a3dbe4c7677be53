import { isUtf8 } from 'node:buffer';
import { fromProject, type Repository } from '../git/repository';

/** A file that a change adds, alters or deletes. */
export interface ChangedFile {
  /** From the top of the repository. */
  path: string;
  /** From the project folder. */
  file: string;
  status: 'added' | 'modified' | 'deleted';
  /** Its text on each side. Absent where it does not exist, is not text, or is very large. */
  before?: string;
  after?: string;
  /** The lines of `after` that are new. Those that only moved with their file are not. */
  newLines(): Promise<Set<number>>;
}

const MAX_FILE_BYTES = 1_000_000;
const NO_OBJECT = /^0+$/;
const ENTRY = /:(\d+) (\d+) (\w+) (\w+) (?:[AMDT]\0([^\0]+)|R\d+\0([^\0]+)\0([^\0]+))\0/g;

/** What lies between two commits. A renamed file is one that is deleted and one that is added. */
export async function readChange(
  repository: Repository,
  base: string,
  commit: string,
): Promise<ChangedFile[]> {
  const { git } = repository;
  const { text } = await git.run(['diff-tree', '-r', '-z', '--raw', '-M', base, commit]);
  const entries = [...text.matchAll(ENTRY)].map(
    ([
      ,
      fromMode = '',
      toMode = '',
      from = '',
      to = '',
      path = '',
      oldPath = path,
      newPath = path,
    ]) => {
      const isFile = (mode: string) => mode.startsWith('100');
      return { from, to, oldPath, newPath, fromFile: isFile(fromMode), toFile: isFile(toMode) };
    },
  );
  const texts = await readTexts(
    repository,
    entries.flatMap(({ from, to, fromFile, toFile }) => [
      ...(fromFile ? [from] : []),
      ...(toFile ? [to] : []),
    ]),
  );

  return entries.flatMap(({ from, to, oldPath, newPath }): ChangedFile[] => {
    const [before, after] = [texts.get(from), texts.get(to)];
    const at = (path: string) => ({ path, file: fromProject(repository, path) });
    const newLines = async () =>
      before === undefined ? everyLine(after ?? '') : linesAdded(repository, newPath, from, to);
    const deleted: ChangedFile = {
      ...at(oldPath),
      status: 'deleted',
      before,
      newLines: () => Promise.resolve(new Set()),
    };
    const added: ChangedFile = { ...at(newPath), status: 'added', after, newLines };
    if (NO_OBJECT.test(to)) return [deleted];
    if (NO_OBJECT.test(from)) return [added];
    return oldPath === newPath ? [{ ...added, status: 'modified', before }] : [deleted, added];
  });
}

const everyLine = (text: string) => new Set(text.split('\n').map((_, at) => at + 1));

async function linesAdded(
  { git }: Repository,
  path: string,
  from: string,
  to: string,
): Promise<Set<number>> {
  const plain = ['--no-color', '--no-ext-diff', '--no-textconv', '--inter-hunk-context=0'];
  // In Python, a line that is indented anew does something else.
  const spacing = path.endsWith('.py') ? '--ignore-space-at-eol' : '--ignore-all-space';
  const { text } = await git.run(['diff', ...plain, '--unified=0', spacing, from, to]);
  const hunks = [...text.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)];
  return new Set(
    hunks.flatMap(([, first, count = '1']) =>
      Array.from({ length: Number(count) }, (_, at) => Number(first) + at),
    ),
  );
}

/** The objects that hold UTF-8 text of a moderate size, in two calls however many there are. */
export async function readTexts(
  { git }: Repository,
  names: string[],
): Promise<Map<string, string>> {
  if (names.length === 0) return new Map();
  const input = (list: string[]) => ({ input: list.map((name) => `${name}\n`).join('') });
  const sizes = (await git.line(['cat-file', '--batch-check=%(objectsize)'], input(names))).split(
    '\n',
  );
  const wanted = names
    .map((name, at) => ({ name, size: Number(sizes[at]) }))
    .filter(({ size }) => size <= MAX_FILE_BYTES);
  const { bytes } = await git.runForBytes(
    ['cat-file', '--batch='],
    input(wanted.map(({ name }) => name)),
  );

  const texts = new Map<string, string>();
  let at = 0;
  for (const { name, size } of wanted) {
    // Each object stands between two line breaks.
    const content = bytes.subarray(at + 1, at + 1 + size);
    if (isUtf8(content) && !content.includes(0)) texts.set(name, content.toString());
    at += size + 2;
  }
  return texts;
}
