import { inspect } from 'node:util';
import { findForge, type Forge } from '../src';
import { startFakeGitHub } from '@citadel/test-kit';

async function start() {
  const site = await startFakeGitHub({ workflow: true });
  const forge = (await findForge(site.checkout.dir, {
    env: { PATH: process.env.PATH, ...site.env },
  })) as Forge;
  return { site, forge };
}

test('an unchanged list is not sent twice, and a new page behind a full one is found', async () => {
  const { site, forge } = await start();
  const { number } = await site.fileIssue('Long', '');
  for (let count = 0; count < 100; count++) await site.comment(number, `Comment ${count}`);
  const first = await forge.issue(number);
  site.requests.length = 0;
  expect(await forge.issue(number)).toEqual(first);
  expect(site.requests.map(({ status }) => status)).toEqual([304, 304, 304]);
  await site.comment(number, 'One more');
  expect((await forge.issue(number)).comments).toHaveLength(101);
});

test('a token that may not read check runs gets Actions, and does not follow a log to its storage', async () => {
  const { site, forge } = await start();
  const commit = await site.serverGit('rev-parse', 'main');
  await site.finishWorkflow(commit, 'failure', `${'A long line\n'.repeat(5000)}The cause`);
  site.knobs.refuse = (request) =>
    request.endsWith('/check-runs') ? { status: 403, message: 'Not accessible' } : undefined;
  const { text } = await forge.failureLog(commit, (await forge.ci(commit)).checks[0]);
  expect(text).toMatch(/^…\nA long line\n[^]{19000,20000}The cause\n.*$/);
  expect(site.requests.slice(-2)).toMatchObject([
    { status: 302, authorization: `token ${site.token}` },
    { status: 200, authorization: undefined },
  ]);
});

test('a missing scope is named, no error holds the token, and a rate limit stops all requests', async () => {
  const { site, forge } = await start();
  site.knobs.scopes = 'repo';
  expect((await forge.access()).warnings).toEqual([expect.stringContaining('"workflow"')]);
  Object.assign(site.knobs, { token: 'another', scopes: 'gist' });
  await expect(forge.access()).rejects.toMatchObject({ code: 'BAD_TOKEN' });
  site.knobs.token = site.token;
  await expect(forge.access()).rejects.toThrow('The scope "repo" is missing from GH_TOKEN.');

  site.knobs.refuse = () => ({ status: 502, message: `Lost ${site.token}` });
  const error = await forge.issue(1).catch((error) => error);
  expect(error.code).toBe('UNAVAILABLE');
  expect(inspect([error, forge], { depth: null })).not.toContain(site.token);

  const reset = Math.floor(Date.now() / 1000) + 600;
  const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': String(reset) };
  site.knobs.refuse = () => ({ status: 403, message: 'API rate limit exceeded', headers });
  site.requests.length = 0;
  for (const number of [1, 2]) {
    await expect(forge.issue(number)).rejects.toMatchObject({
      code: 'RATE_LIMITED',
      retryAt: expect.closeTo(reset * 1000, -5),
    });
  }
  expect(site.requests).toHaveLength(1);
});
