import { createRequire } from 'node:module';
import type { Ajv, DefinedError } from 'ajv';

/** One way in which a value departs from its schema. */
export interface Fault {
  /** The keys that lead to the place. */
  path: string[];
  /** Completes a sentence about that place. */
  complaint: string;
}

const TYPE_NAMES: Record<string, string> = {
  array: 'a list of strings',
  integer: 'a whole number',
  object: 'a JSON object',
  string: 'a string',
};

let ajv: Ajv | undefined;

/** Ajv is loaded at first use, which keeps its cost off the import of this library. */
const loadAjv = () => createRequire(import.meta.url)('ajv') as typeof import('ajv');

/** The first few faults of `value`; none if it is valid. */
export function findFaults(schema: object, value: unknown): Fault[] {
  // Checking our own schemas against the meta-schema would triple the cost of the first call.
  ajv ??= new (loadAjv().Ajv)({
    allErrors: true,
    verbose: true,
    meta: false,
    validateSchema: false,
  });
  const validate = ajv.compile(schema);
  return validate(value) ? [] : (validate.errors as DefinedError[]).slice(0, 8).map(toFault);
}

/** Puts faults into words. `whole` names the value itself. */
export function describeFaults(faults: Fault[], whole: string): string {
  return faults.map(({ path, complaint }) => `${placeOf(path) ?? whole} ${complaint}`).join('; ');
}

function placeOf([field, index]: string[]): string | undefined {
  if (field === undefined) return undefined;
  return index === undefined ? `"${field}"` : `item ${Number(index) + 1} of "${field}"`;
}

function toFault(error: DefinedError): Fault {
  const path = error.instancePath.split('/').slice(1);
  if (error.keyword !== 'required') return { path, complaint: complaintOf(error) };
  const field = error.params.missingProperty;
  const { properties } = error.parentSchema as { properties: Record<string, object> };
  return { path: [...path, field], complaint: `is missing: add ${expected(properties[field])}` };
}

function complaintOf(error: DefinedError): string {
  switch (error.keyword) {
    case 'pattern':
      return 'is blank: fill it in';
    case 'minItems':
      return 'is empty: add at least one item';
    case 'minimum':
      return `must be at least ${error.params.limit}`;
    default:
      return `must be ${expected(error.parentSchema)}, not ${shown(error.data)}`;
  }
}

function expected(of: object = {}): string {
  const schema: { type?: string; enum?: string[] } = of;
  if (schema.enum) return `one of ${schema.enum.map((choice) => `"${choice}"`).join(', ')}`;
  return TYPE_NAMES[schema.type ?? ''] ?? 'a value';
}

function shown(value: unknown): string {
  if (typeof value === 'string') return value.length > 40 ? 'a string' : JSON.stringify(value);
  if (Array.isArray(value)) return 'a list';
  return typeof value === 'object' && value !== null ? 'an object' : String(value);
}
