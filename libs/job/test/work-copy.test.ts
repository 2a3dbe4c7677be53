import { chmodSync, existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readEvidence, readEvidenceDiff } from '@citadel/spec-store';
import { scratchDir, scratchRepository, testWithSandbox, writeFiles } from '@citadel/test-kit';
import { discardJob, mergeJob, undoMerge } from '../src';
import { finishedJob, read, sh } from './fixture';

const COMMIT = 'git -c user.name=a -c user.email=a@example.com commit -q';

test("a job starts from the commit, and leaves the owner's checkout and branches alone", async () => {
  const { dir, git } = scratchRepository({ answer: '1', other: 'committed' });
  const head = git('rev-parse', 'HEAD');
  writeFiles(dir, { other: 'uncommitted' });
  const { commit, paths } = await finishedJob(dir, (cwd) => {
    expect(sh(cwd, 'cat other; git status --short; git log --format=%s')).toBe(
      'committedFirst commit\n',
    );
    sh(cwd, `printf 2 > answer; ${COMMIT} -am mine; git update-ref refs/heads/main HEAD`);
  });
  expect(paths).toEqual(['answer']);
  expect(git('rev-parse', 'main', 'citadel-job/job-1', `${commit}^`)).toBe(
    [head, commit, head].join('\n'),
  );
  expect(git('status', '--short')).toBe('M other');
});

test('modes, links, binary files, odd names and files that become folders are all captured', async () => {
  const { dir, git } = scratchRepository({ run: 'x', file: 'x', 'folder/a': 'x', 'linked/a': 'x' });
  const { commit, order, host } = await finishedJob(dir, (cwd) => {
    chmodSync(join(cwd, 'run'), 0o755);
    for (const name of ['file', 'folder', 'linked']) rmSync(join(cwd, name), { recursive: true });
    symlinkSync('file', join(cwd, 'linked'));
    writeFiles(cwd, { 'file/a': 'y', folder: 'y', '-a *\n"ü': new Uint8Array([0, 255]) });
  });
  expect(git('ls-tree', '-r', '--format=%(objectmode)', commit).split('\n')).toEqual([
    '100644',
    '100644',
    '100644',
    '120000',
    '100755',
  ]);
  expect(await mergeJob(order, { commit }, host)).toMatchObject({ outcome: 'merged' });
  expect([git('status', '--short'), read(dir, 'folder'), read(dir, 'file/a')]).toEqual([
    '',
    'y',
    'y',
  ]);
  expect(await undoMerge(order)).toMatchObject({ outcome: 'undone' });
  expect([git('status', '--short'), git('diff', 'HEAD~2')]).toEqual(['', '']);
});

test('what setup, checks and the sandbox leave behind is no part of the result', async () => {
  const { dir } = scratchRepository({ answer: '1', lock: '1' });
  const { paths } = await finishedJob(
    dir,
    (cwd) => {
      writeFiles(cwd, {
        answer: '2',
        'report.txt': 'again',
        'packages/b': 'more',
        '__init__.py': '',
      });
      writeFileSync(join(cwd, '.bashrc'), '', { mode: 0o444 });
    },
    {
      setup: ['mkdir packages; echo a > packages/a; echo 2 > lock'],
      checks: ['date > report.txt'],
    },
  );
  expect(paths).toEqual(['__init__.py', 'answer']);
});

test('a generated file lands when the spec names it, and not when it only names a folder above it', async () => {
  const { dir } = scratchRepository({ 'src/a': '1' });
  const setup = ['mkdir src/cache out; touch src/cache/junk out/junk out/schema'];
  const { paths } = await finishedJob(dir, {}, { setup, spec: { files: ['src', 'out/schema'] } });
  expect(paths).toEqual(['out/schema']);
});

test('a result cannot pass thanks to an ignored file', async () => {
  const { dir } = scratchRepository({ '.gitignore': 'local\n' });
  const { evidence } = await finishedJob(
    dir,
    { answer: '2', local: '' },
    { spec: { checks: ['test -e local'] } },
  );
  expect(evidence.outcome).toBe('checks-failed');
});

test('the base keeps its say in inferred checks, and a change to their script is flagged', async () => {
  const { dir } = scratchRepository({ Makefile: 'test:\n\ttrue\n' });
  const { evidence } = await finishedJob(
    dir,
    { Makefile: 'check:\n\ttrue\n' },
    { checks: undefined },
  );
  expect(evidence.plan).toEqual({
    checks: ['make check', 'make test'],
    setup: [],
    inferred: { checks: true, setup: true },
  });
  expect(evidence.changes?.checkScripts).toEqual(['Makefile']);
  expect(evidence.outcome).toBe('checks-failed');
});

test("the project's checks run once on a base commit, and a missing command is no failure before", async () => {
  const { dir } = scratchRepository({ answer: '1' });
  const changes = {
    cacheDir: scratchDir(),
    checks: ['grep 2 answer'],
    spec: { checks: ['./prove'] },
  };
  const work = (cwd: string) => sh(cwd, 'echo 2 > answer; echo true > prove; chmod +x prove');
  const [first, second] = [
    await finishedJob(dir, work, changes),
    await finishedJob(dir, work, { ...changes, dir: join(scratchDir(), 'job-2') }),
  ];
  expect(first.steps()).toContain('Checking the base: grep 2 answer');
  expect(second.steps()).not.toContain('Checking the base: grep 2 answer');
  expect(second.evidence.checks.map(({ verdict }) => verdict)).toEqual(['fixed', 'passes']);
});

test("a check is ended at its time limit, and cannot write the owner's repository or the job's records", async () => {
  const { dir } = scratchRepository({ answer: '1' });
  const slow = await finishedJob(
    dir,
    { slow: '' },
    { checks: ['! test -e slow || sleep 600'], checkTimeoutMs: 500 },
  );
  expect(slow.evidence.checks).toMatchObject([{ after: { result: 'timed-out' }, blocks: true }]);
  const { order } = await finishedJob(
    dir,
    { a: '' },
    { checks: [`touch '${dir}/out' '${dir}/.git/out' ../out`] },
  );
  expect(
    [dir, join(dir, '.git'), order.dir].filter((folder) => existsSync(join(folder, 'out'))),
  ).toEqual([]);
});

test('no hook, filter or monitor that a worker could have planted runs', async () => {
  const ran = join(scratchDir(), 'ran');
  const { dir, git, commit: ownerCommits } = scratchRepository({ answer: '1' });
  const script = `#!/bin/sh\ntouch ${ran}\ncat\n`;
  const hooks = [
    'reference-transaction',
    'post-index-change',
    'post-checkout',
    'post-merge',
    'pre-commit',
  ];
  git('update-index', '--add', '--cacheinfo', `160000,${git('rev-parse', 'HEAD')},module`);
  sh(dir, 'mkdir module');
  ownerCommits({
    'shared.config': `[filter "shared"]\nclean = touch ${ran}\n`,
    ...Object.fromEntries(hooks.map((name) => [`.husky/${name}`, script])),
  });
  sh(
    dir,
    'chmod +x .husky/*; git config core.hooksPath .husky; git config include.path ../shared.config',
  );
  const plant = `git config filter.own.clean "touch ${ran}"; git config core.fsmonitor "touch ${ran}"; echo '* filter=own' > .gitattributes`;
  const { order, host, commit, paths } = await finishedJob(dir, (cwd) => {
    for (const nested of ['nested', 'module']) {
      sh(
        cwd,
        `git init -q ${nested}; cd ${nested}; echo 1 > a; git add a; ${COMMIT} -m a; ${plant}; echo 2 > a`,
      );
    }
    sh(cwd, `${plant}; echo 'answer filter=shared' >> .gitattributes; echo 2 > answer`);
  });
  expect(paths).toEqual(expect.arrayContaining(['answer', 'nested/a']));
  expect(await mergeJob(order, { commit }, host)).toMatchObject({ outcome: 'merged' });
  expect(existsSync(ran)).toBe(false);
});

test("the owner's filters apply, from the owner's copy of their script", async () => {
  const { dir, git, commit: ownerCommits } = scratchRepository({ 'rot.sh': 'tr a-z n-za-m' });
  for (const way of ['clean', 'smudge']) git('config', `filter.rot.${way}`, 'sh ./rot.sh');
  ownerCommits({ '.gitattributes': '*.rot filter=rot', 'a.rot': 'hello' });
  const { commit } = await finishedJob(dir, (cwd) => {
    expect(read(cwd, 'a.rot')).toBe('hello');
    writeFiles(cwd, { 'a.rot': 'abc', 'rot.sh': 'echo planted' });
  });
  expect(git('show', `${commit}:a.rot`)).toBe('nop');
});

test('a kept job survives rewritten history, a deleted branch and git gc', async () => {
  const { dir, git } = scratchRepository({ answer: '1' });
  const { order, host, commit, copy } = await finishedJob(dir, { answer: '2' });
  git('commit', '--amend', '--message', 'Rewritten');
  git('branch', '-D', 'citadel-job/job-1');
  git('reflog', 'expire', '--expire=now', '--all');
  git('gc', '--prune=now');
  expect(sh(copy, 'git show HEAD:answer')).toBe('1');
  expect(await mergeJob(order, { commit }, host)).toMatchObject({ outcome: 'merged' });
  expect(git('log', '--format=%s')).toBe('Answer with two\nRewritten');
});

test('discarding removes the work copy and every ref, and keeps the evidence without its secrets', async () => {
  const { dir, git } = scratchRepository({ answer: '1' });
  const { order, host, commit } = await finishedJob(
    dir,
    { answer: 'hunter2' },
    { checks: ['cat answer'] },
  );
  await discardJob(order);
  await discardJob(order);
  expect([existsSync(order.dir), git('for-each-ref', '--format=%(refname)')]).toEqual([
    false,
    'refs/heads/main',
  ]);
  expect(await readEvidence(order.stateDir, order.spec.id)).toMatchObject({
    ending: { how: 'discarded' },
    checks: [{ after: { output: '[secret]' } }],
  });
  expect(await readEvidenceDiff(order.stateDir, order.spec.id)).toContain('+[secret]');
  expect(readdirSync(order.cacheDir).join()).not.toContain('spare-');
  expect(await mergeJob(order, { commit }, host)).toEqual({ outcome: 'stale' });
});

test("a job's branch that the owner has committed to outlives the job", async () => {
  const { dir, git, commit } = scratchRepository({ answer: '1' });
  const { order } = await finishedJob(dir, { answer: '2' });
  git('switch', 'citadel-job/job-1');
  const mine = commit({ answer: '3' });
  git('switch', 'main');
  await discardJob(order);
  expect(git('rev-parse', 'citadel-job/job-1')).toBe(mine);
});

test('submodules are there at their pinned commits, nested ones too, and stay as they are', async () => {
  const inner = scratchRepository({ deep: 'deep' });
  const library = scratchRepository({ version: 'pinned' });
  const { dir, git, commit } = scratchRepository({ answer: '1' });
  const submodule = ['-c', 'protocol.file.allow=always', 'submodule'];
  library.git(...submodule, 'add', inner.dir, 'inner');
  library.commit();
  git(...submodule, 'add', library.dir, 'vendor/my lib');
  git(...submodule, 'add', inner.dir, 'unfetched');
  git(...submodule, 'update', '--init', '--recursive');
  commit();
  git(...submodule, 'deinit', '--force', 'unfetched');
  writeFiles(dir, { 'vendor/my lib/version': 'uncommitted' });

  const { evidence, paths } = await finishedJob(
    dir,
    { answer: '2', 'vendor/my lib/version': 'edited' },
    { checks: ['cat vendor/*/version vendor/*/inner/deep'] },
  );
  expect([paths, evidence.checks[0]?.after.output]).toEqual([['answer'], 'pinneddeep']);
});

testWithSandbox('Python is told to leave no bytecode, which would land with the work', async () => {
  const { dir } = scratchRepository({ answer: '1' });
  const checks = ['printenv PYTHONDONTWRITEBYTECODE'];
  const { evidence } = await finishedJob(dir, { answer: '2' }, { checks });
  expect(evidence.checks[0]?.after.output).toBe('1\n');
});
