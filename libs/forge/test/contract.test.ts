import { checkPush, findForge, type Forge, pushRefusal } from '../src';
import { type TestForge, testOnForges, until } from '@citadel/test-kit';

const connect = async ({ checkout, env }: TestForge) =>
  (await findForge(checkout.dir, { env: { PATH: process.env.PATH, ...env } })) as Forge;
const proposal = (branch: string, more = {}) => ({
  branch,
  base: 'main',
  title: 'Add a cache',
  body: 'Why',
  ...more,
});
const order = (head: string) => ({ head, title: 'Add a cache', message: 'It is faster.' });
const refusal = (promise: Promise<unknown>) =>
  promise.then(
    () => 'none',
    (error) => error.code,
  );
/** On a busy machine Gitea examines a pull request for longer than `merge` waits. */
const mergeOnceClean = (forge: Forge, number: number, head: string) =>
  until(async () => {
    const code = await refusal(forge.merge(number, order(head)));
    return code !== 'CONFLICT' && code;
  });

testOnForges(
  'a pull request opens once as a draft, shows its CI and reviews, and merges only as the rules allow',
  async (site) => {
    const forge = await connect(site);
    expect(forge).toMatchObject({ kind: site.kind, remote: 'origin', url: site.url });
    expect(await forge.access()).toMatchObject({
      login: 'owner',
      defaultBranch: 'main',
      warnings: [],
    });
    await checkPush(site.checkout.dir, 'origin');
    expect(await site.serverGit('branch', '--format=%(refname:short)')).toBe('main');

    const issue = await site.fileIssue('Prices are slow', 'Please cache them.');
    await site.protect('main', { approvals: 1, checks: ['lint'] });
    const first = await site.push('citadel/cache', { 'cache.js': 'one\ntwo\n' });
    expect(await forge.findPullRequest('citadel/cache')).toBeUndefined();
    const { number, ...opened } = await forge.openPullRequest(
      proposal('citadel/cache', { draft: true }),
    );
    expect(opened).toMatchObject({ state: 'open', draft: true, title: 'Add a cache', head: first });
    const again = await (
      await connect(site)
    ).openPullRequest(proposal('citadel/cache', { title: 'Other' }));
    expect(again).toMatchObject({ number, title: 'Add a cache' });
    expect(await refusal(forge.merge(number, order(first)))).toBe('BLOCKED');
    const body = `Closes #${issue.number}`;
    await forge.updatePullRequest(number, { draft: false, body });
    expect(await forge.pullRequest(number)).toMatchObject({
      draft: false,
      title: 'Add a cache',
      body,
    });

    await until(async () => (await forge.ci(first)).state === 'pending');
    await site.finishWorkflow(first, 'failure', '\x1b[31mExpected 2\x1b[0m\nReceived 3');
    await site.reportStatus(first, { name: 'lint', state: 'failure', description: '2 warnings' });
    const { state, checks } = await forge.ci(first);
    expect([state, ...checks.map((check) => check.state)]).toEqual(['failed', 'failed', 'failed']);
    const logOf = (name: RegExp) =>
      forge.failureLog(
        first,
        checks.find((check) => name.test(check.name))!,
      );
    expect(await logOf(/lint/)).toEqual({ text: '2 warnings' });
    expect(await logOf(/test/)).toEqual({
      step: 'Test',
      text: expect.stringMatching(
        /^.*Run npm test\n.*\nExpected 2\nReceived 3\n.*(exit code 1\.|Main Test)$/,
      ),
    });

    await site.comment(number, 'Nice');
    await site.review(number, {
      verdict: 'changes-requested',
      body: 'Not yet',
      comments: [{ file: 'cache.js', line: 2, body: 'Why two?' }],
    });
    const comments = await forge.comments(number);
    expect(comments.toSorted((a, b) => a.body.localeCompare(b.body))).toMatchObject([
      { author: 'colleague', body: 'Nice' },
      { author: 'colleague', body: 'Not yet', verdict: 'changes-requested' },
      { author: 'colleague', body: 'Why two?', file: 'cache.js', line: 2 },
    ]);
    expect(
      forge.linkedIn(`See ${opened.url}/files, (${issue.url}) and ${site.url}2/issues/9`),
    ).toEqual([number, issue.number]);
    expect(await forge.issue(number)).toMatchObject({ kind: 'pull-request', comments });
    expect(await forge.issue(issue.number)).toMatchObject({
      ...issue,
      kind: 'issue',
      body: 'Please cache them.',
      state: 'open',
    });

    const second = await site.push('citadel/cache', { 'cache.js': 'one\n' });
    await until(async () => (await forge.pullRequest(number)).head === second);
    expect(await refusal(forge.merge(number, order(first)))).toBe('HEAD_MOVED');
    expect(await mergeOnceClean(forge, number, second)).toBe('BLOCKED');
    await site.finishWorkflow(second, 'success');
    await site.reportStatus(second, { name: 'lint', state: 'success' });
    expect((await forge.ci(second)).state).toBe('passed');
    await site.review(number, { verdict: 'approved' });
    expect(await mergeOnceClean(forge, number, second)).toBe('none');
    expect(await forge.pullRequest(number)).toMatchObject({
      state: 'merged',
      mergeCommit: await site.serverGit('rev-parse', 'main'),
    });
    expect(await site.serverGit('log', '--format=%s', 'main')).toBe('Add a cache\nFirst commit');
    expect(await forge.merge(number, order(second))).toMatchObject({ state: 'merged' });
    await until(async () => (await forge.issue(issue.number)).state === 'closed');

    await site.ownerGit('pull');
    site.checkout.commit();
    const pushed = await site
      .ownerGit('push')
      .catch((error) => pushRefusal('origin', error.stderr));
    expect(pushed).toMatchObject({ code: 'PUSH_REFUSED', mend: expect.stringContaining('A rule') });
  },
  { workflow: true },
);

testOnForges(
  'a stack is retargeted after a squash, and a conflict, a close and an expired token are told',
  async (site) => {
    const forge = await connect(site);
    await site.push('lower', { 'a.txt': 'a\n' });
    const head = await site.push('upper', { 'b.txt': 'b\n' }, { from: 'lower' });
    const rivalHead = await site.push('rival', { 'a.txt': 'other\n' });
    const lower = await forge.openPullRequest(proposal('lower'));
    const upper = await forge.openPullRequest(proposal('upper', { base: 'lower' }));
    expect(await forge.ci(head)).toEqual({ state: 'none', checks: [] });

    await site.merge(lower.number, 'squash');
    expect(await forge.findPullRequest('lower')).toMatchObject({
      state: 'merged',
      mergeCommit: await site.serverGit('rev-parse', 'main'),
    });
    expect(await forge.updatePullRequest(upper.number, { base: 'main' })).toMatchObject({
      base: 'main',
      body: 'Why',
    });
    await site.allowOnly('merge');
    expect(await mergeOnceClean(forge, upper.number, head)).toBe('none');
    expect(await site.serverGit('rev-parse', 'main^2')).toBe(head);

    const rival = await forge.openPullRequest(proposal('rival'));
    expect(await refusal(forge.merge(rival.number, order(rivalHead)))).toBe('CONFLICT');
    await site.close(rival.number);
    expect(await forge.pullRequest(rival.number)).toMatchObject({ state: 'closed' });
    expect(await refusal(forge.pullRequest(99))).toBe('NOT_FOUND');

    await site.expireToken();
    const error = await forge.pullRequest(rival.number).catch((error) => error);
    expect(error).toMatchObject({
      code: 'BAD_TOKEN',
      mend: expect.stringMatching(/set \w+_TOKEN/),
    });
  },
);
