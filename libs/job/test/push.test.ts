import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir, scratchRepository, testWithLfs, writeFiles } from '@citadel/test-kit';
import { fetchBranches, pushJob, pushRevert, recordArrival } from '../src';
import { finishedJob } from './fixture';

const BRANCH = 'citadel-job/job-1';

test("no secret, no worker's setting and no stranger's branch is part of a push, and a rebase is reverted whole", async () => {
  const owner = scratchRepository({ answer: '1' });
  const remote = scratchDir();
  const there = (...args: string[]) => owner.git('--git-dir', remote, ...args);
  owner.git('init', '--bare', remote);
  owner.git('remote', 'add', 'origin', remote);
  owner.git('push', 'origin', 'main', `main:refs/heads/${BRANCH}`);
  const base = owner.git('rev-parse', 'main');
  const { order, evidence } = await finishedJob(owner.dir, { answer: 'swordfish' });
  const request = { commit: evidence.commit, remote: 'origin', message: 'Answer' };

  const redact = (text: string) => text.replaceAll('swordfish', '[secret]');
  expect(await pushJob(order, request, { redact })).toEqual({
    outcome: 'secret',
    files: ['answer'],
  });
  expect(await pushJob(order, request)).toMatchObject({
    reason: expect.stringMatching(/did not make/),
  });
  expect(there('rev-parse', BRANCH)).toBe(base);
  there('branch', '-D', BRANCH);

  writeFiles(owner.dir, { 'shared.config': '[core]\nsshCommand = false\n', 'login.sh': '' });
  for (const [key, value] of [
    ['include.path', '../shared.config'],
    ['credential.helper', '!sh login.sh'],
  ]) {
    owner.git('config', key, value);
    expect(await pushJob(order, request)).toMatchObject({ code: 'unsafe-remote' });
    owner.git('config', '--unset', key);
  }
  expect(await pushJob(order, request)).toMatchObject({ outcome: 'pushed', branch: BRANCH });

  owner.git('switch', '--detach', `origin/${BRANCH}`);
  const head = owner.commit({ more: '' }, 'Add more');
  owner.git('switch', '--detach', base);
  const before = owner.commit({ other: '' }, 'Something else');
  owner.git('cherry-pick', `${base}..${head}`);
  owner.git('push', 'origin', 'HEAD:main');
  const [commit] = await fetchBranches(owner.dir, 'origin', ['main']);
  await recordArrival(order, { remote: 'origin', url: '', commit, head, result: evidence.commit });
  await pushRevert(order, { name: 'revert', message: 'Revert' });
  expect(there('diff', before, 'citadel-job/revert')).toBe('');
});

testWithLfs('a file in Git LFS arrives with its content, unless that is a secret', async () => {
  const owner = scratchRepository({ '.gitattributes': 'answer filter=lfs -text\n' });
  const [remote, clone] = [scratchDir(), scratchDir()];
  owner.git('lfs', 'install', '--local');
  owner.git('init', '--bare', remote);
  owner.git('remote', 'add', 'origin', `file://${remote}`);
  owner.git('push', 'origin', 'main');
  const { order, evidence } = await finishedJob(owner.dir, { answer: 'large' });

  const push = { commit: evidence.commit, remote: 'origin', message: 'Answer' };
  const redact = (text: string) => text.replace('large', '[secret]');
  expect(await pushJob(order, push, { redact })).toEqual({ outcome: 'secret', files: ['answer'] });
  await pushJob(order, push);

  const filter = 'filter.lfs.process=git-lfs filter-process';
  owner.git('clone', '-c', filter, '--branch', BRANCH, `file://${remote}`, clone);
  expect(owner.git('--git-dir', remote, 'show', `${BRANCH}:answer`)).toContain('oid sha256:');
  expect(readFileSync(join(clone, 'answer'), 'utf8')).toBe('large');
  expect(owner.git('status', '--porcelain')).toBe('');
});
