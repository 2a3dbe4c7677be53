import { parseJsonc } from '@citadel/jsonc';
import { SpecStoreError } from '../error';
import type { Proposal } from '../rules/plan';
import { checkContent } from '../validation/content';
import { lowerCaseKeywords } from '../validation/keywords';
import { scanBlocks } from './scan';

/** A part of an answer. `source` is the block as it was written, fences included. */
export type Segment =
  | { kind: 'text'; text: string }
  | ({ kind: 'spec'; source: string } & Proposal)
  | { kind: 'invalid'; problem: string; source: string };

/**
 * Splits a model's answer into text and spec blocks, in order. Only blank text is dropped. It never
 * throws: a bad block becomes an `invalid` segment, whose `problem` can go back to the model.
 */
export function parseSpecBlocks(answer: string): Segment[] {
  const segments: Segment[] = [];
  let position = 0;
  const addText = (end: number) => {
    const text = answer.slice(position, end);
    if (text.trim() !== '') segments.push({ kind: 'text', text });
  };
  for (const { start, end, json } of scanBlocks(answer)) {
    addText(start);
    segments.push(readBlock(json.trim(), answer.slice(start, end)));
    position = end;
  }
  addText(answer.length);
  return segments;
}

function readBlock(json: string, source: string): Segment {
  const invalid = (problem: string): Segment => ({ kind: 'invalid', problem, source });
  const parsed = parseJsonc(json);
  if ('fault' in parsed) {
    return invalid(
      `The spec is not valid JSON ${parsed.fault} Write one complete object, with double quotes, and \\n for a line break in a string.`,
    );
  }
  if (typeof parsed.value !== 'object' || parsed.value === null || Array.isArray(parsed.value)) {
    return invalid('A spec block must hold one JSON object. Give each spec a block of its own.');
  }

  lowerCaseKeywords(parsed.value);
  // Models write null for an optional field that they do not need.
  const fields = Object.entries(parsed.value).filter(([, value]) => value !== null);
  const { revises = '', key = '', ...proposal } = Object.fromEntries<unknown>(fields);
  if (typeof revises !== 'string') {
    return invalid('"revises" must be the id of one spec, as a string. For a new spec, omit it.');
  }
  if (typeof key !== 'string') return invalid('"key" must be a short name, as a string.');
  try {
    const [id, name] = [revises.trim(), key.trim()];
    const names = { ...(id && { revises: id }), ...(name && { key: name }) };
    return { kind: 'spec', content: checkContent(proposal), ...names, source };
  } catch (error) {
    if (error instanceof SpecStoreError) return invalid(error.message);
    throw error;
  }
}
