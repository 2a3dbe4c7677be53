import type { Evidence } from '../evidence/evidence';
import { readEvidence } from '../evidence/files';
import { lookupIn, waitsFor } from '../rules/after';
import type { Spec } from '../spec';
import { isUndoing, type JobRecord } from './jobs';
import type { SpecFacts } from './standing';

/**
 * The `others` of `SpecFacts`: the job and the evidence of each of the specs `ids`, and of all that
 * these build on. Evidence that is damaged counts as none.
 */
export async function readEvidenceBeneath(
  stateDir: string,
  ids: readonly string[],
  { specs, jobs }: { specs: readonly Spec[]; jobs: readonly JobRecord[] },
): Promise<NonNullable<SpecFacts['others']>> {
  const jobOf = new Map(jobs.map((job) => [job.specId, job]));
  const found = new Map<string, { job?: JobRecord; evidence?: Evidence }>();

  async function visit(id: string): Promise<void> {
    if (found.has(id)) return;
    const job = jobOf.get(id);
    found.set(id, { job });
    const evidence = await readEvidence(stateDir, id).catch(() => undefined);
    found.set(id, { job, evidence });
    const spec = lookupIn(specs)(id);
    if (!spec || spec.status === 'done') return;
    const stacked = evidence?.base?.stack?.results.map(({ specId }) => specId) ?? [];
    const after = spec.after?.flatMap((name) => lookupIn(specs)(name)?.id ?? []) ?? [];
    const undoing = after.filter((one) => isUndoing(jobOf.get(one)));
    const beneath = [...waitsFor(spec, specs), ...undoing, ...(job?.alsoAfter ?? []), ...stacked];
    await Promise.all(beneath.map(visit));
  }

  await Promise.all(ids.map(visit));
  return found;
}
