import type { FromSchema } from 'json-schema-to-ts';
import { PROOF_KINDS } from '../evidence/proof';
import { SPEC_STATUSES, type SpecContent, type StoredSpec } from '../spec';

const $schema = 'http://json-schema.org/draft-07/schema#';
const string = { type: 'string' } as const;
const strings = { type: 'array', items: string } as const;
const words = { type: 'string', pattern: '\\S' } as const;
const wordLists = { type: 'array', items: words } as const;
const complexity = { enum: ['low', 'medium', 'high'] } as const;
const proof = { enum: PROOF_KINDS } as const;
const required = ['title', 'problem', 'approach', 'acceptance', 'files', 'complexity'] as const;

/** The JSON Schema of new content: what `create`, `revise` and a spec block accept. */
export const SPEC_CONTENT_SCHEMA = {
  $schema,
  title: 'Spec content',
  type: 'object',
  required,
  properties: {
    title: words,
    problem: words,
    approach: words,
    acceptance: { ...wordLists, minItems: 1 },
    files: wordLists,
    complexity,
    after: wordLists,
    checks: wordLists,
    proof,
  },
} as const;

/** The JSON Schema of the file. It is more lenient than new content, as others write it too. */
export const SPEC_QUEUE_SCHEMA = {
  $schema,
  title: 'Spec queue',
  type: 'array',
  items: {
    type: 'object',
    required: ['id', ...required, 'status', 'createdAt', 'updatedAt'],
    properties: {
      id: words,
      title: string,
      problem: string,
      approach: string,
      acceptance: strings,
      files: strings,
      complexity,
      after: strings,
      checks: strings,
      proof,
      status: { enum: SPEC_STATUSES },
      revision: { type: 'integer', minimum: 1 },
      createdAt: string,
      updatedAt: string,
      approvedAt: string,
      consultantThread: string,
      issue: string,
      author: string,
      changedBy: string,
      reason: string,
      keys: strings,
    },
  },
} as const;

type Described<Schema extends object> = FromSchema<Schema & { additionalProperties: false }>;
type Plain<T> = { -readonly [K in keyof T]: Mutable<T[K]> };
type Mutable<T> = T extends readonly (infer Item)[] ? Item[] : T;
type Same<A, B> = [A, B, keyof A, keyof B] extends [B, A, keyof B, keyof A] ? true : false;
type AllTrue<Claims extends true[]> = Claims;

/** Stops compiling when a schema and its interface differ in a field, a type or what is required. */
export type SchemasMatchTypes = AllTrue<
  [
    Same<Described<typeof SPEC_CONTENT_SCHEMA>, Plain<SpecContent>>,
    Same<Described<typeof SPEC_QUEUE_SCHEMA.items>, Plain<StoredSpec>>,
  ]
>;
