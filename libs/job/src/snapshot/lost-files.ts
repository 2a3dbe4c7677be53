import { outputFolder } from '../git/generated';
import type { Aftermath } from './aftermath';
import { inSlices, isLink } from './folder';
import type { FileState, Loss, WorkPath } from './store';
import { type Entry, isSameEntry, readIndex } from './survey';

type How = (Loss & { kind: 'file' })['how'];

export const isSameFile = (one?: FileState, other?: FileState): boolean =>
  one?.mode === other?.mode &&
  (one?.object === undefined ? one?.stamp === other?.stamp : one.object === other?.object);

/** The uncommitted work that is gone. */
export async function lostFiles(after: Aftermath): Promise<Loss[]> {
  const { work } = after.before;
  const changed = new Set<WorkPath>();
  for await (const item of inSlices(work)) {
    if (!isSameFile(item.file, await after.fileAt(item.path))) changed.add(item);
  }
  const suspects = work.filter((item) => changed.has(item) || item.staged);
  if (suspects.length === 0) return [];

  const index = after.now && (await readIndex(after.now.repository));
  const isRebuilt = rebuildTest(after, changed);
  const losses: Loss[] = [];
  for await (const item of inSlices(suspects)) {
    const how =
      (changed.has(item) ? await howLost(after, item, index) : undefined) ??
      ((await isUnstaged(after, item, index)) ? 'unstaged' : undefined);
    if (!how || (how !== 'reverted' && (await isRebuilt(item)))) continue;
    const left = await after.fileAt(item.path);
    const tooLarge = how !== 'unstaged' && item.file && !item.file.object ? true : undefined;
    losses.push({ kind: 'file', name: item.path, how, tooLarge, left });
  }
  return losses;
}

type Index = Map<string, Entry> | undefined;

async function howLost(after: Aftermath, item: WorkPath, index: Index): Promise<How | undefined> {
  const { path, file, committed, ignoredAs } = item;
  const now = await after.fileAt(path);
  const base = committed?.object;
  // Git has to be asked: under a line-ending filter, a committed file has other bytes than its object.
  const isCommitted =
    now !== undefined &&
    ((base !== undefined && now.object === base) ||
      (index?.has(path) === true && !(await after.uncommitted()).has(path)));
  const isReverted = isCommitted && !(await after.isInNewCommit(path));

  if (!file) return isReverted ? 'reverted' : undefined;
  if (!file.object) return now || (await after.hasMoved(file)) ? undefined : 'deleted';
  if (file.object === base) {
    // The content is safe in its commit, so only a changed mode was work.
    const wasChanged = isExecutable(file.mode) !== (committed?.mode === '100755');
    return wasChanged && isReverted ? 'reverted' : undefined;
  }
  const version = { path, object: file.object, base };
  if (isReverted) return (await after.livesElsewhere(version)) ? undefined : 'reverted';
  if (now && !now.object) return undefined;
  if (await after.survives(version, { exactly: ignoredAs !== undefined })) return undefined;
  if (!now) return 'deleted';
  return now.object === base ? 'reverted' : 'overwritten';
}

const isExecutable = (mode: number) => !isLink(mode) && (mode & 0o100) !== 0;

/** Whether a version that only the index held was dropped, and not committed or staged over. */
async function isUnstaged(after: Aftermath, item: WorkPath, index: Index): Promise<boolean> {
  const { path, staged, committed, file } = item;
  if (!index || !staged || staged.object === file?.object) return false;
  if (!isSameEntry(index.get(path), committed)) return false;
  return !(await after.survives({ path, object: staged.object, base: committed?.object }));
}

/** A build replaces all of its folder, which git ignores or which has a name such as `dist`. */
function rebuildTest(
  after: Aftermath,
  changed: Set<WorkPath>,
): (item: WorkPath) => Promise<boolean> {
  const answers = new Map<string, Promise<boolean>>();
  async function wasRebuilt(folder: string, isNamedSo: boolean): Promise<boolean> {
    const inside = ({ path }: { path: string }) => path.startsWith(folder);
    for (const item of after.before.work.filter(inside)) {
      const isAsItWas = (await after.fileAt(item.path))?.stamp === item.file?.stamp;
      if (isAsItWas && !changed.has(item)) return false;
    }
    const files = [...(await after.uncommitted()).values()].filter(
      (one) => inside(one) && after.folder.file(one.path),
    );
    // One overwritten file in an ignored folder is more likely a key than a build.
    return files.length > (isNamedSo ? 0 : 1);
  }
  return async ({ path, ignoredAs }) => {
    const named = outputFolder(path);
    const folder = named ?? (ignoredAs?.endsWith('/') ? ignoredAs : undefined);
    if (folder === undefined) return false;
    const answer = answers.get(folder) ?? wasRebuilt(folder, named !== undefined);
    answers.set(folder, answer);
    return answer;
  };
}
