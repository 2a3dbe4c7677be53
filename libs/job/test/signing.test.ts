import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir, scratchRepository, until, writeFiles } from '@citadel/test-kit';
import { mergeJob, undoMerge } from '../src';
import { finishedJob, merge, read, sh } from './fixture';

/** What git needs of a `gpg.program`. */
const SIGNER = `cat > /dev/null
printf '\\n[GNUPG:] SIG_CREATED \\n' >&2
printf -- '-----BEGIN PGP SIGNATURE-----\\n\\nmine\\n-----END PGP SIGNATURE-----\\n'`;

function program(script: string, dir = scratchDir()): string {
  writeFiles(dir, { sign: `#!/bin/sh\n${script}\n` });
  chmodSync(join(dir, 'sign'), 0o755);
  return join(dir, 'sign');
}

async function jobToSign(settings: Record<string, string>) {
  const owner = scratchRepository({ answer: '1' });
  const job = await finishedJob(owner.dir, { answer: '2' });
  for (const entry of Object.entries({ 'commit.gpgsign': 'yes', ...settings })) {
    owner.git('config', ...entry);
  }
  const state = () => [read(owner.dir, 'answer'), owner.git('rev-list', '--count', 'main')];
  return { ...job, owner, state, head: () => owner.git('cat-file', 'commit', 'main') };
}

const testWithSsh =
  spawnSync('sh', ['-c', 'command -v ssh-keygen']).status === 0 ? test : test.skip;

function sshKey(passphrase: string) {
  const dir = scratchDir();
  sh(dir, `ssh-keygen -q -t ed25519 -N '${passphrase}' -f key; echo "* $(cat key.pub)" > signers`);
  return {
    'gpg.format': 'ssh',
    'user.signingkey': join(dir, 'key'),
    'gpg.ssh.allowedSignersFile': join(dir, 'signers'),
  };
}

testWithSsh("a merge and its undo are signed with the owner's SSH key", async () => {
  const job = await jobToSign(sshKey(''));
  await merge(job);
  await undoMerge(job.order);
  expect(job.owner.git('log', '--format=%G?')).toBe('G\nG\nN');
});

testWithSsh(
  'a key that needs a passphrase gives its cause, and the merge works once that is mended',
  async () => {
    const job = await jobToSign(sshKey('not in an agent'));
    expect(await merge(job)).toMatchObject({
      outcome: 'failed',
      code: 'signing-failed',
      reason: expect.stringContaining('passphrase'),
    });
    expect(job.state()).toEqual(['1', '1']);
    job.owner.git('config', 'commit.gpgsign', 'false');
    expect(await merge(job)).toMatchObject({ outcome: 'merged' });
    expect(job.head()).not.toContain('gpgsig');
  },
);

test('a signer that waits is ended with the merge', async () => {
  const started = join(scratchDir(), 'started');
  const job = await jobToSign({ 'gpg.program': program(`touch ${started}; sleep 600`) });
  const merging = mergeJob(job.order, { commit: job.commit }, job.host);
  await until(() => existsSync(started));
  job.stop.abort();
  expect([await merging, job.state()]).toEqual([{ outcome: 'stopped' }, ['1', '1']]);
});

test("a program that a file of the checkout names never runs, and the owner's own does", async () => {
  const ran = join(scratchDir(), 'ran');
  const job = await jobToSign({ 'gpg.program': program(SIGNER), 'include.path': '../shared' });
  writeFiles(job.owner.dir, { shared: `[gpg "openpgp"]\nprogram = ${program(`touch ${ran}`)}` });
  expect(await merge(job)).toMatchObject({ outcome: 'merged' });
  expect([existsSync(ran), job.head()]).toEqual([false, expect.stringContaining('mine')]);
});

test.each([
  { 'gpg.program': './sign' },
  { 'gpg.format': 'ssh', 'gpg.ssh.defaultKeyCommand': 'sh sign' },
])('a program that lies in the checkout is refused: %j', async (settings) => {
  const ran = join(scratchDir(), 'ran');
  const job = await jobToSign(settings);
  program(`touch ${ran}`, job.owner.dir);
  expect(await merge(job)).toMatchObject({ outcome: 'failed', code: 'signing-failed' });
  expect([existsSync(ran), job.state()]).toEqual([false, ['1', '1']]);
});
