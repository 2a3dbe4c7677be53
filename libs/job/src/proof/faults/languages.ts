import { posix } from 'node:path';

/** What the planter needs to know about a language. Lists hold kinds of nodes in its grammar. */
export interface Language {
  /** The name by which ast-grep knows it. */
  grammar: string;
  functions: string[];
  /** Types, imports and the like, in which a fault says nothing about behaviour. */
  leftAlone: string[];
  /** How logging and other code that no test should pin down begins. */
  noise: RegExp;
  /** How a test inside a source file begins, its attributes included. */
  test?: RegExp;
  /** How an error's wording begins. Its text gets a fault only if nothing else can. */
  wording: RegExp;
  /** Nodes that have an operator among their children. */
  operations: string[];
  /** Nodes that branch on a condition. */
  branches: string[];
  negate: (condition: string) => string;
  returns: string[];
  /** Whether a function's last expression is its value. */
  returnsLast?: boolean;
  /** The field of a function that holds its return type, where a wrong value must fit it. */
  returnType?: string;
  /** For the first pattern that matches the return type, a wrong value. `$` is the right one. */
  wrongValues: [type: RegExp, value: string][];
  /** Statements that can be dropped, or what an expression statement that can be dropped holds. */
  effects: string[];
  /** What takes a dropped statement's place. It must leave no variable unused. */
  drop: (statement: string) => string;
  numbers: string[];
  strings: string[];
}

const not = (condition: string) => `!(${condition})`;
const never = (statement: string) => `if false { ${statement} }`;

/** A call such as `log.info(`, `this.logger.warn(` or `LOGGER.debug(`. */
const LOGGER = String.raw`(\w+\.)*_*(s?log|logger|logging|console)\.\w+\(`;
const startsWith = (...forms: string[]) => new RegExp(`^(${forms.join('|')})`, 'i');

const JAVASCRIPT: Language = {
  // It reads JSX, and most of Flow.
  grammar: 'Tsx',
  functions: [
    'function_declaration',
    'function_expression',
    'generator_function',
    'generator_function_declaration',
    'arrow_function',
    'method_definition',
  ],
  leftAlone: [
    'import_statement',
    'type_annotation',
    'type_arguments',
    'type_parameters',
    'literal_type',
    'type_alias_declaration',
    'interface_declaration',
    'ambient_declaration',
    'decorator',
  ],
  noise: startsWith(
    LOGGER,
    String.raw`(log|debug|warn)\(\s*['"\x60]`,
    String.raw`(require|import|super|Symbol)\(`,
    String.raw`export\s+(type\s+)?(\*|\{)`,
  ),
  test: /^if \(import\.meta\.vitest\)/,
  wording: /^(throw\b|new \w*Error\()/,
  operations: ['binary_expression', 'augmented_assignment_expression'],
  branches: ['if_statement', 'ternary_expression'],
  negate: not,
  returns: ['return_statement'],
  wrongValues: [[/^/, 'undefined']],
  effects: [
    'call_expression',
    'await_expression',
    'assignment_expression',
    'update_expression',
    'unary_expression',
    'yield_expression',
    'throw_statement',
    'continue_statement',
  ],
  drop: () => '{}',
  numbers: ['number'],
  strings: ['string', 'template_string', 'regex'],
};

const TSX: Language = { ...JAVASCRIPT, wrongValues: [[/^/, 'undefined as never']] };
const TYPESCRIPT: Language = { ...TSX, grammar: 'TypeScript' };

const PYTHON: Language = {
  grammar: 'python',
  functions: ['function_definition', 'lambda'],
  leftAlone: ['type', 'decorator', 'assert_statement', 'type_alias_statement'],
  noise: startsWith(
    LOGGER,
    String.raw`(print|(warnings\.)?warn|TypeVar|NewType)\(`,
    String.raw`__\w+__\s*[+:]?=`,
    String.raw`if (__name__|(\w+\.)?TYPE_CHECKING|sys\.version_info)\b`,
  ),
  test: /^(async )?def test_/,
  wording: /^raise\b/,
  operations: [
    'comparison_operator',
    'boolean_operator',
    'binary_operator',
    'augmented_assignment',
  ],
  branches: ['if_statement', 'elif_clause', 'if_clause', 'conditional_expression'],
  negate: (condition) => `(not (${condition}))`,
  returns: ['return_statement'],
  wrongValues: [[/^/, 'None']],
  effects: [
    'call',
    'await',
    'assignment',
    'yield',
    'raise_statement',
    'delete_statement',
    'continue_statement',
  ],
  drop: () => 'pass',
  numbers: ['integer', 'float'],
  strings: ['string'],
};

const GO: Language = {
  grammar: 'go',
  functions: ['function_declaration', 'method_declaration', 'func_literal'],
  leftAlone: ['import_declaration', 'type_declaration', 'array_type'],
  noise: startsWith(
    LOGGER,
    String.raw`fmt\.Print\w*\(`,
    String.raw`make\(`,
    // This only does what an exception does by itself.
    String.raw`if err != nil \{\s*return .*\berr\s*\}$`,
  ),
  wording: /^(errors\.New|fmt\.Errorf|panic)\(/,
  operations: ['binary_expression', 'assignment_statement'],
  branches: ['if_statement'],
  negate: not,
  returns: ['return_statement'],
  returnType: 'result',
  wrongValues: [
    [/^bool$/, '!($)'],
    [/^string$/, '$ + "X"'],
    [/^(u?int\d*|float\d+|byte|rune|time\.Duration)$/, '$ + 1'],
    [/^(error$|any$|interface\b|\*|\[\]|map\[|func\b)/, 'nil'],
  ],
  effects: ['call_expression', 'assignment_statement', 'inc_statement', 'continue_statement'],
  drop: never,
  numbers: ['int_literal', 'float_literal'],
  strings: ['interpreted_string_literal', 'raw_string_literal'],
};

const RUST: Language = {
  grammar: 'rust',
  functions: ['function_item', 'closure_expression'],
  leftAlone: [
    'use_declaration',
    'attribute_item',
    'inner_attribute_item',
    'macro_definition',
    'type_arguments',
    'array_type',
    'extern_modifier',
  ],
  noise: startsWith(
    String.raw`(\w+::)*(e?print(ln)?|dbg|trace|debug|info|warn|error|debug_assert\w*)!`,
    String.raw`\w+::with_capacity\(`,
  ),
  test: /^#\[(cfg\((all\()?test\b|(\w+::)*(rs)?test\b)/m,
  wording: /^((panic|unreachable|bail|anyhow|assert\w*)!|Err\()|\.expect\("[^"]*"\)$/,
  operations: ['binary_expression', 'compound_assignment_expr'],
  branches: ['if_expression'],
  negate: not,
  returns: ['return_expression'],
  returnsLast: true,
  returnType: 'return_type',
  wrongValues: [
    [/^bool$/, '!($)'],
    [/^[iu](\d+|size)$/, '($) ^ 1'],
    [/^f\d+$/, '($) + 1.0'],
    [/^Option</, 'None'],
    [/^(String$|&('\w+ )?str$|Vec<)/, 'Default::default()'],
  ],
  effects: ['call_expression', 'try_expression', 'assignment_expression', 'macro_invocation'],
  drop: never,
  numbers: ['integer_literal', 'float_literal'],
  strings: ['string_literal'],
};

const JAVA: Language = {
  grammar: 'java',
  functions: ['method_declaration', 'constructor_declaration', 'lambda_expression'],
  leftAlone: ['import_declaration', 'annotation', 'assert_statement'],
  noise: startsWith(LOGGER, String.raw`System\.(out|err)\.`, 'serialVersionUID'),
  test: /^@(Parameterized)?Test\b/,
  wording: /^(throw\b|new \w*(Exception|Error)\()/,
  operations: ['binary_expression', 'assignment_expression'],
  branches: ['if_statement', 'ternary_expression'],
  negate: not,
  returns: ['return_statement'],
  returnType: 'type',
  wrongValues: [
    [/^boolean$/, '!($)'],
    [/^(int|long|float|double)$/, '($) + 1'],
    [/^[A-Z]|\]$/, 'null'],
  ],
  effects: ['method_invocation', 'assignment_expression', 'update_expression', 'throw_statement'],
  drop: (statement) => `{ if (false) ${statement} }`,
  numbers: ['decimal_integer_literal', 'decimal_floating_point_literal'],
  strings: ['string_literal'],
};

const BY_EXTENSION: Record<string, Language> = {
  '.js': JAVASCRIPT,
  '.jsx': JAVASCRIPT,
  '.mjs': JAVASCRIPT,
  '.cjs': JAVASCRIPT,
  '.ts': TYPESCRIPT,
  '.mts': TYPESCRIPT,
  '.cts': TYPESCRIPT,
  '.tsx': TSX,
  '.py': PYTHON,
  '.go': GO,
  '.rs': RUST,
  '.java': JAVA,
};

export const languageOf = (path: string): Language | undefined => BY_EXTENSION[posix.extname(path)];

const OTHER_SOURCE =
  /\.(c|cc|cpp|cxx|h|hpp|cs|fs|m|mm|swift|kt|scala|groovy|clj|rb|php|pl|pm|lua|r|jl|dart|exs?|erl|hs|ml|zig|nim|sh|bash|ps1|sql|vue|svelte|astro)$/i;

/** Whether a file holds a program in a language that gets no faults. */
export const isInOtherLanguage = (path: string): boolean => OTHER_SOURCE.test(path);
