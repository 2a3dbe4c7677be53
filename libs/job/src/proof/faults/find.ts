import type { Fault } from '@citadel/spec-store';
import { type Language, languageOf } from './languages';
import { isTest, kindOf, parse, partsOf, type SgNode } from './syntax';

export interface ChangedSource {
  file: string;
  text: string;
  /** The lines that the change added or altered, from 1. */
  lines: ReadonlySet<number>;
}

/** From the most telling to the least. */
export const FAULT_KINDS = [
  'condition',
  'value',
  'boundary',
  'operator',
  'drop',
  'literal',
] as const;

/** A fault, and how to plant it: `insert` takes the place of the text from `start` to `end`. */
export interface PossibleFault extends Fault {
  kind: (typeof FAULT_KINDS)[number];
  start: number;
  end: number;
  insert: string;
  /** Names the function that holds it. */
  within: string;
  /** It lies in an error's wording, or takes in more than the changed lines. */
  lastResort: boolean;
  /** It lies in the condition for raising an error, so it may raise that error in any test. */
  inGuard: boolean;
}

type Edit = Pick<PossibleFault, 'kind' | 'insert'> & { node: SgNode };

/** A node, and what the nodes above it say about it. */
interface Place {
  node: SgNode;
  fn?: SgNode;
  inWording: boolean;
  inGuard: boolean;
}

/** Every fault that could be planted in the changed lines of one file. */
export async function findFaults({ file, text, lines }: ChangedSource): Promise<PossibleFault[]> {
  const language = languageOf(file);
  if (!language) return [];
  const faults: PossibleFault[] = [];
  for (const place of changedPlaces(language, await parse(language, text), lines)) {
    for (const { node, kind, insert } of FINDERS.flatMap((find) => find(language, place))) {
      const from = node.text();
      if (insert === from || !touches(node, lines)) continue;
      const { start, end } = node.range();
      const line = start.line + 1;
      faults.push({
        file,
        line,
        from,
        to: kind === 'drop' ? '' : insert,
        kind,
        start: start.index,
        end: end.index,
        insert,
        within: `${file}:${place.fn?.range().start.index ?? 'top'}`,
        lastResort: place.inWording || (kind !== 'condition' && !lines.has(line)),
        inGuard: place.inGuard,
      });
    }
  }
  const isPlain = ({ kind }: PossibleFault) => kind === 'drop' || kind === 'literal';
  const served = new Set(
    faults.filter((fault) => !isPlain(fault) && !fault.lastResort).map(({ line }) => line),
  );
  return faults.filter((fault) => !isPlain(fault) || !served.has(fault.line));
}

/** The text of a file with faults in it. They must not overlap. */
export function plant(text: string, faults: PossibleFault[]): string {
  return faults
    .toSorted((a, b) => b.start - a.start)
    .reduce(
      (rest, { start, end, insert }) => rest.slice(0, start) + insert + rest.slice(end),
      text,
    );
}

function* changedPlaces(language: Language, root: SgNode, lines: ReadonlySet<number>) {
  const places: Place[] = [{ node: root, inWording: false, inGuard: false }];
  for (const place of places) {
    const { node } = place;
    const inGuard = place.inGuard || isGuard(language, node);
    yield { ...place, inGuard };
    const fn = language.functions.includes(kindOf(node)) ? node : place.fn;
    const inWording = place.inWording || (node !== root && language.wording.test(node.text()));
    for (const child of partsOf(node)) {
      if (touches(child, lines) && !isLeftAlone(language, child)) {
        places.push({
          node: child,
          fn,
          inWording: inWording && !isBlock(node),
          inGuard: place.inGuard || (inGuard && child.id() === node.field('condition')?.id()),
        });
      }
    }
  }
}

function touches(node: SgNode, lines: ReadonlySet<number>): boolean {
  const { start, end } = node.range();
  for (let line = start.line; line <= end.line; line++) if (lines.has(line + 1)) return true;
  return false;
}

const isBlock = (node: SgNode) => /block$|^statement_list$/.test(kindOf(node));

const statementsIn = (node: SgNode): SgNode[] =>
  isBlock(node) ? partsOf(node).flatMap(statementsIn) : [node];

function isLeftAlone(language: Language, node: SgNode): boolean {
  if (isBlock(node)) return false;
  const kind = kindOf(node);
  // A docstring, or a directive such as 'use strict'.
  const isBareString = kind === 'expression_statement' && kindOf(node.child(0)) === 'string';
  return (
    isBareString ||
    language.leftAlone.includes(kind) ||
    language.noise.test(node.text()) ||
    isTest(language, node) ||
    onlyLogs(language, node)
  );
}

function onlyLogs({ noise }: Language, node: SgNode): boolean {
  const then =
    kindOf(node).startsWith('if_') && !node.field('alternative') && node.field('consequence');
  return !!then && statementsIn(then).every((statement) => noise.test(statement.text()));
}

function isGuard({ branches, wording }: Language, node: SgNode): boolean {
  const then = branches.includes(kindOf(node)) && node.field('consequence');
  return !!then && statementsIn(then).some((statement) => wording.test(statement.text()));
}

type Finder = (language: Language, place: Place) => Edit[];

const bothWays = (pairs: [string, string][]) => [
  ...pairs,
  ...pairs.map(([a, b]) => [b, a] as const),
];

const BOUNDARIES = new Map(
  bothWays([
    ['<', '<='],
    ['>', '>='],
  ]),
);
const EQUALITIES = new Map(
  bothWays([
    ['==', '!='],
    ['===', '!=='],
    ['is', 'is not'],
    ['in', 'not in'],
  ]),
);
const OPERATORS = new Map([
  ...bothWays([
    ['&&', '||'],
    ['and', 'or'],
    ['+', '-'],
    ['*', '/'],
    ['+=', '-='],
    ['*=', '/='],
    ['<<', '>>'],
    ['&', '|'],
  ]),
  ['??', '&&'],
  ['%', '*'],
  ['//', '*'],
]);

const operatorsOf = ({ operations }: Language, node: SgNode) =>
  operations.includes(kindOf(node)) ? node.children().filter((child) => !child.isNamed()) : [];

/** JavaScript has `in`, and no `not in`. */
const oppositeOf = (operator: SgNode) =>
  operator.text() === 'in' && kindOf(operator.parent()) === 'binary_expression'
    ? undefined
    : EQUALITIES.get(operator.text());

const otherOperators: Finder = (language, { node }) =>
  operatorsOf(language, node).flatMap((operator): Edit[] => {
    const opposite = oppositeOf(operator);
    if (opposite) return [{ node: operator, kind: 'condition', insert: opposite }];
    const moved = BOUNDARIES.get(operator.text());
    if (moved) return [{ node: operator, kind: 'boundary', insert: moved }];
    // Subtracting from text only crashes, which even a test that asserts nothing would notice.
    const isOnText = /^[+%*]/.test(operator.text()) && hasText(language, node);
    const other = OPERATORS.get(operator.text());
    return other && !isOnText ? [{ node: operator, kind: 'operator', insert: other }] : [];
  });

const hasText = (language: Language, node: SgNode): boolean =>
  language.strings.includes(kindOf(node)) ||
  (language.operations.includes(kindOf(node)) &&
    partsOf(node).some((part) => hasText(language, part)));

function conditionOf(language: Language, node: SgNode): SgNode | undefined {
  // In Go, the cases of a switch with no value are conditions.
  const isBareCase = kindOf(node) === 'expression_case' && !node.parent()?.field('value');
  if (isBareCase) return node.field('value')?.child(0) ?? undefined;
  if (!language.branches.includes(kindOf(node))) return undefined;
  // Python's `a if b else c`, and the `if` of a comprehension, do not name their condition.
  const whole = node.field('condition') ?? partsOf(node).slice(0, 2).at(-1);
  return whole && kindOf(whole) === 'parenthesized_expression' ? partsOf(whole)[0] : whole;
}

const flippedCondition: Finder = (language, { node }) => {
  const condition = conditionOf(language, node);
  if (!condition || kindOf(condition).startsWith('let_')) return [];
  // Flipping `==` is the same fault, and shorter to read.
  if (operatorsOf(language, condition).some(oppositeOf)) return [];
  return [{ node: condition, kind: 'condition', insert: language.negate(condition.text()) }];
};

const wrongValue: Finder = (language, { node, fn }) => {
  const values = returnedBy(language, node, fn).flatMap((value) =>
    kindOf(value) === 'expression_list' && language.returnType ? partsOf(value) : [value],
  );
  const declared = language.returnType ? fn?.field(language.returnType) : undefined;
  const types =
    declared && kindOf(declared) === 'parameter_list'
      ? partsOf(declared).map((result) => result.field('type'))
      : [declared];
  if (values.length !== types.length) return [];
  // Beside an error, Go's other results mean nothing.
  const isError = types.at(-1)?.text() === 'error' && values.at(-1)?.text() !== 'nil';
  return values.flatMap((value, at): Edit[] => {
    const text = value.text();
    if (isError && at < values.length - 1) return [];
    if (/^(undefined|null|nil|None)$/.test(text) || language.functions.includes(kindOf(value)))
      return [];
    const wrong = language.wrongValues.find(([type]) => type.test(types[at]?.text() ?? ''))?.[1];
    const insert = BOOLEANS.get(text) ?? wrong?.replace('$', () => text);
    return insert ? [{ node: value, kind: 'value', insert }] : [];
  });
};

function returnedBy(language: Language, node: SgNode, fn?: SgNode): SgNode[] {
  if (language.returns.includes(kindOf(node))) return partsOf(node);
  const body: SgNode | null | undefined = fn?.field('body');
  if (node.id() !== body?.id()) return [];
  if (!isBlock(node)) return language.returnType ? [] : [node];
  const last = partsOf(node).at(-1);
  return language.returnsLast && last && !last.text().endsWith(';') ? [last] : [];
}

const droppedStatement: Finder = (language, { node, fn }) => {
  const effect = kindOf(node) === 'expression_statement' ? partsOf(node)[0] : node;
  const parent = node.parent();
  const standsAlone =
    parent &&
    (isBlock(parent) ||
      kindOf(node) === 'expression_statement' ||
      kindOf(node) === 'throw_statement');
  if (!fn || !standsAlone || !language.effects.includes(kindOf(effect))) return [];
  // Without its first assignment, a Python variable does not exist, and its use only crashes.
  if (kindOf(effect) === 'assignment' && !/^[^=:]*[.[]/.test(node.text())) return [];
  return [{ node, kind: 'drop', insert: language.drop(node.text()) }];
};

const BOOLEANS = new Map(
  bothWays([
    ['true', 'false'],
    ['True', 'False'],
  ]),
);

const otherLiteral: Finder = ({ numbers, strings }, { node }) => {
  const kind = kindOf(node);
  const insert = numbers.includes(kind)
    ? node.text().replace(/^\d+(?![\dxob_])/i, (digits) => String(BigInt(digits) + 1n))
    : strings.includes(kind)
      ? node.text().replace(/^\w*("""|'''|["'`/])/, '$&X')
      : /^(true|false|boolean_literal)$/.test(kind) && BOOLEANS.get(node.text());
  return insert ? [{ node, kind: 'literal', insert }] : [];
};

const FINDERS = [flippedCondition, wrongValue, otherOperators, droppedStatement, otherLiteral];
