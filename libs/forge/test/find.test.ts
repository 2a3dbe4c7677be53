import { chmodSync } from 'node:fs';
import { findForge, type Forge, pushRefusal } from '../src';
import { scratchDir, scratchRepository } from '@citadel/test-kit';

const GITEA = { CITADEL_GITEA_URL: 'https://git.example:3000/code/', CITADEL_GITEA_TOKEN: 'tea' };
const ENTERPRISE = { GH_HOST: 'ghe.example', GH_TOKEN: 'hub' };

/** Where the first request would go, and with which token. Nothing is sent. */
async function firstRequest(url: string, variables: object) {
  const { dir, git } = scratchRepository();
  git('remote', 'add', 'origin', url);
  git('config', 'url.git@github.com:.insteadOf', 'gh:');
  git('config', 'url.https://mirror.example/.insteadOf', 'https://github.com/mirrored/');
  const bin = scratchDir({
    gh: '#!/bin/sh\n[ -n "$GH_TOKEN" ] && echo "$GH_TOKEN" || { [ "$3" = --hostname=known.example ] && echo login; }',
    ssh: '#!/bin/sh\n[ "$3" = work ] && echo hostname github.com',
  });
  for (const name of ['gh', 'ssh']) chmodSync(`${bin}/${name}`, 0o755);
  let sent = '';
  const forge = await findForge(dir, {
    env: { PATH: `${bin}:${process.env.PATH}`, ...variables },
    transport: async (to, { headers }) => {
      sent = `${to.replace('/pulls/1', '')} ${headers.authorization}`;
      return { status: 404, headers: {}, text: '' };
    },
  });
  if (forge.kind === 'other') return forge.branchUrl('a/b#c');
  return (forge as Forge).pullRequest(1).catch((error) => sent || error.code);
}

test.each([
  'https://me:password@github.com/a/b.git/',
  'git@github.com:a/b.git',
  'ssh://git@ssh.github.com:443/a/b',
  'GitHub.com:/a/b',
  'gh:a/b',
  'work:a/b.git',
])('%s is on github.com', async (url) => {
  expect(await firstRequest(url, { GITHUB_TOKEN: ' hub\n', ...GITEA })).toBe(
    'https://api.github.com/repos/a/b token hub',
  );
});

test.each([
  [
    'https://github.com/mirrored/b',
    { GH_TOKEN: 'hub' },
    'https://api.github.com/repos/mirrored/b token hub',
  ],
  ['git@ghe.example:a/b', ENTERPRISE, 'https://ghe.example/api/v3/repos/a/b token hub'],
  ['git@github.com:a/b', ENTERPRISE, 'NO_TOKEN'],
  [
    'git@x.ghe.com:a/b',
    { ...ENTERPRISE, GH_HOST: 'x.ghe.com' },
    'https://api.x.ghe.com/repos/a/b token hub',
  ],
  [
    'https://known.example/a/b',
    { GH_TOKEN: 'hub' },
    'https://known.example/api/v3/repos/a/b token login',
  ],
  [
    'https://git.example:3000/code/a/b.git',
    GITEA,
    'https://git.example:3000/code/api/v1/repos/a/b token tea',
  ],
  [
    'ssh://git@git.example:2222/a/b.git',
    GITEA,
    'https://git.example:3000/code/api/v1/repos/a/b token tea',
  ],
  ['https://git.example:4000/code/a/b', GITEA, 'https://git.example:4000/code/a/b'],
  ['https://github.com.example/a/b', { GH_TOKEN: 'hub' }, 'https://github.com.example/a/b'],
  ['https://me:password@gitlab.com/a/b/c.git', {}, 'https://gitlab.com/a/b/c/-/tree/a/b%23c'],
  ['/srv/git/b.git', {}, '/srv/git/b.git'],
])('%s with %j leads to %s', async (url, variables, expected) => {
  expect(await firstRequest(url, variables)).toBe(expected);
});

test('a missing remote and a bad address are named', async () => {
  await expect(findForge(scratchRepository().dir)).rejects.toMatchObject({ code: 'NO_REMOTE' });
  await expect(firstRequest('gh:a/b', { CITADEL_GITEA_URL: 'a b' })).rejects.toThrow(
    'CITADEL_GITEA_URL is no web address',
  );
});

test.each([
  [' ! [rejected] a -> a (fetch first)', 'HEAD_MOVED', 'Somebody else'],
  [
    "fatal: Authentication failed for 'https://me:password@host/a'",
    'PUSH_REFUSED',
    'credential helper',
  ],
  [
    '! [remote rejected] (refusing to update workflow without `workflow` scope)',
    'PUSH_REFUSED',
    '"workflow"',
  ],
  ['ssh: Could not resolve hostname host', 'UNAVAILABLE', 'network'],
])('a push that prints %j has its mend', (output, code, mend) => {
  const error = pushRefusal('origin', output);
  expect(error).toMatchObject({ code, mend: expect.stringContaining(mend) });
  expect(error.message).not.toContain('password');
});
