import { basename } from 'node:path';
import { type Evidence, readEvidence } from '@citadel/spec-store';
import { jobBranch } from '../git/job-branch';
import { inTurn } from '../in-turn';
import type { JobOrder } from '../order/order';
import { EvidenceRecord } from './evidence-record';
import { newProgress, type Progress, progressFile, readProgress, writeProgress } from './progress';

/** Where a job stands at this moment. Steps read it, and return an `Update`. */
export interface JobSoFar {
  readonly order: JobOrder;
  readonly progress: Readonly<Progress>;
  readonly evidence: Readonly<Evidence>;
}

/** What a step has found out. A field that is `undefined` is removed. */
export interface Update {
  progress?: Partial<Progress>;
  evidence?: Partial<Evidence>;
  /** The result's diff, redacted. */
  diff?: string;
}

/** A job's state, and its two files: the evidence for everyone, and the progress for the job. */
export class StoredJob implements JobSoFar {
  private readonly evidenceRecord: EvidenceRecord;

  /** A job that has not begun, unless more is given. */
  constructor(
    readonly order: JobOrder,
    redact: (text: string) => string,
    private storedProgress = newProgress(order),
    evidence = newEvidence(order),
  ) {
    this.evidenceRecord = new EvidenceRecord(order.stateDir, evidence, redact);
  }

  /** The job in the order's folder, or a new one if it holds none. */
  static async open(order: JobOrder, redact: (text: string) => string): Promise<StoredJob> {
    const progress = await readProgress(order);
    const evidence = progress && (await readEvidence(order.stateDir, order.spec.id));
    // With its evidence lost, nothing shows any longer that the work was accepted.
    const isUnproven = progress?.phase === 'accepted' && !evidence;
    return new StoredJob(
      order,
      redact,
      isUnproven ? { ...progress, phase: 'prepared' } : progress,
      evidence,
    );
  }

  get progress(): Readonly<Progress> {
    return this.storedProgress;
  }

  get evidence(): Readonly<Evidence> {
    return this.evidenceRecord.current;
  }

  get redactedEvidence(): Evidence {
    return this.evidenceRecord.redacted;
  }

  /** Applies an update in memory. The next `save` stores it. */
  note({ progress, evidence }: Omit<Update, 'diff'>): void {
    this.storedProgress = { ...this.storedProgress, ...progress };
    this.evidenceRecord.note(evidence);
  }

  /** Stores the evidence, then the progress, which thus never runs ahead of it. */
  save(update: Update): Promise<void> {
    this.note(update);
    return inTurn(progressFile(this.order), async () => {
      const { progress } = this;
      await this.evidenceRecord.save({}, update.diff);
      await writeProgress(this.order, progress);
    });
  }
}

function newEvidence({ base, spec, dir }: JobOrder): Evidence {
  const now = new Date().toISOString();
  return {
    specId: spec.id,
    revision: spec.revision,
    outcome: 'running',
    base,
    branch: base && jobBranch(basename(dir)),
    checks: [],
    startedAt: now,
    updatedAt: now,
    durationMs: 0,
    costUsd: 0,
  };
}
