import { dirname, join, relative, resolve } from 'node:path';
import { isInside } from '@citadel/paths';
import picomatch from 'picomatch';
import type { Library, Source } from './library';
import { importsIn, readPage, withoutComments } from './markdown';

const MAX_HOPS = 4;
const SHARED_FILES = ['AGENTS.md', '.claude/AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md'];

/** A file of instructions, followed by those that it imports. */
export interface Rule {
  sources: Source[];
  /** Set where it holds only for some files. */
  covers?: (file: string) => boolean;
}

/** The rules that one folder holds, the more personal after the shared. */
export function rulesIn(library: Library, dir: string): Rule[] {
  const files = [
    ...SHARED_FILES.map((name) => join(dir, name)),
    ...library.markdownIn(join(dir, '.claude/rules')),
    join(dir, 'CLAUDE.local.md'),
  ];
  return files.flatMap((file) => ruleAt(library, file, dir) ?? []);
}

/** The owner's rules for all projects. */
export function ownersRules(library: Library): Rule[] {
  const { ownersDir, dir } = library;
  const files = [join(ownersDir, 'CLAUDE.md'), ...library.markdownIn(join(ownersDir, 'rules'))];
  return files.flatMap((file) => ruleAt(library, file, dir) ?? []);
}

/** `dir` is where the patterns in its `paths` start. */
function ruleAt(library: Library, path: string, dir: string): Rule | undefined {
  const source = library.read(path);
  if (!source) return undefined;
  const sources = withImports(library, source, new Set());
  const patterns = readPage(source.text).list('paths')?.filter(isPattern) ?? [];
  if (patterns.length === 0) return { sources };
  const wanted = patterns.filter((pattern) => !pattern.startsWith('!'));
  const excepted = patterns.filter((it) => it.startsWith('!')).map((it) => it.slice(1));
  const matches = picomatch(wanted.flatMap(asGitWouldRead), {
    ignore: excepted.flatMap(asGitWouldRead),
    dot: true,
    noextglob: true,
  });
  return { sources, covers: (file) => isInside(dir, file) && matches(relative(dir, file)) };
}

const isPattern = ({ length }: string) => length > 0 && length < 1000;

/** As in `.gitignore`, a bare name matches at any depth, and a folder stands for all in it. */
function asGitWouldRead(pattern: string): string[] {
  const name = pattern.replace(/\/$/, '');
  const glob = name.includes('/') ? name.replace(/^\.?\//, '') : `**/${name}`;
  return [glob || '**', join(glob, '**')];
}

function withImports(library: Library, source: Source, seen: Set<string>, hops = 0): Source[] {
  if (seen.has(source.path)) return [];
  seen.add(source.path);
  const isMarkdown = hops === 0 || /\.md$/i.test(source.path);
  if (!isMarkdown) return [source];
  const text = withoutComments(readPage(source.text).body);
  const imported = (hops < MAX_HOPS ? importsIn(text) : []).flatMap((name) => {
    const path = resolve(
      dirname(source.path),
      name.replace(/^~(?=\/)/, () => library.home),
    );
    const found = library.read(path, source);
    return found ? withImports(library, found, seen, hops + 1) : [];
  });
  return [{ ...source, text }, ...imported];
}
