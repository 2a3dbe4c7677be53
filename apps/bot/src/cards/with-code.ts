import { visible } from '@citadel/plain-text';
import { code, join, type Rich } from '../text/rich';

/** Plain text in which code stands between backticks, as in a proof's lines. */
export function withCode(text: string): Rich {
  const parts = visible(text).split(/`([^`]+)`/);
  return join(parts.map((part, at) => (at % 2 === 1 ? code(part) : part)));
}
