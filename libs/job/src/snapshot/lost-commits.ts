import { changedEntries, isAbsent } from '../git/diff';
import type { Git } from '../git/git';
import { jobBranch } from '../git/job-branch';
import type { Aftermath } from './aftermath';
import { inSlices } from './folder';
import { BRANCH, type Tips } from './history';
import type { History, Loss } from './store';

/** The branches and stashes that are gone, or the whole history. */
export async function lostCommits(after: Aftermath): Promise<Loss[]> {
  const { git, now, before } = after;
  const { history } = before;
  if (!git || !history) return [];
  if (!now)
    return [{ kind: 'history', name: '.git', files: await missingFiles(after, git, history) }];

  const losses: Loss[] = [];
  for (const [ref, commit] of Object.entries(history.refs)) {
    const tip = now.tips.refs[ref];
    if (!ref.startsWith(BRANCH) || tip === commit) continue;
    const name = ref.slice(BRANCH.length);
    if (isCitadelsDoing(name, history, now.tips)) continue;
    if (await anyHolds(after, git, commit)) continue;
    losses.push({ kind: 'branch', name, how: tip ? 'moved' : 'deleted', commit });
  }
  const { head } = history;
  if (head && head !== now.tips.head && !Object.values(history.refs).includes(head)) {
    const named = await now.repository.git.line(
      ['for-each-ref', '--count=1', `--contains=${head}`],
      { allow: [128, 129] },
    );
    if (!named && !(await anyHolds(after, git, head))) {
      losses.push({ kind: 'branch', name: 'HEAD', how: 'moved', commit: head });
    }
  }
  for (const { commit, message } of history.stashes.toReversed()) {
    if (now.tips.stashes.some((stash) => stash.commit === commit)) continue;
    if (!(await wasApplied(after, git, commit)))
      losses.push({ kind: 'stash', name: message, commit });
  }
  return losses;
}

/** Citadel moves a job's branch together with a hidden ref, which also keeps its commits. */
function isCitadelsDoing(branch: string, then: Tips, now: Tips): boolean {
  if (!branch.startsWith(jobBranch(''))) return false;
  const pin = `refs/citadel/${branch.slice(jobBranch('').length)}/result`;
  return then.refs[pin] === then.refs[BRANCH + branch] || then.refs[pin] !== now.refs[pin];
}

/** Whether a branch that the run made or moved has the commit, or its changes, as after a rebase. */
async function anyHolds(after: Aftermath, git: Git, commit: string): Promise<boolean> {
  for (const tip of after.newTips) {
    const base = await git.line(['merge-base', commit, tip], { allow: [1, 128] });
    if (base === commit) return true;
    if (base && base !== tip && (await hasChanges(after, git, base, commit, tip))) return true;
  }
  return false;
}

async function hasChanges(after: Aftermath, git: Git, base: string, commit: string, tip: string) {
  const [own, differing] = await Promise.all([
    changedEntries(git, base, commit),
    changedEntries(git, commit, tip),
  ]);
  const atTip = new Map(differing.map(({ path, to }) => [path, to]));
  for (const { path, from, to } of own) {
    const later = atTip.get(path);
    if (!later) continue;
    if (later.object === from.object || isAbsent(later)) return false;
    const version = { path, object: to.object, base: isAbsent(from) ? undefined : from.object };
    if (!isAbsent(to) && !(await after.isEdit(version, later.object))) return false;
  }
  return true;
}

async function wasApplied(after: Aftermath, git: Git, stash: string): Promise<boolean> {
  const versions = await after.versionsBetween(`${stash}^`, stash);
  // A third parent holds the stash's untracked files.
  if (await git.succeeds(['rev-parse', '--verify', '--quiet', `${stash}^3`])) {
    const untracked = await after.versionsBetween(`${stash}^`, `${stash}^3`);
    versions.push(...untracked);
  }
  for (const version of versions) {
    if (version.path.startsWith('../') || !(await after.survives(version))) return false;
  }
  return true;
}

/** The committed files that went with the history, and so are nowhere now. */
async function missingFiles(after: Aftermath, git: Git, { head, prefix }: History) {
  if (!head) return [];
  const listing = ['ls-tree', '-z', '-r', '--name-only', `${head}:${prefix}`];
  const uncommitted = new Set(after.before.work.map(({ path }) => path));
  const missing: string[] = [];
  for await (const path of inSlices(await git.list(listing, { allow: [128] }))) {
    if (!uncommitted.has(path) && !after.folder.stat(path)) missing.push(path);
  }
  return missing;
}
