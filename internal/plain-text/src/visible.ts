const UNSEEN = String.raw`[[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\u{1d159}]--[ \n\t]]`;
/** Persian and the scripts of India are spelled with joiners, and Japanese with a wide space. */
const JOINING = String.raw`[[\p{L}\p{M}]&&[\p{scx=Arab}\p{scx=Deva}\p{scx=Beng}\p{scx=Guru}\p{scx=Gujr}\p{scx=Orya}\p{scx=Taml}\p{scx=Telu}\p{scx=Knda}\p{scx=Mlym}\p{scx=Sinh}]]`;
const SPELLING = String.raw`(?<=${JOINING})[\u200c\u200d](?![!-~])|(?<=[\u3001-\u30ff\p{sc=Han}])\u3000`;
const TYPESET_SPACES = /[\u00a0\u2000-\u200a\u202f\u205f]/g;

let suspects: RegExp | undefined;

/** Names a character: ⟨U+202E⟩. */
export function mark(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16).toUpperCase();
  return `⟨U+${hex.padStart(4, '0')}⟩`;
}

/** Shows every character that could hide or disguise text, so that what is read is what is there. */
export function visible(text: string): string {
  if (!/[^\n\t -~]/.test(text)) return text;
  // Only listed emoji pass, since a made-up sequence can carry a message in its tags or selectors.
  suspects ??= new RegExp(String.raw`(\p{RGI_Emoji}|${SPELLING}|\r\n)|${UNSEEN}`, 'gv');
  return text.replace(suspects, (match, ordinary?: string) => ordinary ?? mark(match));
}

/**
 * The same for prose and a tool's output, where thin and no-break spaces are only typesetting. In a
 * command or a path they are not, since a shell does not take them for spaces.
 */
export const readable = (text: string): string => visible(text.replace(TYPESET_SPACES, ' '));
