import { resolve } from 'node:path';
import { ProjectSecrets } from './project-secrets';
import { isPlaceholder, looksGenerated, secretsIn } from './rule';

export const MARK = '[secret]';

/** Claude's login is never read here, so it is known by its shape. */
const CLAUDE_KEY = /sk-ant-[a-z]+\d\d-[\w-]{8,}/g;
/** This much of a secret's start gives it away, in a line that was cut short. */
const HEAD = 16;
/** A shorter end of a text is far more likely that of an ordinary word, and gives nothing away. */
const SHORTEST_HELD = 4;

const escape = (text: string) => text.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&');

/** As it stands, in JSON, in a URL, and in a file that is read byte by byte. */
const spellingsOf = (secret: string) => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  encodeURIComponent(secret.toWellFormed()),
  Buffer.from(secret).toString('latin1'),
];

/** Text that goes on differently after `start` is another word or key that starts alike. */
function isCut(start: string, next = ''): boolean {
  return start.length >= HEAD && (next === '…' || (!/\w/.test(next) && looksGenerated(start)));
}

/** Takes secrets out of text. It forgets none: a key that was just replaced may still be valid. */
export class Redactor {
  readonly #secrets = new Set<string>();
  readonly #projects: ProjectSecrets[] = [];
  /** Finds where a secret may start. */
  #heads: RegExp | undefined;

  /** Starts with the secrets among these variables. */
  constructor(env: NodeJS.ProcessEnv) {
    this.addVariables(env);
  }

  addVariables(env: NodeJS.ProcessEnv): void {
    this.add(Object.entries(env).flatMap(([name, value = '']) => secretsIn(name, value.trim())));
  }

  add(secrets: string[]): void {
    const before = this.#secrets.size;
    for (const spelling of secrets.flatMap(spellingsOf)) this.#secrets.add(spelling);
    if (this.#secrets.size === before) return;
    const heads = new Set([...this.#secrets].map((secret) => escape(secret.slice(0, HEAD))));
    this.#heads = new RegExp([...heads].join('|'), 'g');
  }

  /** Adds the secrets in a project's env files, now and as they change. */
  addProject(dir: string, skippedDirs: string[] = []): void {
    this.#projects.push(new ProjectSecrets(resolve(dir), skippedDirs));
    this.#readChanged();
  }

  readonly redact = (text: string): string => {
    this.#readChanged();
    return this.#replace(text, () => MARK);
  };

  /** For text that is still being written: also holds back an end that may become a secret. */
  redactUnfinished(text: string): string {
    const clean = this.redact(text);
    let held = 0;
    for (const secret of this.#secrets) {
      for (let length = secret.length - 1; length >= Math.max(SHORTEST_HELD, held); length--) {
        if (clean.endsWith(secret.slice(0, length))) held = length;
      }
    }
    return clean.slice(0, clean.length - held);
  }

  /** A copy of plain data, with its texts and keys redacted. */
  redactJson<T>(data: T): T {
    this.#readChanged();
    const copy = (value: unknown): unknown => {
      if (typeof value === 'string') return this.#replace(value, () => MARK);
      if (Array.isArray(value)) return value.map(copy);
      if (typeof value !== 'object' || value === null) return value;
      return Object.fromEntries(copy(Object.entries(value)) as [string, unknown][]);
    };
    return copy(data) as T;
  }

  /** The pieces of these texts that `redact` would replace, the longest first. */
  find(texts: string[]): string[] {
    this.#readChanged();
    const found = new Set<string>();
    for (const text of texts) {
      this.#replace(text, (piece) => {
        found.add(piece);
        return MARK;
      });
    }
    return [...found].sort((a, b) => b.length - a.length);
  }

  #readChanged(): void {
    for (const project of this.#projects) this.add(project.readChanged());
  }

  #replace(text: string, replacement: (piece: string) => string): string {
    const heads = this.#heads;
    let clean = '';
    let done = 0;
    for (let match = heads?.exec(text); heads && match; match = heads.exec(text)) {
      const end = match.index + this.#lengthAt(text, match.index);
      // One secret may start inside another.
      heads.lastIndex = match.index + 1;
      if (end === match.index || end <= done) continue;
      clean += text.slice(done, match.index) + replacement(text.slice(match.index, end));
      done = end;
    }
    return (clean + text.slice(done)).replace(CLAUDE_KEY, (key) =>
      isPlaceholder(key) ? key : replacement(key),
    );
  }

  /** How much of `text` from `index` on is a secret, whole or cut short. */
  #lengthAt(text: string, index: number): number {
    let longest = 0;
    for (const secret of this.#secrets) {
      let length = 0;
      while (length < secret.length && text[index + length] === secret[length]) length++;
      if (length <= longest) continue;
      if (length === secret.length || isCut(secret.slice(0, length), text[index + length])) {
        longest = length;
      }
    }
    return longest;
  }
}

const redactors = new Map<string, Redactor>();

/**
 * Takes the secrets of a project's env files and of this process's variables out of a text. Env
 * files in `skippedDirs`, such as that of the work copies, do not count.
 */
export function projectRedact(dir: string, skippedDirs: string[] = []): (text: string) => string {
  const key = JSON.stringify([dir, skippedDirs]);
  let redactor = redactors.get(key);
  if (!redactor) {
    redactor = new Redactor(process.env);
    redactor.addProject(dir, skippedDirs);
    redactors.set(key, redactor);
  }
  return redactor.redact;
}
