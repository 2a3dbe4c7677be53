import type { Language } from './faults/languages';
import { kindOf, parse, partsOf, type SgNode } from './faults/syntax';

/** A part of a test that stands for itself: a group, a test, a statement, a row of a table. */
export interface Piece {
  readonly text: string;
  /** What it says apart from its parts, in a form that no formatter changes. */
  readonly words: string;
  readonly parts: Piece[];
  /** Whether its parts are statements, and not data. */
  readonly hasBody: boolean;
}

export async function piecesOf(language: Language, text: string): Promise<Piece[]> {
  return pieceOf(language, await parse(language, text)).parts;
}

/** Nodes that can get one more child while the others mean what they meant. */
const LIST =
  /^(program|module|source_file|(statement_)?block|(class|switch|constructor)_body|(statement|(field_)?declaration|expression|var_spec|parameter|field_initializer)_list|(formal_)?parameters|(lexical|variable|const)_declaration|array(_expression|_initializer)?|object|(object|array)_pattern|list|tuple|set|dictionary|literal_value)$/;

/** Nodes that check nothing. */
const IDLE =
  /comment$|^((future_)?import(_from)?_statement|(import|use|package)_(declaration|clause)|type_annotation|throws|attribute_item|(empty|pass)_statement)$/;

/** Words that a formatter, or one more assertion, may put in or take out. */
const FILLER = /^([\s,;.()[\]{}_]*|=>|function|async|mut)$/;

/** Rust's grammar leaves the inside of `vec![…]` unparsed. */
const isList = (node: SgNode) =>
  LIST.test(kindOf(node)) || (kindOf(node) === 'token_tree' && kindOf(node.child(0)) === '[');

const isDocstring = (node: SgNode) =>
  kindOf(node) === 'expression_statement' && kindOf(node.child(0)) === 'string';

/** In `a().b()`, the call `a()`. */
function earlierCall(node: SgNode): SgNode | undefined {
  const isCall = (each?: SgNode | null) => /^(call|method_invocation)/.test(kindOf(each));
  const object = isCall(node) ? (node.field('function') ?? node).field('object') : undefined;
  return object && isCall(object) ? object : undefined;
}

/** What has to change for one more assertion: their count, or a result that was thrown away. */
const BOOKKEEPING = /^(\w+\.plan|expect\.assertions|assert\.expect)\(|^_$/;

/** An import, as CommonJS writes it. */
const REQUIRE = /^(const|let|var) [^=]+= require\([^()]*\)[\w.]*;?$/;

const checksNothing = (node: SgNode) =>
  IDLE.test(kindOf(node)) ||
  isDocstring(node) ||
  [BOOKKEEPING, REQUIRE].some((form) => form.test(node.text()));

/** Walking a tree is slow, and most pieces are matched by their text. So each is read on demand. */
function pieceOf(language: Language, node: SgNode, without?: SgNode): Piece {
  let content: Omit<Piece, 'text'> | undefined;
  const read = () => (content ??= contentOf(language, node, without));
  return {
    text: node.text(),
    get words() {
      return read().words;
    },
    get parts() {
      return read().parts;
    },
    get hasBody() {
      return read().hasBody;
    },
  };
}

function contentOf(language: Language, top: SgNode, without?: SgNode): Omit<Piece, 'text'> {
  const words: string[] = [];
  const parts: Piece[] = [];
  let hasBody = false;
  const addPart = (node: SgNode) => {
    if (checksNothing(node)) return;
    if (kindOf(node) === 'statement_list') partsOf(node).forEach(addPart);
    else parts.push(pieceOf(language, node));
  };
  const read = (node: SgNode): void => {
    const kind = kindOf(node);
    if (IDLE.test(kind) || (without && node.id() === without.id())) return;
    // Each link of a chain such as `get('/').expect(200)` may be an assertion of its own.
    const startsPiece = !without && words.every((word) => /^(await|return)$/.test(word));
    const earlier = startsPiece && earlierCall(node);
    if (earlier) {
      read(earlier);
      parts.push(pieceOf(language, node, earlier));
    } else if (isList(node)) partsOf(node).forEach(addPart);
    else if (language.strings.includes(kind)) words.push(`"${unquoted(node.text())}"`);
    else if (language.numbers.includes(kind)) words.push(plainNumber(node.text()));
    else if (isKey(node)) words.push(`"${node.text()}"`);
    else if (!node.isLeaf()) {
      // A body is the same with and without its braces, and so is a lone parameter.
      const body = node.field('body') ?? node.field('consequence');
      const bare = [body, node.field('parameter')].map(
        (each) => each && !isList(each) && each.id(),
      );
      hasBody ||= body !== null;
      for (const child of node.children()) {
        if (kindOf(child) === 'decorator' || bare.includes(child.id())) addPart(child);
        else read(child);
      }
    } else if (!FILLER.test(node.text())) words.push(node.text());
  };
  read(top);
  return { words: words.join(' '), parts, hasBody };
}

/** A formatter may put quotes around an object's key, or take them away. */
const isKey = (node: SgNode) =>
  kindOf(node) === 'property_identifier' && kindOf(node.parent()) === 'pair';

/** A formatter writes `.50` as `0.5`, and `0XFF` as `0xff`. */
const plainNumber = (text: string) =>
  text
    .toLowerCase()
    .replace(
      /^(\d*)\.(\d*?)0*(?!\d)/,
      (_, whole: string, part: string) => `${whole || '0'}${part && `.${part}`}`,
    );

const unquoted = (text: string) =>
  text.replace(/^\w*("""|'''|["'`])([^]*)\1$/, '$2').replace(/\\(["'`])/g, '$1');
