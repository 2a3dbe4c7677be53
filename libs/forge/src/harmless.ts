import { readable } from '@citadel/plain-text';

/** The word joiner: it has no width, and no forge reads across it. */
const JOINER = '\u2060';

/** Each matches the start of something that acts or hides. */
const STARTS = [
  /@(?=\S)/, // a mention
  /#(?=[^\s#])|!(?=[\d[\\*_`~])|\bGH(?=\\?-)/, // a reference, which every closing keyword needs, or an image
  /&(?=#?\w+;)/, // an entity, which could spell any of these
  /<(?=[a-z/!?])/, // HTML
  /\](?=[(:])/, // a link's target and title, which are not shown
  /\\(?=[hv]?phantom)/, // blank mathematics
  /\[(?=skip[ -]|no ci|(?:ci|actions) skip)|^(?:skip-checks|[\w-]+-by)(?=:)/, // an order in a commit message
  /\b(?:h(?=ttps?\\?:)|w(?=ww\.))(?=\S{0,300}?(?:issues|pull|discussions|merge_requests|[%\\]))/, // a link that may be to an issue
];
const ACTIVE = new RegExp(STARTS.map(({ source }) => source).join('|'), 'gim');
const FENCE = /^( {0,3})(`{3,}|~{3,})(.*)$/;

/**
 * Makes a model's text safe for a pull request's title or body, or a commit message. It reads the
 * same, but mentions nobody, refers to and closes nothing, and hides nothing.
 */
export function harmless(text: string): string {
  const plain = readable(text.replaceAll(JOINER, '').replace(/\r\n?/g, '\n'));
  return withClosedFences(plain.replace(ACTIVE, `$&${JOINER}`));
}

/** An open code block would swallow what follows the text, and words after a fence are not shown. */
function withClosedFences(text: string): string {
  let open: { indent: string; marks: string } | undefined;
  const lines = text.split('\n').map((line) => {
    const [, indent = '', marks, rest = ''] = FENCE.exec(line) ?? [];
    if (!marks) return line;
    if (open) {
      if (marks.startsWith(open.marks) && !rest.trim()) open = undefined;
      return line;
    }
    if (!/^[\w+-]{0,20}$/.test(rest.trim())) return JOINER + line;
    open = { indent, marks };
    return line;
  });
  return [...lines, ...(open ? [open.indent + open.marks] : [])].join('\n');
}
