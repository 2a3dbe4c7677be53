import { checkoutOf, commitAt, type Repository } from './repository';

const safe = (name: string) => name.replace(/[^\w-]/g, '_');

export const jobBranch = (name: string) => `citadel-job/${safe(name)}`;

/**
 * Points a job's branch at `commit`, or deletes it. Hidden refs hold it and the commit that the
 * work copy `start`ed from, which keeps the job safe from `git gc` whatever becomes of the branch.
 * A branch that the owner has checked out or committed to is theirs, and stays as it is.
 */
export async function moveJobBranch(
  repository: Repository,
  name: string,
  commit?: string,
  start?: string,
): Promise<void> {
  const hidden = `refs/citadel/${safe(name)}`;
  const [pin, branch] = [`${hidden}/result`, `refs/heads/${jobBranch(name)}`];
  const [pinned, tip, checkout] = await Promise.all([
    commitAt(repository, pin),
    commitAt(repository, branch),
    checkoutOf(repository, jobBranch(name)),
  ]);
  const move = (ref: string, to?: string) => (to ? `update ${ref} ${to}\n` : `delete ${ref}\n`);
  const ours = !checkout && (!tip || tip === pinned);
  const input =
    move(pin, commit) + move(`${hidden}/start`, start) + (ours ? move(branch, commit) : '');
  await repository.git.run(['update-ref', '--stdin'], { input });
}
