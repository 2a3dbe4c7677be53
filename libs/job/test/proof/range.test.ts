import { scratchRepository, writeFiles } from '@citadel/test-kit';
import { openRepository } from '../../src/git/repository';
import { resolveRange } from '../../src/proof/range';
import '../git/isolate';

/** `work` left main after its second commit, and main has moved on. */
function branched() {
  const repository = scratchRepository({ a: '1' });
  const { dir, git, commit } = repository;
  const fork = commit({ a: '2' });
  commit({ a: '3' });
  git('switch', '--quiet', '--create', 'work', fork);
  const tip = commit({ b: '1' });
  const range = async (text?: string) => resolveRange(await openRepository(dir), text);
  const track = (name: string, at: string) => {
    git('remote', 'add', 'origin', dir);
    git('update-ref', `refs/remotes/origin/${name}`, at);
    git('branch', '--set-upstream-to', `origin/${name}`);
  };
  return { ...repository, fork, tip, range, track };
}

test.each([undefined, 'main', 'main..', 'main..work', 'main...work', '..work'])(
  'the range %s starts where the branch left main',
  async (text) => {
    const { fork, tip, range } = branched();
    expect(await range(text)).toEqual({
      base: { name: 'main', commit: fork },
      head: { name: 'work', commit: tip },
      uncommitted: false,
    });
  },
);

test('a branch that has been pushed is still compared with main', async () => {
  const { tip, range, track } = branched();
  track('work', tip);
  expect((await range()).base.name).toBe('main');
});

test('an upstream that is nearer than main is the base', async () => {
  const { tip, range, track, commit } = branched();
  track('develop', tip);
  commit({ c: '1' });
  expect((await range()).base).toEqual({ name: 'origin/develop', commit: tip });
});

test('on main, the change is what has not been pushed', async () => {
  const { git, fork, range, track } = branched();
  git('switch', '--quiet', 'main');
  track('main', fork);
  expect((await range()).base).toEqual({ name: 'origin/main', commit: fork });
});

test('uncommitted work counts only without a head, and holds no packages or env files', async () => {
  const { dir, git, tip, range } = branched();
  writeFiles(dir, { b: '2', c: '1', '.env': 'KEY=1', 'node_modules/x/index.js': '' });
  const { head, uncommitted } = await range();
  expect(uncommitted).toBe(true);
  expect(git('diff', '--name-only', tip, head.commit)).toBe('b\nc');
  expect((await range('main..HEAD')).head.commit).toBe(tip);
});

test.each([
  ['a..b..c', 'bad-range'],
  ['--all..work', 'bad-range'],
  ['main..gone', 'bad-range'],
  ['work..work', 'no-changes'],
])('%s is refused as %s', async (text, code) => {
  await expect(branched().range(text)).rejects.toMatchObject({ code });
});
