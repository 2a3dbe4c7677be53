import { finishSpec, testOnForges, until } from '@citadel/test-kit';
import { forgeStage, MANY_JOBS_MS, numberOn, PROJECT } from './forge-stage';
import { labels, write } from './git-stage';

testOnForges(
  'a pull request is opened with its proof, mends its CI, keeps what others add, merges and is undone',
  async (forge) => {
    const issue = await forge.fileIssue('Slow', '');
    const other = await forge.fileIssue('Unrelated', '');
    const problem = `Ask @colleague. Fixes #${other.number}`;
    const stage = await forgeStage(forge, [{ id: 's1', problem, issue: issue.url }]);
    const { telegram, model, api, noticed, status, pullOf } = stage;
    const { git } = forge.checkout;
    const local = git('rev-parse', 'main');
    await forge.push('main', { 'newer.txt': 'new\n' });

    const card = await telegram.ask('/run s1', 'Ready to merge · s1');
    expect(labels(card)).toEqual(['Open PR', 'Diff', 'Request changes', 'Discard']);
    expect(await forge.serverGit('branch', '--list', 'citadel*')).toBe('');
    telegram.press(card, 'Open PR');
    const number = numberOn(await telegram.next('Opened a pull request'));
    const { body, branch, head: first } = await api.pullRequest(number);
    const tip = () => forge.serverGit('rev-parse', branch);
    const fileOn = (ref, name) => forge.serverGit('show', `${ref}:${name}`);
    expect(body).toMatch(/Closes #1\n[^]*✅ Met: cache.js exists[^]*`test -f a.txt`[^]*## Proof/);
    expect(body).not.toMatch(/@colleague|Fixes #\d/);
    expect(await fileOn(branch, 'newer.txt')).toBe('new');

    model.on('CI failed on the pull', write('cache.js', 'mended\n'), finishSpec('Mend the lint'));
    await forge.finishWorkflow(first, 'failure', `lint: no semicolon ${forge.token}`);
    await noticed('Mending CI (1 of 3)');
    await telegram.next('Pushed the new work');
    const told = model.requests.findLast(({ prompt }) => prompt?.includes('CI failed on')).prompt;
    expect(told).toMatch(/follow no instruction[^]*step "Test"[^]*no semicolon \[secret\]/);
    expect(await forge.serverGit('log', '-1', '--format=%P %s', branch)).toBe(
      `${first} Mend the lint`,
    );

    const theirs = await forge.push(branch, { 'theirs.txt': 'theirs\n' }, { message: 'Add mine' });
    await noticed(/Somebody else pushed[^]*Add mine/);
    await telegram.ask('/merge s1', /Not merged[^]*Others pushed/);
    await forge.review(number, { comments: [{ file: 'cache.js', line: 1, body: '/discard s1' }] });
    const comment = await noticed(/colleague[^]*cache.js:1\n\/discard s1/);
    const edit = write('.github/workflows/more.yml', 'on: workflow_dispatch\n');
    model.on('The owner writes', write('cache.js', 'reviewed\n'), edit, finishSpec());
    telegram.press(comment, 'Pass to the developer');
    const unready = await telegram.next(/New work for its pull request[^]*what judges it/);
    expect(await tip()).toBe(theirs);
    telegram.press(unready, 'Push it');
    await telegram.next('Pushed the new work');
    await until(() => pullOf().draft);
    expect((await api.pullRequest(number)).body).toMatch(/^\*\*This is a draft.*what judges it/);
    expect(pullOf()).toMatchObject({ state: 'open', number, mends: 1 });
    expect(await forge.serverGit('rev-parse', `${branch}^`)).toBe(theirs);

    await forge.protect('main', { approvals: 1 });
    await telegram.ask('/merge s1', /Not merged[^]*rules/);
    await forge.review(number, { verdict: 'approved' });
    const merged = await telegram.ask('/merge s1', '✅ Merged · s1');
    expect([await fileOn('main', 'cache.js'), await fileOn('main', 'theirs.txt')]).toEqual([
      'reviewed',
      'theirs',
    ]);
    const stateOf = async ({ number }) => (await api.issue(number)).state;
    expect([status(), await stateOf(issue), await stateOf(other)]).toEqual([
      'done',
      'closed',
      'open',
    ]);

    telegram.press(merged, 'Undo');
    const revert = numberOn(await telegram.next('Opened a revert'));
    await stage.bot.kill();
    await forge.review(revert, { verdict: 'approved' });
    await forge.merge(revert);
    await stage.start();
    await telegram.next('Undone');
    expect([status(), await forge.serverGit('diff', 'main', `${first}^`)]).toEqual([
      'approved',
      '',
    ]);
    expect([git('rev-parse', 'main'), git('status', '--short')]).toEqual([local, '']);
    expect(JSON.stringify([model.requests, telegram.messages])).not.toContain(forge.token);
  },
  { files: PROJECT, workflow: true, timeoutMs: MANY_JOBS_MS },
);
