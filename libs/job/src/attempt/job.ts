import { randomUUID } from 'node:crypto';
import { mkdir, readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { type CheckPlan, type Evidence, readEvidence, writeEvidence } from '@citadel/spec-store';
import writeFile from 'write-file-atomic';
import type { Commands } from '../checks/infer';
import type { Ran } from '../checks/run-check';
import { type Litter, NO_LITTER } from '../git/capture';
import { jobBranch } from '../git/job-branch';
import type { CheckHost, JobOrder } from './order';

/** How far a job has come: what only it needs, to go on from any step. */
export interface Progress {
  /** The order's, until the job catches up with its branch. */
  base?: Evidence['base'];
  /** The commit that the work copy starts from. */
  start?: string;
  inferred?: Commands;
  /** The work copy is whole, and set up. */
  prepared: boolean;
  litter: Litter;
  /** The checks' runs on the base. */
  before: Ran[];
  /** Files in which catching up left conflict markers. */
  conflicts: string[];
  /** The developer's thread holds the spec. */
  briefed: boolean;
  /** `finish_spec` was accepted, so the result no longer follows the work copy. */
  accepted: boolean;
}

/** A job's order, with what is known of it so far. */
export interface Job<Host extends Pick<CheckHost, 'redact'> = CheckHost> {
  order: JobOrder;
  host: Host;
  progress: Progress;
  evidence: Evidence;
  /** What the owner has allowed setup and the checks "for this run". */
  allowed: Set<string>;
  /** The name of the next clean copy. */
  cleanCopy: string;
}

export const newName = () => randomUUID().slice(0, 8);

export const progressFile = (order: JobOrder) => join(order.dir, 'job.json');

export function newJob<Host extends Pick<CheckHost, 'redact'>>(
  order: JobOrder,
  host: Host,
): Job<Host> {
  const { base, spec } = order;
  const now = new Date().toISOString();
  return {
    order,
    host,
    allowed: new Set(),
    cleanCopy: newName(),
    progress: {
      base,
      start: base?.commit,
      prepared: false,
      litter: NO_LITTER,
      before: [],
      conflicts: [],
      briefed: false,
      accepted: false,
    },
    evidence: {
      specId: spec.id,
      revision: spec.revision,
      outcome: 'running',
      base,
      branch: base && jobBranch(basename(order.dir)),
      checks: [],
      startedAt: now,
      updatedAt: now,
      durationMs: 0,
      costUsd: 0,
    },
  };
}

/** The job in the order's folder, or a new one if it holds none. */
export async function openJob<Host extends Pick<CheckHost, 'redact'>>(
  order: JobOrder,
  host: Host,
): Promise<Job<Host>> {
  const job = newJob(order, host);
  try {
    job.progress = JSON.parse(await readFile(progressFile(order), 'utf8')) as Progress;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return job;
    throw error;
  }
  const stored = await readEvidence(order.stateDir, order.spec.id);
  if (!stored) job.progress.accepted = false;
  return { ...job, evidence: stored ?? job.evidence };
}

/** Stores the evidence, then the progress, which thus never runs ahead of it. */
export async function save(job: Job<Pick<CheckHost, 'redact'>>, diff?: string): Promise<void> {
  const { order, evidence, host } = job;
  evidence.updatedAt = new Date().toISOString();
  await writeEvidence(order.stateDir, redacted(evidence, host.redact), diff && host.redact(diff));
  await mkdir(order.dir, { recursive: true, mode: 0o700 });
  await writeFile(progressFile(order), JSON.stringify(job.progress), { mode: 0o600 });
}

/** These name things for Citadel itself, and must come back as they were. */
const VERBATIM = new Set(['specId', 'commit', 'branch', 'onto']);

export function redacted(evidence: Evidence, redact: (text: string) => string): Evidence {
  const clean = (key: string, value: unknown) =>
    typeof value === 'string' && !VERBATIM.has(key) ? redact(value) : value;
  return JSON.parse(JSON.stringify(evidence, clean)) as Evidence;
}

export function planOf({ order, progress }: Job<Pick<CheckHost, 'redact'>>): CheckPlan {
  return {
    checks: order.checks ?? progress.inferred?.checks ?? [],
    // Outside git there is no work copy to prepare, and the owner's folder is ready as it is.
    setup: order.base ? (order.setup ?? progress.inferred?.setup ?? []).filter(Boolean) : [],
    inferred: { checks: order.checks === undefined, setup: order.setup === undefined },
  };
}
