import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { findForge } from '@citadel/forge';
import { scratchDir, writeFiles } from '../test-kit';

const IDENTITY = ['-c', 'user.name=Citadel', '-c', 'user.email=citadel@localhost'];

/**
 * Takes a pull request from draft to merge, in the repository at `url`. It goes between two new
 * branches, which are deleted afterwards.
 */
export async function tryForge(url: string, say: (text: string) => void): Promise<void> {
  const dir = scratchDir();
  const git = async (...args: string[]) =>
    (await promisify(execFile)('git', [...IDENTITY, ...args], { cwd: dir })).stdout.trim();
  await git('clone', '--', url, '.');
  const forge = await findForge(dir);
  if (forge.kind === 'other') throw new Error(`${forge.url} is no forge that Citadel knows.`);
  const { login } = await forge.access();

  const title = "Citadel's smoke test";
  const branch = `citadel/smoke-${randomUUID().slice(0, 8)}`;
  const base = `${branch}-base`;
  writeFiles(dir, { 'citadel-smoke.txt': `${branch}\n` });
  await git('add', '--all');
  await git('commit', '--message', title);
  const head = await git('rev-parse', 'HEAD');
  await git('push', 'origin', `HEAD~:refs/heads/${base}`, `HEAD:refs/heads/${branch}`);
  try {
    const { number, url } = await forge.openPullRequest({
      branch,
      base,
      title,
      body: '',
      draft: true,
    });
    say(`Opened ${url} as ${login}.`);
    await forge.updatePullRequest(number, { draft: false, body: 'It changes no other branch.' });
    const [{ state }, { comments }] = [await forge.ci(head), await forge.issue(number)];
    say(`CI: ${state}. Comments: ${comments.length}.`);
    const merged = await forge.merge(number, { head, title, message: '' });
    if (merged.state !== 'merged') throw new Error(`${url} is ${merged.state}, not merged.`);
    say(`Merged it into ${base}.`);
  } finally {
    // The forge may have deleted the merged branch already.
    await git('push', 'origin', `:refs/heads/${branch}`).catch(() => undefined);
    await git('push', 'origin', `:refs/heads/${base}`);
  }
}
