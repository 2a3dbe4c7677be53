import { createHash } from 'node:crypto';
import { contentOf, type SpecContent } from '../spec';

/**
 * A SHA-256 hash that stands for a spec's revision and content, whatever its status. Keep it
 * with what you show, and pass it to `transition`, so that nobody approves a text they did not see.
 */
export function specDigest(spec: SpecContent & { readonly revision?: number }): string {
  const { revision = 1, after = [], checks = [] } = spec;
  // The default is left out, so that digests stored before the field existed still match.
  const proof = spec.proof === 'new-tests' ? undefined : spec.proof;
  const json = JSON.stringify([revision, { ...contentOf(spec), after, checks, proof }]);
  return createHash('sha256').update(json).digest('hex');
}
