import { join } from 'node:path';
import { sections } from '@citadel/plain-text';
import type { Library } from './library';
import { readPage } from './markdown';

/** A helper that a worker can start. It has no field that could widen what the worker may do. */
export interface Subagent {
  name: string;
  description: string;
  prompt: string;
  model?: string;
  /** It keeps only these of the worker's tools. */
  tools?: string[];
  disallowedTools?: string[];
}

/** The subagents in a folder such as `.claude`. `skillText` gives a skill that one starts with. */
export function subagentsIn(
  library: Library,
  dir: string,
  skillText: (name: string) => string | undefined,
): Subagent[] {
  return library.markdownIn(join(dir, 'agents')).flatMap((file) => {
    const page = readPage(library.read(file)?.text ?? '');
    const [name, description] = [page.text('name'), page.text('description')];
    if (!name || !description) return [];
    return {
      name,
      description,
      prompt: sections(page.body || description, ...(page.list('skills') ?? []).map(skillText)),
      model: page.text('model'),
      tools: page.list('tools'),
      disallowedTools: page.list('disallowedTools'),
    };
  });
}
