import { byApproval, specDigest, waitsFor, type Spec } from '@citadel/spec-store';
import { isClaimedByBot } from './states';
import type { QueuedJob } from './store';

/** Which queued jobs start now, in order of approval, and which have lost their approval. */
export function schedule(
  queued: readonly QueuedJob[],
  specs: readonly Spec[],
  free: number,
): { start: QueuedJob[]; drop: QueuedJob[] } {
  const byId = new Map(specs.map((spec) => [spec.id, spec]));
  const valid = queued.flatMap((job) => {
    const spec = byId.get(job.specId);
    const stands = spec && (spec.status === 'approved' || isClaimedByBot(spec));
    return stands && specDigest(spec) === job.digest ? { job, spec } : [];
  });
  return {
    start: valid
      .filter(({ spec }) => waitsFor(spec, specs).length === 0)
      .sort((a, b) => byApproval(a.spec, b.spec))
      .slice(0, Math.max(free, 0))
      .map(({ job }) => job),
    drop: queued.filter((job) => !valid.some((one) => one.job === job)),
  };
}
