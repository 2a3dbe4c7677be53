import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { advanceBranch } from '../git/advance';
import { isAncestor } from '../git/commits';
import { changedEntries } from '../git/diff';
import { GitError } from '../git/git';
import { editsInTheWay, type BranchMove } from '../git/in-the-way';
import { checkoutOf, commitAt, type Repository } from '../git/repository';
import { withIndex } from '../git/staging';
import { Folder } from './folder';
import { copyObjects, missingOf, readTips, type Stash, WALK } from './history';
import type { History, RestoreOutcome, Store } from './store';
import { repositoryOf } from './survey';

/** Git follows links in its own folder, so one that a worker left would send its writes elsewhere. */
function refuseLinks({ gitDir, commonDir }: History): void {
  for (const dir of new Set([commonDir, gitDir].filter((dir) => existsSync(dir)))) {
    const folder = new Folder(dir);
    const entries = (path: string) =>
      readdirSync(join(dir, path), { withFileTypes: true }).flatMap((entry) =>
        entry.isSymbolicLink() ? join(path, entry.name) : [],
      );
    const nested = ['refs', 'logs', 'reftable', 'info', 'worktrees', 'objects/info']
      .flatMap((path) => [...folder.walk(path)])
      .filter((path) => folder.stat(path)?.isSymbolicLink());
    const [link] = [
      ...(realpathSync(dir) === dir ? [] : ['']),
      ...entries('').filter((name) => name !== 'hooks'),
      ...(folder.folderMode('objects') ? entries('objects') : []),
      ...nested,
    ];
    if (link === undefined) continue;
    throw new GitError(`${join(dir, link)} is a link, and nothing is written through one.`);
  }
}

/** The repository that `history` came from, with the objects that the `wanted` ones need. */
export async function reopen(store: Store, projectDir: string, history: History, wanted: string[]) {
  refuseLinks(history);
  const repository = await repositoryOf(projectDir);
  const { root, gitDir, commonDir } = history;
  if (
    repository?.root !== root ||
    repository.gitDir !== gitDir ||
    repository.commonDir !== commonDir
  ) {
    throw new GitError(`The project's repository is no longer the one in ${gitDir}.`);
  }
  const input = wanted.map((object) => `${object}\n`).join('');
  const { exitCode } = await repository.git.run([...WALK, '--stdin', '--not', '--all'], {
    input,
    allow: [128],
  });
  if (exitCode !== 0) await copyObjects(store.historyDir, commonDir, history.objects);
  return repository;
}

/**
 * Adds what git's folder lacks, and the committed `files` that are missing. It replaces only what
 * leads nowhere. Says whether any ref, stash or file came back.
 */
export async function restoreHistory(
  store: Store,
  projectDir: string,
  history: History,
  files: string[],
): Promise<boolean> {
  const { commonDir, gitDir, prefix, controls, refs, head } = history;
  refuseLinks(history);
  for (const [file, text] of Object.entries(controls)) {
    mkdirSync(dirname(file), { recursive: true });
    if (!existsSync(file)) writeFileSync(file, text, { flag: 'wx' });
  }
  for (const name of ['objects', 'refs']) mkdirSync(join(commonDir, name), { recursive: true });
  await copyObjects(store.historyDir, commonDir, history.objects);
  const repository = await reopen(store, projectDir, history, []);
  const { git } = repository;

  const missing = await missingOf(git, Object.keys(refs));
  const input = [...missing].map((ref) => `update ${ref} ${refs[ref] ?? ''}\n`).join('');
  await git.run(['update-ref', '--stdin'], { input });
  let restored = missing.size;
  for (const stash of history.stashes.toReversed()) {
    if ((await restoreStash(repository, stash)).outcome === 'restored') restored++;
  }
  if (!head) return restored > 0;

  const [headFile, index] = [join(gitDir, 'HEAD'), join(gitDir, 'index')];
  if (!(await commitAt(repository, 'HEAD')))
    await writeFileAtomic(headFile, controls[headFile] ?? head);
  if (!existsSync(index) || !(await git.succeeds([...WALK, '--indexed-objects']))) {
    rmSync(index, { force: true });
    await git.run(['read-tree', 'HEAD']);
  }
  const folder = new Folder(projectDir);
  const absent = files.filter((path) => !folder.stat(path) && folder.isFree(path));
  await withIndex(git, undefined, async (git) => {
    await git.run(['read-tree', head]);
    await git.feed(
      ['checkout-index', '-z', '--stdin'],
      absent.map((path) => prefix + path),
    );
  });
  return restored + absent.length > 0;
}

export async function restoreStash(
  repository: Repository,
  { commit, message }: Stash,
): Promise<RestoreOutcome> {
  const { git } = repository;
  const { stashes } = await readTips(repository);
  if (stashes.some((stash) => stash.commit === commit)) return { outcome: 'already-there' };
  // An expired reflog leaves the ref, and git logs nothing for an update that does not move it.
  if (stashes.length === 0 && (await commitAt(repository, 'refs/stash')) === commit) {
    await git.run(['update-ref', '-d', 'refs/stash']);
  }
  await git.run([
    'update-ref',
    '--create-reflog',
    '-m',
    message || 'restored',
    'refs/stash',
    commit,
  ]);
  return { outcome: 'restored' };
}

/** A branch that has gone another way since stays as it is, and the old commits get a new name. */
export async function restoreBranch(
  repository: Repository,
  branch: string,
  to: string,
): Promise<RestoreOutcome> {
  const { git } = repository;
  const create = async (name: string) =>
    git.succeeds(['update-ref', '-m', 'citadel: restore', `refs/heads/${name}`, to, '']);
  const from = await commitAt(repository, `refs/heads/${branch}`);
  if (from && (await isAncestor({ git }, to, from))) return { outcome: 'already-there' };
  if (!from && branch !== 'HEAD' && (await create(branch))) return { outcome: 'restored' };
  if (from && (await moveForward(repository, { branch, from, to }))) return { outcome: 'restored' };

  const at = `${branch === 'HEAD' ? 'detached' : branch.replaceAll('/', '-')}-restored-${to.slice(0, 7)}`;
  if (!(await commitAt(repository, `refs/heads/${at}`)) && !(await create(at))) {
    throw new GitError(`Git would not create the branch ${at}. Is another git command running?`);
  }
  return { outcome: 'put-aside', at };
}

async function moveForward(repository: Repository, step: BranchMove): Promise<boolean> {
  const { git, root, prefix } = repository;
  if (!(await isAncestor({ git }, step.from, step.to))) return false;
  const checkout = await checkoutOf(repository, step.branch);
  if (checkout !== undefined) {
    const entries = await changedEntries(git, step.from, step.to);
    const staysInside = checkout === root && entries.every(({ path }) => path.startsWith(prefix));
    if (!staysInside || (await editsInTheWay(repository, step)).length > 0) return false;
  }
  await advanceBranch(repository, step);
  return true;
}
