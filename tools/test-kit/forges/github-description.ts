import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type { Ajv } from 'ajv';
import { GITHUB_DESCRIPTION } from '../../setup/github-description.js';

interface Schema {
  $ref?: string;
  type?: string;
  nullable?: boolean;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}
interface Body {
  content?: Record<string, { schema: Schema }>;
}
interface Operation {
  parameters?: { name: string; in: string; schema: Schema }[];
  requestBody?: Body;
  responses: Record<string, Body>;
}
type Fields = Record<string, unknown>;

const require = createRequire(import.meta.url);
const BLANKS: Fields = { string: '', integer: 0, number: 0, boolean: false, array: [] };
let description: { paths: Record<string, Record<string, Operation>> } | undefined;
let ajv: Ajv | undefined;
const operations = new Map<string, Operation>();

/** With references filled in, and OpenAPI's `nullable` in a form that Ajv takes. */
function resolved(node: unknown): unknown {
  if (Array.isArray(node)) return node.map(resolved);
  if (typeof node !== 'object' || !node) return node;
  const { $ref, nullable, type } = node as Schema;
  if ($ref)
    return resolved(
      $ref
        .split('/')
        .slice(1)
        .reduce<unknown>((at, key) => (at as Fields)[key], description),
    );
  const kept = Object.entries(node).filter(
    ([key]) => !/^(examples?|nullable|discriminator)$/.test(key),
  );
  const schema = Object.fromEntries(kept.map(([key, value]) => [key, resolved(value)])) as Schema;
  if (!nullable) return schema;
  return type && !schema.enum && !schema.allOf
    ? { ...schema, nullable }
    : { anyOf: [schema, { type: 'null' }] };
}

function operationOf(route: string): Operation {
  if (!existsSync(GITHUB_DESCRIPTION)) throw new Error(`"npm test" fetches ${GITHUB_DESCRIPTION}.`);
  description ??= JSON.parse(readFileSync(GITHUB_DESCRIPTION, 'utf8')) as NonNullable<
    typeof description
  >;
  const [method = '', path = ''] = route.split(' ');
  const operation =
    operations.get(route) ??
    (resolved(description.paths[path]?.[method.toLowerCase()]) as Operation | undefined);
  if (!operation) throw new Error(`GitHub has no ${route}`);
  operations.set(route, operation);
  return operation;
}

function validate(schema: Schema, value: unknown, what: string): void {
  const { Ajv } = require('ajv') as typeof import('ajv');
  ajv ??= new Ajv({
    strict: false,
    validateFormats: false,
    validateSchema: false,
    code: { optimize: false },
  });
  if (!ajv.validate(schema, value))
    throw new Error(`${what} is not as GitHub describes it: ${ajv.errorsText()}`);
}

/** Adds blanks for the required fields that `value` leaves out, and refuses a field that GitHub lacks. */
function completed(schema: Schema, value: unknown): unknown {
  const choices = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  const mayBeNull = schema.nullable ?? choices?.some(({ type }) => type === 'null');
  if (value === null || (value === undefined && mayBeNull)) return null;
  if (choices?.[0]) return completed(choices[0], value);
  const { items, properties, required = [] } = schema;
  if (items && Array.isArray(value)) return value.map((item) => completed(items, item));
  if (!properties) return value ?? schema.enum?.[0] ?? BLANKS[schema.type ?? ''] ?? {};
  const given = (value ?? {}) as Fields;
  const names = new Set([
    ...required,
    ...Object.keys(given).filter((name) => given[name] !== undefined),
  ]);
  return Object.fromEntries(
    [...names].map((name) => {
      if (!properties[name] && !required.includes(name))
        throw new Error(`GitHub describes no field ${name}`);
      return [name, completed(properties[name] ?? {}, given[name])];
    }),
  );
}

/** Throws unless GitHub's published description allows this request. */
export function checkRequest(route: string, query: URLSearchParams, body: unknown): void {
  const { parameters = [], requestBody } = operationOf(route);
  for (const [name, text] of query) {
    const schema = parameters.find((one) => one.in === 'query' && one.name === name)?.schema;
    if (!schema) throw new Error(`${route} has no parameter ${name}`);
    validate(schema, schema.type === 'integer' ? Number(text) : text, `${name} of ${route}`);
  }
  const schema = requestBody?.content?.['application/json']?.schema;
  if (!schema) return;
  validate(schema, body, `The body of ${route}`);
  completed(schema, body);
}

/** A whole answer with these fields. Throws unless the description allows it. */
export function describedAnswer(route: string, status: number, fields: unknown): unknown {
  const response = operationOf(route).responses[status];
  if (!response) throw new Error(`${route} never answers ${status}`);
  const schema = response.content?.['application/json']?.schema;
  if (!schema) return fields;
  const answer = completed(schema, fields);
  validate(schema, answer, `The answer to ${route}`);
  return answer;
}

/** Throws unless GitHub's published GraphQL schema allows this query. */
export function checkGraphql(query: string): void {
  const graphql = require('graphql') as typeof import('graphql');
  const file = new URL(
    '../../../node_modules/@octokit/graphql-schema/schema.json',
    import.meta.url,
  );
  const schema = graphql.buildClientSchema(JSON.parse(readFileSync(file, 'utf8')) as never, {
    assumeValid: true,
  });
  const [problem] = graphql.validate(schema, graphql.parse(query));
  if (problem) throw problem;
}
