import { existsSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { PassThrough, type Readable } from 'node:stream';
import { fingerprint, isInside } from '@citadel/paths';
import type { Confinement } from '@citadel/worker-runner';
import type { CallOptions, Git } from '../git/git';
import { openRepository, type Repository } from '../git/repository';
import { type Submodule, submodulesOf, withObjectsOf } from '../git/submodules';
import type { CheckRequest, ProofRequest } from '../order/check-request';
import type { CheckCall } from '../order/host';
import { whyItStays } from './stays';

/** A request with all that another machine needs for it, but for git's objects. Plain JSON. */
export interface Parcel {
  request: CheckRequest | ProofRequest;
  /** The same for all parcels from one repository, and safe as a folder's name. */
  repository: string;
  objectFormat: string;
  /** The project's folder in the repository. */
  prefix: string;
  /** Their paths lead from the top of the repository. */
  submodules: Omit<Submodule, 'store'>[];
  /** The commits that come without their parents. */
  shallow: string[];
  /** Its paths lead from the project's folder. */
  confinement: Required<Pick<Confinement, 'denyRead' | 'denyWrite' | 'allowedHosts'>>;
}

/** What a copy of a repository has: these commits, with their history as far as `shallow`. */
export interface Holdings {
  commits: string[];
  shallow: string[];
}

export type Packed =
  | { outcome: 'stays'; reason: string }
  | {
      outcome: 'packed';
      parcel: Parcel;
      /** A git pack of what the parcel needs beyond `held`. It is made as fast as it is read. */
      objects: (held: Holdings, signal: AbortSignal) => Readable;
    };

export interface PackOptions {
  /** Tells this program from the others that send parcels to the same machine. */
  sender: string;
  /** Nothing travels that it would change. */
  redact: (text: string) => string;
}

export const commitsIn = ({ request, submodules }: Parcel): string[] => [
  ...new Set([
    request.commit,
    ...('base' in request ? [request.base] : []),
    ...submodules.map(({ pinned }) => pinned),
  ]),
];

/** Readies a check for a `Depot` on another machine, or says why it needs this one. */
export async function packCheck(
  call: Pick<CheckCall, 'request' | 'projectDir' | 'confinement'>,
  { sender, redact }: PackOptions,
): Promise<Packed> {
  const { request, projectDir, confinement = {} } = call;
  const repository = await openRepository(projectDir);
  const reason = await whyItStays(call, repository, redact);
  if (reason) return { outcome: 'stays', reason };

  const submodules = await nestedSubmodules(repository.git, request.commit, repository.root);
  const inProject = (paths: string[] = []) =>
    paths.filter((path) => isInside(projectDir, path)).map((path) => relative(projectDir, path));
  const parcel: Parcel = {
    request,
    repository: fingerprint([sender, repository.root, repository.objectFormat]),
    objectFormat: repository.objectFormat,
    prefix: repository.prefix,
    submodules: submodules.map(({ path, pinned }) => ({ path, pinned })),
    // A checkout has no git folder for a submodule, so nothing there could read its history.
    shallow: [...shallowCommits(repository), ...submodules.map(({ pinned }) => pinned)],
    confinement: {
      denyRead: inProject(confinement.denyRead),
      denyWrite: inProject(confinement.denyWrite),
      allowedHosts: confinement.allowedHosts ?? [],
    },
  };
  const objects = (held: Holdings, signal: AbortSignal) => {
    const output = new PassThrough();
    writePack(withObjectsOf(repository.git, submodules), parcel, held, { output, signal }).then(
      () => output.end(),
      (error: unknown) => output.destroy(error as Error),
    );
    return output;
  };
  return { outcome: 'packed', parcel, objects };
}

/** The commits of a shallow repository whose parents it lacks. */
export function shallowCommits({ commonDir }: Pick<Repository, 'commonDir'>): string[] {
  const file = join(commonDir, 'shallow');
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
}

async function nestedSubmodules(git: Git, commit: string, source: string): Promise<Submodule[]> {
  if (!(await git.succeeds(['cat-file', '-e', `${commit}:.gitmodules`]))) return [];
  const all = [];
  for (const outer of await submodulesOf(git, commit, source)) {
    const within = withObjectsOf(git, [outer]);
    const inner = await nestedSubmodules(within, outer.pinned, join(source, outer.path));
    all.push(outer, ...inner.map((one) => ({ ...one, path: join(outer.path, one.path) })));
  }
  return all;
}

async function writePack(
  owners: Git,
  parcel: Parcel,
  held: Holdings,
  options: Pick<CallOptions, 'output' | 'signal'>,
): Promise<void> {
  // A partial clone sends what it has, and a small server's memory goes before a small pack.
  const git = owners.with({
    env: { GIT_NO_LAZY_FETCH: '1' },
    settings: [
      ['pack.threads', '1'],
      ['pack.windowMemory', '32m'],
      ['pack.deltaCacheSize', '32m'],
    ],
  });
  const asLines = (lines: string[]) => lines.map((line) => `${line}\n`).join('');
  // The other side may hold commits that have since been pruned here.
  const known = await git.line(['cat-file', '--batch-check=%(objectname)'], {
    input: asLines(held.commits),
  });
  const input = asLines([
    ...[...new Set([...parcel.shallow, ...held.shallow])].map((commit) => `--shallow ${commit}`),
    ...commitsIn(parcel),
    ...(known.match(/^\w+$/gm) ?? []).map((commit) => `^${commit}`),
  ]);
  const flags = [
    '--revs',
    '--stdout',
    '--quiet',
    '--delta-base-offset',
    '--missing=allow-promisor',
  ];
  await git.run(['pack-objects', ...flags], { ...options, input });
}
