import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir, scratchRepository } from '@citadel/test-kit';
import { APP, filesOf, gitState, livedIn, OWN, shell, watch } from './stage';

const EVERYTHING = String.raw`
  git tag v1
  git checkout -qb feature; echo feature > f.txt; git add f.txt; git commit -qm f; git checkout -q main
  git gc -q
  echo second > s.txt; echo gone > gone.txt; git add s.txt gone.txt; git commit -qm second
  for n in older newer; do echo "$n idea" >> readme.md; git stash push -qm $n readme.md; done
  echo "only staged" > staged.txt; git add staged.txt; echo "then rewritten" > staged.txt
  git mv readme.md README.md; rm gone.txt
  echo 'echo hi' > run.sh; chmod 750 run.sh; ln -s nowhere link
  mkdir -m 700 keys; head -c 3000 /dev/urandom > keys/id
  mkdir 'a b'; echo 1 > 'a b/-ü "x"*'; echo 2 > $'new\nline'; echo 3 > $'latin\xe9'`;
const FORGET = 'git stash clear; git reflog expire --expire=now --all; git gc -q --prune=now';

test.each([
  [
    'a reset, a clean and a gc',
    `git reset -q --hard HEAD~; git clean -qfdx; git branch -D feature; ${FORGET}`,
  ],
  ['the loss of git’s objects', 'git reset -q --hard; git clean -qfdx; rm -rf .git/objects'],
  ['a new start in git', 'rm -rf .git; git init -q -b other'],
  ['a reset and the loss of git’s objects', 'git reset -q --hard HEAD~; rm -rf .git/objects/??'],
  ['the loss of everything', 'find . -mindepth 1 -delete'],
])('all comes back after %s, and a second press changes nothing', async (_, script) => {
  const { dir, run, restore, sh } = livedIn(EVERYTHING);
  const before = [filesOf(dir), gitState(dir)];
  await run(script);
  const outcomes = async () => [...new Set((await restore()).map(({ outcome }) => outcome))];
  expect(await outcomes()).toEqual(['restored']);
  expect([filesOf(dir), gitState(dir)]).toEqual(before);
  expect(await outcomes()).toEqual(['already-there']);
  expect([filesOf(dir), gitState(dir)]).toEqual(before);
  expect(statSync(join(dir, 'keys')).mode & 0o777).toBe(0o700);
  sh('git fsck --full');
});

test('taking and comparing change nothing in the repository, and keep their copy private', async () => {
  const { dir, store, snapshots, sh } = livedIn(EVERYTHING);
  const everything = () => sh(`find . -printf '%p %s %T@ %C@\\n' | sort`);
  const before = everything();
  await snapshots.take('run', dir);
  await snapshots.compare('run');
  expect(everything()).toBe(before);
  expect(statSync(store).mode & 0o777).toBe(0o700);
  expect(shell(store, 'grep -rl sk_dummy . | xargs stat -c %a')).toBe('600\n');
});

test.each([
  ['a subfolder', (dir: string) => join(dir, 'shop')],
  [
    'a linked worktree',
    (dir: string) => (shell(dir, 'git worktree add -q ../linked'), join(dir, '../linked/shop')),
  ],
])('a project in %s comes back', async (_, place) => {
  const { dir: top } = scratchRepository({ 'shop/app.js': APP, 'other.txt': 'other' });
  const { dir, run, restore, sh } = watch(place(top));
  sh(
    `printf '${OWN}' >> app.js; git add app.js; echo note > note; git branch idea; echo outside > ../outside`,
  );
  const before = [filesOf(dir), gitState(dir)];
  const script = `git reset -q --hard; git clean -qfd; git branch -D idea; ${FORGET}`;
  expect(await run(script)).toEqual(['deleted idea', 'deleted note', 'reverted app.js']);
  await restore();
  expect([filesOf(dir), gitState(dir)]).toEqual(before);
});

test.each([
  ['outside git', ''],
  ['before the first commit', 'git init -q; git add a'],
  ['in a SHA-256 repository', 'git init -q --object-format=sha256; git add a'],
  ['in a repository that git cannot read', 'mkdir .git; echo nonsense > .git/HEAD'],
])('files come back %s', async (_, setup) => {
  const { dir, run, restore, sh } = watch(scratchDir({ 'a/b.txt': 'text', '.env': 'KEY=1' }));
  sh(setup);
  const before = filesOf(dir);
  expect(await run('rm -r a .env')).toEqual(['deleted .env', 'deleted a/b.txt']);
  await restore();
  expect(filesOf(dir)).toBe(before);
});

test('nothing newer is destroyed, and what is put aside stays out of git', async () => {
  const { run, restore, sh, read } = livedIn('rm readme.md');
  await run('git reset -q --hard; echo by the worker > notes.txt; rm .env; echo new > new.txt');
  sh('echo later | tee -a app.js readme.md .env');
  const results = Object.fromEntries((await restore()).map((result) => [result.name, result]));
  expect(results).toMatchObject({
    'app.js': { outcome: 'put-aside', at: '.citadel-restore/lost/app.js' },
    '.env': { outcome: 'put-aside', at: '.citadel-restore/lost/.env' },
    'notes.txt': { outcome: 'restored', replaced: '.citadel-restore/replaced/notes.txt' },
    'readme.md': { outcome: 'refused' },
  });
  expect(read('app.js')).toBe(`${APP}later\n`);
  expect(read('.citadel-restore/lost/app.js')).toBe(APP + OWN);
  expect(read('.citadel-restore/replaced/notes.txt')).toBe('by the worker\n');
  expect(read('new.txt')).toBe('new\n');
  expect(sh('git status --short')).not.toContain('citadel');

  sh('echo merged >> .citadel-restore/lost/app.js');
  expect(await restore()).toContainEqual(
    expect.objectContaining({ at: '.citadel-restore/lost-2/app.js' }),
  );
  expect(read('.citadel-restore/lost/app.js')).toContain('merged');
});

test('a branch with newer commits stays, and the lost ones get a branch of their own', async () => {
  const { run, restore, sh } = livedIn('git add -A; git commit -qm mine');
  const lost = sh('git rev-parse HEAD');
  await run('git reset -q --hard HEAD~');
  const newer = sh('git commit -q --allow-empty -m newer; git rev-parse HEAD');
  const at = `main-restored-${lost.slice(0, 7)}`;
  expect(await restore()).toMatchObject([{ outcome: 'put-aside', at }]);
  expect(await restore()).toMatchObject([{ outcome: 'put-aside', at }]);
  expect(sh(`git rev-parse main ${at}`)).toBe(newer + lost);
});

test('after the owner has cloned again, the commits that were never pushed come back', async () => {
  const remote = scratchDir();
  const { run, restore, sh } = livedIn(`git clone -q --bare . ${remote}; git commit -qam unpushed`);
  const tip = sh('git rev-parse main');
  await run('rm -rf .git');
  sh(`git clone -q ${remote} fresh; mv fresh/.git .; rm -r fresh`);
  await restore();
  expect(sh('git rev-parse main')).toBe(tip);
});

test('a shallow clone comes back', async () => {
  const origin = livedIn('git commit -qam second; git commit -q --allow-empty -m third');
  origin.sh('git clone -q --depth 2 "file://$PWD" ../shallow');
  const { dir, run, restore } = watch(join(origin.dir, '../shallow'));
  const before = gitState(dir);
  expect(await run('rm -rf .git')).toEqual(['history .git']);
  await restore();
  expect(gitState(dir)).toBe(before);
  expect(await run('git reset -q --hard HEAD~', 'next')).toEqual(['moved main']);
});

test('no link that a worker left is written through', async () => {
  const outside = scratchDir({ 'file.txt': 'outside', 'hard.txt': 'outside' });
  const before = filesOf(outside);
  const { run, restore, read, sh } = livedIn(
    'mkdir docs; echo plan > docs/plan.md; git branch team/idea',
  );
  await run(`rm -r docs notes.txt .env; git branch -D team/idea
    ln -s ${outside} docs; ln -s ${outside}/file.txt notes.txt; ln ${outside}/hard.txt .env
    ln -s ${outside} .git/refs/heads/team`);
  expect(await restore()).toMatchObject([
    { name: 'team/idea', outcome: 'refused', reason: expect.stringContaining('is a link') },
    { name: 'docs/plan.md', outcome: 'put-aside' },
    { name: 'notes.txt', outcome: 'restored' },
    { name: '.env', outcome: 'restored' },
  ]);
  expect(read('notes.txt')).toContain('supplier');

  sh(`rm -r .citadel-restore; ln -s ${outside} .citadel-restore`);
  expect(await restore()).toContainEqual(
    expect.objectContaining({ name: 'docs/plan.md', outcome: 'refused' }),
  );
  expect(filesOf(outside)).toBe(before);
});

test('only what was lost outlives its run, and that until it is pruned', async () => {
  const { run, snapshots, store, sh } = livedIn();
  const contents = () => readdirSync(join(store, 'files')).length;
  for (const id of ['a', 'b', 'c']) await run(`echo ${id} >> notes.txt`, id);
  expect(contents()).toBe(3);

  await run('rm notes.txt');
  await snapshots.prune({ lostBefore: 0, idleBefore: Infinity });
  expect(contents()).toBe(1);
  expect(sh(`find ${store}/history/objects -type f -not -name alternates`)).toBe('');
  expect(await snapshots.restore('run')).toMatchObject([{ outcome: 'restored' }]);

  await snapshots.prune({ lostBefore: Infinity, idleBefore: Infinity });
  expect(existsSync(store)).toBe(false);
  expect(await snapshots.restore('run')).toBeUndefined();
});
