import { mark } from '@citadel/plain-text';
import { rewriteMatches } from './rewrite';
import type { Rich } from './rich';

const TAB_WIDTH = 4;
const ALTERED = /\r\n|\p{L}\u030a|[\u030a\u0333\u033f]|(?!\n)[\p{Cc}\p{Cs}\u2028-\u202e]/gu;

/**
 * Replaces the characters that Telegram would blank, drop or refuse, which are also those that a
 * terminal would obey.
 */
export function clean(source: Rich): Rich {
  const printable = rewriteMatches(source, ALTERED, (match) => {
    if (match === '\t') return match;
    if (/[\r\u2028\u2029]/.test(match)) return '\n';
    // Telegram drops a combining ring, but not the å that it makes.
    if (/^\p{L}/u.test(match)) return match.normalize().replace('\u030a', mark);
    return mark(match);
  });
  return printable.text.includes('\t') ? expandTabs(printable) : printable;
}

function expandTabs(source: Rich): Rich {
  let lastStop = 0;
  return rewriteMatches(source, /[\t\n]/g, (match, index) => {
    const width = TAB_WIDTH - ((index - lastStop) % TAB_WIDTH);
    lastStop = index + 1;
    return match === '\t' ? ' '.repeat(width) : match;
  });
}
