import type { CheckEvidence } from '@citadel/spec-store';
import { failedSetup } from '../checks/compare';
import { plansFor } from '../checks/infer/plans';
import { JobChecks } from '../checks/job-checks';
import { despiteExitCode } from '../checks/worsening';
import type { Repository } from '../git/repository';
import type { CheckHost, WithDefaults } from '../order/host';
import type { JobOrder } from '../order/order';
import type { EvidenceRecord } from '../record/evidence-record';
import type { Progress } from '../record/progress';

/** A job whose result is part of a combination. */
export interface Combined {
  order: JobOrder;
  record: EvidenceRecord;
  progress: Pick<Progress, 'before'>;
}

export const blocksAny = (checks: CheckEvidence[]) => checks.some(({ blocks }) => blocks);

/** Runs the project's checks, and those of each spec, on `commit`: the jobs' results on `onto`. */
export async function checkCombination(
  repository: Repository,
  [first, ...others]: [Combined, ...Combined[]],
  { commit, onto }: { commit: string; onto: string },
  host: WithDefaults<CheckHost>,
): Promise<CheckEvidence[]> {
  const specs = [first, ...others].map(({ order }) => order.spec);
  const ofAll = (field: 'files' | 'checks') => [
    ...new Set(specs.flatMap((spec) => spec[field] ?? [])),
  ];
  const spec = { ...first.order.spec, files: ofAll('files'), checks: ofAll('checks') };
  const order = { ...(others.at(-1) ?? first).order, spec };
  const checks = new JobChecks(order, host, repository);
  const plans = await plansFor(order, repository, { base: onto, result: commit });
  // An earlier failure shows a flaky check only if it was of these very files.
  const { combination } = first.record.current;
  const earlier = others.length === 0 && combination?.onto === onto ? combination.checks : [];
  const report = await checks.onResult(commit, plans.onResult, { hasBlocked: blocksAny(earlier) });
  if (report.outcome === 'setup-failed') return [failedSetup(report.failed)];

  // Whether a failure is an old one is for the branch to say as it is now.
  const after = report.runs;
  const known = plans.asOnResult(first.progress.before);
  const allPass = after.every((ran) => {
    const before = known.find(({ command }) => command === ran.command);
    return despiteExitCode(before, ran).run.result === 'passed';
  });
  // What is known of the job's own base cannot be confirmed on this one.
  const before = allPass
    ? first.progress.before.map((ran) => ({ ...ran, trust: undefined }))
    : (await checks.onBase(onto, plans.onBase)).runs;
  return (await checks.compare(onto, plans, { before, after, earlier })).checks;
}

/**
 * Of `count` results that fail together with `failed`, finds one that passes without it and fails
 * with it, by halving. `checkFirst` checks the combination of the first so many.
 */
export async function findFault(
  count: number,
  failed: CheckEvidence[],
  checkFirst: (count: number) => Promise<CheckEvidence[]>,
): Promise<{ at: number; checks: CheckEvidence[] }> {
  let [passing, failing, checks] = [0, count, failed];
  while (failing - passing > 1) {
    const middle = Math.floor((passing + failing) / 2);
    const found = await checkFirst(middle);
    if (blocksAny(found)) [failing, checks] = [middle, found];
    else passing = middle;
  }
  return { at: failing - 1, checks };
}
