import { chmodSync, existsSync } from 'node:fs';
import {
  finishSpec,
  rolesFile,
  scratchDir,
  testOnForges,
  until,
  writeFiles,
} from '@citadel/test-kit';
import { forgeStage, MANY_JOBS_MS, numberOn, PROJECT } from './forge-stage';
import { gitStage, labels, sh, write } from './git-stage';

testOnForges(
  'a plan becomes a stack through a crash, and follows a squash beneath it, a conflict, a closing and a bad token',
  async (forge) => {
    const issue = await forge.fileIssue('Slow', '');
    const stage = await forgeStage(forge, [
      { id: 's1', issue: issue.url },
      { id: 's2', issue: issue.url, title: 'Tune the cache', after: ['s1'] },
    ]);
    const { telegram, model, api, noticed, status, pullOf } = stage;
    model.on('Implement spec s2', write('cache.js', 'tuned\n'), finishSpec());
    const summary = await telegram.ask('/run all', '2 of 2 ready');
    expect(labels(summary)).toEqual(['Open the stack (2)']);
    telegram.press(summary, 'Open the stack');
    await until(() => forge.serverGit('branch', '--list', 'citadel*'));
    await stage.bot.kill('SIGKILL');
    await stage.start();
    const lower = await api.pullRequest(numberOn(await telegram.next('pull request · s1')));
    const upper = await api.pullRequest(numberOn(await telegram.next('pull request · s2')));
    expect([lower.number, upper.number]).toEqual([2, 3]);
    expect([lower.base, upper.base]).toEqual(['main', lower.branch]);
    expect(upper.body).toContain(`Built on #${lower.number}, to be merged first.\n\nPart of #1`);

    await forge.reportStatus(upper.head, { name: 'lint', state: 'success' });
    await noticed('CI passed · s2');
    await telegram.ask('/merge all', 'Merging through the forge');
    await telegram.next('✅ Merged · s1');
    await telegram.next('Pushed the new work · s2');
    await until(async () => !(await api.pullRequest(upper.number)).body.includes('Built on'));
    expect(await api.pullRequest(upper.number)).toMatchObject({
      base: 'main',
      body: expect.stringContaining('Closes #1'),
    });
    expect(await forge.serverGit('diff', `main...${upper.branch}`)).toMatch(/-cache\n\+tuned$/);
    expect((await api.issue(issue.number)).state).toBe('open');

    await telegram.ask('/status', 'merged when its turn has come');
    await telegram.ask('/stop', 'Took 1 order off');

    const moved = await forge.push('main', { 'cache.js': 'theirs\n' });
    model.on('Conflicts to resolve', write('cache.js', 'both\n'), finishSpec());
    telegram.press(await noticed(/Conflicts with its base[^]*In cache.js/), 'Have it resolved');
    await telegram.next('Pushed the new work · s2');
    for (const commit of [moved, await forge.serverGit('rev-parse', upper.branch)]) {
      await forge.reportStatus(commit, { name: 'lint', state: 'failure' });
    }
    await noticed(/CI failed[^]*lint[^]*fails on the base too/);

    await forge.close(upper.number);
    const closed = await noticed('📪 Pull request closed');
    await until(() => status('s2') === 'approved');
    await forge.expireToken();
    telegram.press(closed, 'Open PR');
    await telegram.next(/Not pushed[^]*token[^]*The work is kept/);
    expect(pullOf('s2')).toMatchObject({ state: 'closed', mends: 0 });
  },
  { files: PROJECT, timeoutMs: MANY_JOBS_MS },
);

test(
  'a plain remote gets the branch on a tap alone, with no hook, also through a crash, and is watched',
  async () => {
    const stage = await gitStage({ files: rolesFile({ checks: ['true'] }) });
    const { telegram, model, git, dir, status } = stage;
    const remote = scratchDir();
    const there = (...args) => git('--git-dir', remote, ...args);
    const hook = (path, script) => {
      writeFiles('/', { [path]: `#!/bin/sh\n${script}\n` });
      chmodSync(path, 0o755);
    };
    git('init', '--bare', remote);
    git('remote', 'add', 'origin', remote);
    git('commit', '--allow-empty', '-m', 'Newer');
    git('push', '--set-upstream', 'origin', 'main');
    git('reset', '--hard', 'HEAD^');
    git('commit', '--allow-empty', '-m', 'Private');
    hook(`${dir}/.git/hooks/pre-push`, `touch ${dir}/hook-ran`);

    const card = await telegram.ask('/run s1 on main', 'Ready to merge · s1');
    await telegram.next('1 commit behind origin');
    expect(labels(card).slice(0, 3)).toEqual(['Merge', 'Diff', 'Open PR']);
    await telegram.ask('/pr s1', /Not pushed[^]*Push main first/);
    git('push', '--no-verify', '--force', 'origin', 'main');

    hook(`${remote}/hooks/pre-receive`, 'echo Not on Fridays >&2; exit 1');
    await telegram.ask('/pr s1', /Not on Fridays[^]*A rule of the repository[^]*work is kept/);
    hook(`${remote}/hooks/pre-receive`, 'true');
    hook(`${remote}/hooks/post-receive`, `kill -9 ${stage.bot.child.pid}`);
    telegram.say('/pr s1');
    await stage.bot.exited;
    hook(`${remote}/hooks/post-receive`, 'true');
    await stage.start();
    await telegram.next('📬 Pushed · s1');
    const branch = there('for-each-ref', '--format=%(refname:short)', 'refs/heads/citadel-job');
    expect(there('rev-list', '--count', `main..${branch}`)).toBe('1');

    model.on('The owner writes', sh('echo x > .gitlab-ci.yml'), finishSpec());
    await telegram.ask('add CI', /Waits for your tap[^]*\.gitlab-ci\.yml/, { replyTo: card });
    const who = ['-c', 'user.name=Colleague', '-c', 'user.email=colleague@example.com'];
    const squash = there(...who, 'commit-tree', `${branch}^{tree}`, '-p', 'main', '-m', 'Squashed');
    there('update-ref', 'refs/heads/main', squash);
    telegram.say('/status');
    await telegram.next(new RegExp(`Merged · s1[^]*${squash.slice(0, 7)}[^]*never pushed`));
    expect([status(), existsSync(`${dir}/hook-ran`)]).toEqual(['done', false]);
    expect(git('show', `${branch}:.gitlab-ci.yml`)).toBe('x');
  },
  MANY_JOBS_MS,
);
