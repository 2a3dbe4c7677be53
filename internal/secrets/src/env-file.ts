import { privateKeyLines, secretsIn } from './rule';

/** The names of env files, as globs and as one pattern. */
export const ENV_FILE_GLOBS = ['.env*', '*.env'];
export const ENV_FILE_NAME = /^\.env|\.env$/i;

const QUOTED = /(["'`])((?:\\[^]|(?!\1)[^\\])*)\1[ \t;,]*(?:#.*)?$/my;
const SETTING = /^[ \t]*(#[# \t]*)?(?:export[ \t]+)?([\w.-]+)(?:[ \t]*=|(:)(?= ))[ \t]*/gm;

/**
 * The secrets in an env file. A dotenv parser would give only the values in force, but a line that
 * is commented out or overridden holds a secret too, and dotenv and the shell differ about `#`.
 */
export function secretsInEnvFile(bytes: Buffer): string[] {
  const text = decode(bytes);
  const secrets = [...text.matchAll(SETTING)].flatMap((match) => {
    const [start, comment, name = '', colon] = match;
    const isProse = (value: string) => comment && (colon ?? value.includes(' '));
    return readingsAt(text, match.index + start.length)
      .filter((value) => !isProse(value))
      .flatMap((value) => secretsIn(name, value));
  });
  return [...secrets, ...privateKeyLines(text)];
}

/** PowerShell's `>` writes UTF-16. The decoder drops a byte order mark. */
function decode(bytes: Buffer): string {
  const encoding = bytes[0] === 0xff && bytes[1] === 0xfe ? 'utf-16le' : 'utf-8';
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n');
}

/** Each way in which a program may read the value that starts at `index`. */
function readingsAt(text: string, index: number): string[] {
  QUOTED.lastIndex = index;
  const quoted = QUOTED.exec(text)?.[2];
  if (quoted !== undefined) return [quoted.trim(), quoted.replace(/\\(["'`$\\])/g, '$1').trim()];
  const [line = ''] = text.slice(index).split('\n', 1);
  const value = line
    .replace(/(^|\s)#.*/, '')
    .trim()
    .replace(/^["']|["']$/g, '');
  return [value, value.replace(/#.*/, '')];
}
