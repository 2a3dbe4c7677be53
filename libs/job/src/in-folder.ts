import { shellQuote } from '@citadel/paths';

/** A name from the repository, as one word of a command. */
export function asWord(text: string): string {
  const word = text.startsWith('-') ? `./${text}` : text;
  return /^[\w./@+-]+$/.test(word) ? word : shellQuote(word);
}

export const inFolder = (dir: string, command: string): string =>
  dir === '' ? command : `cd ${asWord(dir)} && ${command}`;

/** The folder that a command enters first, or `''`. */
export function folderEnteredBy(command: string): string {
  const [, quoted, plain] = /^cd (?:'([^']*)'|([\w./@+-]+)) *&&/.exec(command) ?? [];
  return quoted ?? plain ?? '';
}
