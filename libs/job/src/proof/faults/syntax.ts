import type { SgNode } from '@ast-grep/napi';
import type { Language } from './languages';

export type { SgNode };

type Parse = (grammar: string, text: string) => { root(): SgNode };

let loading: Promise<Parse> | undefined;

/** The parsers are native code, which only a proof needs. ast-grep takes new ones only once. */
async function loadParsers(): Promise<Parse> {
  const [astGrep, python, go, rust, java] = await Promise.all([
    import('@ast-grep/napi'),
    import('@ast-grep/lang-python'),
    import('@ast-grep/lang-go'),
    import('@ast-grep/lang-rust'),
    import('@ast-grep/lang-java'),
  ]);
  astGrep.registerDynamicLanguage({
    python: python.default,
    go: go.default,
    rust: rust.default,
    java: java.default,
  });
  return astGrep.parse;
}

export async function parse({ grammar }: Language, text: string): Promise<SgNode> {
  return (await (loading ??= loadParsers()))(grammar, text).root();
}

export const kindOf = (node: SgNode | null | undefined): string => String(node?.kind() ?? '');

const isComment = (node: SgNode) => kindOf(node).endsWith('comment');

/** A node's children, without punctuation, keywords and comments. */
export const partsOf = (node: SgNode): SgNode[] =>
  node.namedChildren().filter((child) => !isComment(child));

/** A node with the attributes before it, which Rust's grammar makes its siblings. */
function withAttributes(node: SgNode): SgNode[] {
  const nodes = [node];
  for (let before = node.prev(); before; before = before.prev()) {
    if (kindOf(before) === 'attribute_item') nodes.unshift(before);
    else if (!isComment(before)) break;
  }
  return nodes;
}

export function isTest({ test }: Language, node: SgNode): boolean {
  if (!test || !/_(item|statement|definition|declaration)$/.test(kindOf(node))) return false;
  return withAttributes(node).some((part) => test.test(part.text().split('\n', 1)[0] ?? ''));
}

/** Parts a source file into its code and the tests that stand at its top level. */
export async function partTests(
  language: Language,
  text: string,
): Promise<{ code: string; tests: string }> {
  const root = await parse(language, text);
  const tests = partsOf(root).filter(
    (node) => kindOf(node) !== 'attribute_item' && isTest(language, node),
  );
  const parts = { code: '', tests: '' };
  let at = 0;
  for (const test of tests) {
    const start = (withAttributes(test)[0] ?? test).range().start.index;
    const end = test.range().end.index;
    parts.code += text.slice(at, start);
    parts.tests += `\n${text.slice(start, end)}\n`;
    at = end;
  }
  parts.code += text.slice(at);
  return parts;
}
