import { posix } from 'node:path';
import picomatch from 'picomatch';
import { hasToolName } from './generated';

/** One entry of a spec's `files`: a file, a folder or a glob. Paths lead from the project's folder. */
export class ListedEntry {
  private readonly parts: string[];
  /** The first one matches what the entry's first part does, the second its first two, and so on. */
  private readonly matchers: ((path: string) => boolean)[];

  constructor(entry: string) {
    this.parts = posix.normalize(entry.trim()).replace(/\/$/, '').split('/');
    this.matchers = this.parts.map((_, at) => matcherOf(this.parts.slice(0, at + 1).join('/')));
  }

  /** Whether it matches `path`, or a folder above it. */
  covers(path: string): boolean {
    const parts = path.split('/');
    return parts.some((_, at) => this.matches(parts.slice(0, at + 1).join('/')));
  }

  /** Whether it means this very file, as `.env.example` and `data/*.log` do, and `src/**` does not. */
  singlesOut(path: string): boolean {
    const isBroad = this.parts.includes('**') || /^[*.]+$/.test(this.parts.at(-1) ?? '');
    return !isBroad && this.matches(path);
  }

  /** Whether it spells out the name of this file or folder: `src/logs/*.js` does of `src/logs/`. */
  names(path: string): boolean {
    const bare = path.replace(/\/$/, '');
    return this.parts.some((part, at) => !/[*?]|^\.$/.test(part) && this.matchers[at]?.(bare));
  }

  /**
   * Whether it asks for `path`, which would stay out of a result as a part of `holder`. Listing
   * `src` does not ask for `src/logs/`, and listing `src/logs` not for a `node_modules` in there.
   */
  asksFor(path: string, holder: string): boolean {
    if (!this.names(holder) || !this.covers(path)) return false;
    return this.singlesOut(path) || !hasToolName(path.slice(holder.length));
  }

  private matches(path: string): boolean {
    return this.matchers.at(-1)?.(path) ?? false;
  }
}

function matcherOf(pattern: string): (path: string) => boolean {
  if (pattern === '.') return () => true;
  // In names such as `app/(shop)/[id]`, brackets are letters.
  const glob = pattern.replace(/[()[\]|+@!^$"\\]/g, '\\$&');
  const matches = glob ? picomatch(glob, { dot: true }) : () => false;
  return (path) => path === pattern || matches(path);
}
