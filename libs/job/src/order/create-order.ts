import { randomBytes } from 'node:crypto';
import { mkdir, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { fingerprint } from '@citadel/paths';
import {
  type Base,
  canBeBuiltOn,
  readEvidence,
  type Spec,
  type SpecContent,
} from '@citadel/spec-store';
import type { WorkerSettings } from '@citadel/worker-runner';
import { JobError } from '../error';
import { inspectRepository } from '../git/inspect';
import type { JobOrder, JobWorker } from './order';
import { isSameBase, specsIn, stackOrThrow } from './stack';

/** What `createOrder` would otherwise choose. */
export interface OrderOptions extends Partial<
  Pick<JobOrder, 'checks' | 'setup' | 'preview' | 'checkTimeoutMs' | 'note'>
> {
  /** The branch to start from and merge into. Default: the one that is checked out. */
  branch?: string;
  /** Makes that this remote's branch, as `fetchBranches` last found it. */
  remote?: string;
  /** For work copies and caches, outside the project. Default: `~/.citadel-job`. */
  homeDir?: string;
  /** For the evidence. No worker can write there. Default: a folder in `homeDir`. */
  stateDir?: string;
  /** Laid over the defaults: write access with all tools. */
  developer?: Partial<Omit<JobWorker['settings'], 'cwd'>>;
  /** Laid over the defaults. A reviewer can only ever read. */
  reviewer?: Partial<Omit<JobWorker['settings'], 'cwd' | 'access'>>;
}

export const CHECK_TIMEOUT_MS = 15 * 60_000;

/** A name for the folder of a new job, which also names its branch. */
export const newJobName = (specId: string): string =>
  `${specId.replace(/\W/g, '_').slice(0, 40)}-${randomBytes(3).toString('hex')}`;

/** Without an id, the same text is the same spec. */
function asSpec(content: SpecContent & Partial<Spec>): Spec {
  const now = new Date().toISOString();
  return {
    id: fingerprint(content, 8),
    status: 'approved',
    revision: 1,
    createdAt: now,
    updatedAt: now,
    ...content,
  };
}

/** The specs in `after` with a result that waits to be merged, behind those that these stand on. */
async function resultsBeneath(stateDir: string, branch: string, after: readonly string[] = []) {
  const all = await Promise.all(after.map((id) => readEvidence(stateDir, id)));
  const ids = all.flatMap((evidence) => {
    if (!evidence?.base || evidence.ending) return [];
    const { specId, base } = evidence;
    if (base.branch === branch && canBeBuiltOn(evidence)) return [...specsIn(base), specId];
    const message = `The job of ${specId} has no result for ${branch} that passed with no objection. Finish, merge or discard it first.`;
    throw new JobError('cannot-stack', message);
  });
  return [...new Set(ids)];
}

/**
 * A whole order for a stored spec, or for just its content. If the spec has a job in git that was
 * neither merged nor discarded, the order continues it. Where no job can start, it throws a
 * `JobError` with the mend. The job builds on the unmerged results of the specs in `after`, and
 * one that continues is moved over if those have changed.
 */
export async function createOrder(
  folder: string,
  content: SpecContent & Partial<Spec>,
  options: OrderOptions = {},
): Promise<JobOrder> {
  const spec = asSpec(content);
  const projectDir = await realpath(folder).catch((cause: unknown) => {
    throw new JobError('no-project', `There is no folder ${resolve(folder)}.`, { cause });
  });
  const homeDir = resolve(options.homeDir ?? join(homedir(), '.citadel-job'));
  const ownDir = join(homeDir, `${basename(projectDir)}-${fingerprint(projectDir, 8)}`);
  const stateDir = resolve(options.stateDir ?? join(ownDir, 'state'));

  const earlier = await readEvidence(stateDir, spec.id);
  const kept = earlier?.ending ? undefined : earlier;
  const { branch, remote } = kept?.base ?? options;
  const inspection = await inspectRepository(projectDir, branch, { remote });
  if (inspection.kind === 'refused') throw new JobError(inspection.code, inspection.reason);
  await mkdir(dirname(stateDir), { recursive: true, mode: 0o700 });

  let base: Base | undefined = inspection.kind === 'ready' ? inspection.base : undefined;
  const beneath = base ? await resultsBeneath(stateDir, base.branch, spec.after) : [];
  if (base && beneath.length > 0) {
    base = await stackOrThrow({ projectDir, stateDir, remote }, base.branch, beneath);
  }
  const hasStack = base?.stack ?? kept?.base?.stack;
  const mustMove = hasStack && base && kept?.base && !isSameBase(base, kept.base);

  const worker = (id: string, settings: Omit<WorkerSettings, 'cwd'>): JobWorker => {
    const denyWrite = [...(settings.confinement?.denyWrite ?? []), homeDir, stateDir];
    return {
      id,
      settings: {
        ...settings,
        cwd: projectDir,
        confinement: { ...settings.confinement, denyWrite },
      },
    };
  };
  return {
    projectDir,
    dir: join(ownDir, 'work', kept?.branch ? basename(kept.branch) : newJobName(spec.id)),
    cacheDir: join(ownDir, 'cache'),
    stateDir,
    spec,
    note: options.note,
    base,
    moveTo: mustMove ? base : undefined,
    developer: worker('developer', { access: 'write', tools: 'all', ...options.developer }),
    reviewer: worker('reviewer', { ...options.reviewer, access: 'read-only' }),
    checks: options.checks,
    setup: options.setup,
    preview: options.preview,
    checkTimeoutMs: options.checkTimeoutMs ?? CHECK_TIMEOUT_MS,
  };
}
