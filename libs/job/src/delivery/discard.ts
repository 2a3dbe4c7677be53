import { basename } from 'node:path';
import { readEvidence } from '@citadel/spec-store';
import { dropSpares } from '../git/clean-copy';
import { jobBranch } from '../git/job-branch';
import { openRepository } from '../git/repository';
import { inTurn } from '../in-turn';
import type { JobOrder } from '../order/order';
import { EvidenceRecord } from '../record/evidence-record';
import { isMerged } from './merge';
import { removeJob } from './remove';

/**
 * Removes a job's work copy, and its branch unless the owner has committed to it. Its evidence and
 * diff stay, marked as discarded. It is safe to repeat.
 */
export function discardJob(order: JobOrder): Promise<void> {
  return inTurn(order.dir, async () => {
    const evidence = await readEvidence(order.stateDir, order.spec.id);
    if (evidence && (!order.base || evidence.branch === jobBranch(basename(order.dir)))) {
      // Stored evidence is redacted already.
      const record = new EvidenceRecord(order.stateDir, evidence, (text) => text);
      if (evidence.landing) await isMerged(order, await openRepository(order.projectDir), record);
      // Outside git, work that passed is already in place, and there is nothing to take back.
      const isInPlace = !order.base && evidence.outcome === 'passed';
      if (!record.current.ending && !isInPlace) {
        await record.end({ how: 'discarded', at: new Date().toISOString() });
      }
    }
    if (evidence?.changes?.secrets?.length) await dropSpares(order.cacheDir);
    await removeJob(order);
  });
}
