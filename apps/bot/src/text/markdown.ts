import { Lexer, type Token } from 'marked';
import { blocks, codeBlock } from './render/blocks';
import { sections } from './render/sections';
import { join, type Part, type Rich, type Text } from './rich';

/** Quotes and lists nested this deep are slow to parse, and are shown as written. */
const TOO_DEEP = /^(?:[ \t]*(?:>|[-*+][ \t]|\d{1,9}[.)][ \t])){24}/m;
/** So is a table this wide: the lexer pads every row to the full width, however short the row. */
const TOO_WIDE = /(?:\|[ \t:]*-+[ \t:]*){32}/;
const MAX_INLINE_DEPTH = 8;

/** Renders Markdown for a phone, in linear time. What has no safe rendering stays as written. */
export function markdown(source: string): Rich {
  const parts: Part[] = [];
  for (const section of sections(source.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'))) {
    const isCode = section.kind === 'code';
    parts.push(
      isCode ? codeBlock(section.body, section.info) : render(section.source),
      section.gap,
    );
  }
  return join(parts.slice(0, -1));
}

function render(section: string): Text {
  const source = section.trimEnd();
  if (TOO_DEEP.test(source) || TOO_WIDE.test(source)) return source;
  try {
    return blocks(new ShallowLexer().lex(source));
  } catch {
    return source;
  }
}

/** Gives up on deeply nested emphasis, where each level would scan the whole text again. */
class ShallowLexer extends Lexer {
  #depth = 0;

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    if (++this.#depth > MAX_INLINE_DEPTH) throw new RangeError('Emphasis is nested too deeply');
    const found = super.inlineTokens(source, tokens);
    this.#depth--;
    return found;
  }
}
