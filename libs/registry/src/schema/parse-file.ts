import { parseJsonc } from '@citadel/jsonc';
import { Ajv, type DefinedError } from 'ajv';
import { rejectMisencoded } from '../files/read-text';
import { RegistryError, rejectProblems } from '../registry-error';
import { explain, type Schema } from './explain';

let ajv: Ajv | undefined;

/** Parses JSON that must fit `schema`. The caller may then treat it as the schema's type. */
export function parseFile(file: string, text: string, schema: Schema): unknown {
  rejectMisencoded('INVALID_JSON', file, text);
  const data = parseJson(file, text);
  // Each schema is compiled once, on first use. Tests check the schemas, so start-up need not.
  ajv ??= new Ajv({
    allErrors: true,
    verbose: true,
    meta: false,
    validateSchema: false,
    code: { optimize: false },
    keywords: ['errorMessage'],
  });
  const validate = ajv.compile(schema);
  validate(data);
  rejectProblems(file, explain((validate.errors ?? []) as DefinedError[], schema, data));
  return data;
}

function parseJson(file: string, text: string): unknown {
  if (text.trim() === '') {
    throw new RegistryError(
      'INVALID_JSON',
      file,
      'the file is empty. Write JSON in it, or delete it.',
    );
  }
  const parsed = parseJsonc(text);
  if ('fault' in parsed)
    throw new RegistryError('INVALID_JSON', file, `invalid JSON ${parsed.fault}`);
  return parsed.value;
}
