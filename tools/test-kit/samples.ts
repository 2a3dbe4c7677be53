import type { SpecContent } from '@citadel/spec-store';
import type { Files } from './scratch';
import { tool, type Step } from './scripted-model';

export const SAMPLE_SPEC: SpecContent = {
  title: 'Add a cache',
  problem: 'Every lookup is slow.',
  approach: 'Keep results in a Map.',
  acceptance: ['cache.js exists'],
  files: ['cache.js'],
  complexity: 'low',
  proof: 'review',
};

/** A spec as a worker proposes it. */
export const specBlock = (fields: object = {}): string =>
  `\`\`\`spec\n${JSON.stringify({ ...SAMPLE_SPEC, ...fields }, null, 2)}\n\`\`\``;

/** A spec queue that holds these specs, which are approved unless they say otherwise. */
export function specQueue(...specs: ({ id: string } & Record<string, unknown>)[]): Files {
  const stored = specs.map((spec, index) => {
    const at = new Date(Date.UTC(2026, 3, 5, 10, 0, index)).toISOString();
    return { ...SAMPLE_SPEC, status: 'approved', createdAt: at, updatedAt: at, ...spec };
  });
  return { 'state/spec_queue.json': stored };
}

export const registryFile = (...workers: object[]): Files => ({
  'config/workers_registry.json': { version: 1, workers },
});

export const rolesFile = (settings: object): Files => ({
  'config/project_roles.json': { version: 1, ...settings },
});

/** The model calls one of Citadel's own tools. */
export const citadelTool = (name: string, input: object): Step =>
  tool(`mcp__citadel__${name}`, input);

export const finishSpec = (summary = 'It is done.', outcome = 'done'): Step =>
  citadelTool('finish_spec', { outcome, summary });

/** A step that keeps the model's request open until the test lets it go on with `then`. */
export function heldStep(then: Step = 'Released.') {
  let reach!: () => void;
  let release!: () => void;
  const reached = new Promise<void>((resolve) => (reach = resolve));
  const released = new Promise<void>((resolve) => (release = resolve));
  const step: Step = async () => {
    reach();
    await released;
    return then;
  };
  return { step, reached, release };
}

/** Matches the owner's words to a job's developer, and not the review that quotes them later. */
export const toDeveloper =
  (words: string) =>
  ({ prompt }: { prompt: string }): boolean =>
    prompt.includes(words) && !prompt.startsWith('Review the result');
