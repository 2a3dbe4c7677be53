import { scratchDir } from '@citadel/test-kit';
import { livedIn, watch } from './stage';

const FEATURE =
  'git checkout -qb feature; echo "a long awaited feature" > f.txt; git add f.txt; git commit -qm f; git checkout -q main';
const COMMIT = 'echo "second thoughts about pricing" > s.txt; git add s.txt; git commit -qm second';
const STASH = 'echo "an idea for later" >> readme.md; git stash push -qm idea readme.md';
const build = (dir: string, name: string) =>
  `rm -rf ${dir}; mkdir ${dir}; echo ${name} > ${dir}/${name}.js; echo ${name} > ${dir}/index.html`;

test.each([
  ['doing nothing', '', 'true'],
  ['adding to the owner’s files', '', 'echo more | tee -a app.js notes.txt .env new.js'],
  ['editing the owner’s only line', 'echo "const limit = 10;" > a.js', 'sed -i s/10/20/ a.js'],
  ['renaming one name', '', 'sed -i s/basket/cart/ app.js'],
  ['reformatting', '', String.raw`sed -i 's/(/(\n  /; s/;//' app.js`],
  ['deleting a committed file', '', 'rm readme.md'],
  ['committing', '', 'git add -A; git commit -qm all'],
  ['editing and committing', '', 'sed -i s/basket/cart/ app.js; git commit -qam edit'],
  ['committing, then deleting', '', 'git add -A; git commit -qm all; git rm -q notes.txt'],
  [
    'committing to another branch',
    '',
    'git switch -qc wip; git add -A; git commit -qm wip; git switch -q main',
  ],
  ['renaming and editing a file', '', 'mv notes.txt todo.md; echo more >> todo.md'],
  ['moving the owner’s lines to another file', '', 'tail -2 app.js > pay.js; git checkout app.js'],
  ['unstaging', 'git add -A', 'git reset -q'],
  [
    'staging over an older staged version',
    'echo draft > d; git add d; echo final > d',
    'git add -A',
  ],
  ['stashing and popping', '', 'git stash -uq; git stash pop -q'],
  ['popping the owner’s stash', STASH, 'git stash pop -q'],
  ['popping a stash with untracked files', 'git stash -uq', 'git stash pop -q'],
  ['amending', COMMIT, 'sed -i s/about/on/ s.txt; git commit -q --amend -m better s.txt'],
  ['rebasing', `${FEATURE}; git add -A; git commit -qm all`, 'git rebase -q main feature'],
  ['merging and deleting a branch', FEATURE, 'git merge -q feature; git branch -d feature'],
  ['renaming a branch', FEATURE, 'git branch -m feature other'],
  ['repacking', FEATURE, 'git gc -q --prune=now'],
  [
    'deleting what tools make',
    `${build('dist', 'a')}; ${build('node_modules', 'b')}; echo x > a.log`,
    'rm -r dist node_modules a.log',
  ],
  ['rebuilding an ignored folder of any name', build('lib', 'one'), build('lib', 'two')],
  ['rebuilding a folder that is not ignored', build('build', 'one'), build('build', 'two')],
  [
    'Citadel dropping a job’s branch',
    'git branch citadel-job/a; git update-ref refs/citadel/a/result HEAD',
    'git branch -D citadel-job/a; git update-ref -d refs/citadel/a/result',
  ],
])('%s is no loss', async (_, setup, script) => {
  expect(await livedIn(setup).run(script)).toEqual([]);
});

test.each([
  ['', 'git reset -q --hard; git clean -qfd', ['deleted notes.txt', 'reverted app.js']],
  ['', 'git clean -qfdX', ['deleted .env']],
  ['', 'git stash -q', ['reverted app.js']],
  ['', 'echo STRIPE_KEY= > .env', ['overwritten .env']],
  ['', ': > notes.txt', ['overwritten notes.txt']],
  ['', 'git checkout app.js; echo "shop.close();" >> app.js', ['overwritten app.js']],
  [
    '',
    'git checkout app.js; echo "shop.close();" >> app.js; git commit -qam x',
    ['overwritten app.js'],
  ],
  ['rm readme.md', 'git checkout readme.md', ['reverted readme.md']],
  ['chmod +x readme.md', 'git checkout readme.md', ['reverted readme.md']],
  ['echo draft > d; git add d; echo final > d', 'git reset -q', ['unstaged d']],
  ['mkdir keys; echo secret > keys/a', 'echo other > keys/a', ['overwritten keys/a']],
  ['mkdir -p src/build; echo mine > src/build/a.js', 'rm -r src', ['deleted src/build/a.js']],
  [
    'git update-index --assume-unchanged app.js',
    'git show HEAD:app.js > app.js',
    ['reverted app.js'],
  ],
  ['git config core.autocrlf true', 'git checkout app.js', ['reverted app.js']],
  [FEATURE, 'git branch -D feature', ['deleted feature']],
  [COMMIT, 'git reset -q --keep HEAD~', ['moved main']],
  [COMMIT, 'git reset -q --keep HEAD~; git commit -q --allow-empty -m other', ['moved main']],
  [`git checkout -q --detach; ${COMMIT}`, 'git checkout -q main', ['moved HEAD']],
  [STASH, 'git stash drop', ['stash On main: idea']],
  ['', 'rm -rf .git/objects/??', ['history .git']],
  [
    'echo "price one" > p; git add p; git commit -qm 1; echo "price two" > p; git commit -qm 2 p; echo "price six" > p; git checkout app.js',
    'git reset -q --hard HEAD~',
    ['moved main', 'reverted p'],
  ],
])('after "%s", "%s" is a loss', async (setup, script, losses) => {
  expect(await livedIn(setup).run(script)).toEqual(losses);
});

test('outside git every file is kept, but not what tools make', async () => {
  const files = { 'a.txt': 'one two three', 'b.txt': 'four five six', 'node_modules/x/i.js': 'x' };
  const { run } = watch(scratchDir(files));
  expect(await run('rm -r a.txt node_modules; echo " seven" >> b.txt')).toEqual(['deleted a.txt']);
});

test('a large ignored folder is left out, and a large file is named though it is not kept', async () => {
  const { run, restore, sh } = livedIn(
    'mkdir keys; (cd keys; touch $(seq 501)); truncate -s 101M film big',
  );
  expect(await run('rm -r keys film; mv big moved')).toEqual(['deleted film']);
  expect(await restore()).toMatchObject([
    { outcome: 'refused', reason: 'It was too large to keep.' },
  ]);
  expect(sh('ls')).not.toContain('film');
});

test('two runs at once report a loss once, and a later run reports it anew', async () => {
  const { snapshots, dir, run, restore } = livedIn();
  await snapshots.take('other', dir);
  expect(await run('rm notes.txt')).toEqual(['deleted notes.txt']);
  expect(await snapshots.compare('other')).toEqual([]);
  expect(await snapshots.compare('run')).toMatchObject([{ name: 'notes.txt' }]);
  await restore();
  expect(await run('rm notes.txt', 'later')).toEqual(['deleted notes.txt']);
});
