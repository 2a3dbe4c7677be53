import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { scratchDir, scratchRepository } from '@citadel/test-kit';
import { inCleanCopy } from '../src/git/clean-copy';
import { openRepository } from '../src/git/repository';
import { read, sh } from './fixture';

/** Every name, kind, mode, link and content, and what git makes of the folder. */
const LISTING = `find . -name .git -prune -print -o -exec ls -ld {} + | awk '{print $1, $9, $11}' | sort
  find . -path ./.git -prune -o -type f -links 1 -exec cksum {} + | sort
  git log --format=%s; git config --list --local; git status --short --ignored`;

const FILES = {
  '.gitignore': 'ignored\n',
  ...Object.fromEntries(
    ['same', 'forged', 'mode', 'shared', 'gone', 'old', 'file'].map((name) => [`src/${name}`, '1']),
  ),
  ...Object.fromEntries(['a', 'b', 'linked', 'locked'].map((dir) => [`${dir}/sub/x`, dir[0]])),
  'moved/only-here': '1',
};

async function lender(dir: string) {
  const home = scratchDir();
  const lend = async (commit: string, script: string, cacheDir?: string) =>
    inCleanCopy(await openRepository(dir), { commit, dir: scratchDir(), cacheDir }, async (copy) =>
      sh(copy.root, script),
    );
  return {
    fresh: (commit: string, script: string) => lend(commit, script),
    reused: (commit: string, script: string) => lend(commit, script, home),
    spares: () => readdirSync(home).filter((name) => name.startsWith('spare-')),
  };
}

test('a copy that is updated in place equals a new one, whatever was done in it', async () => {
  const { dir, git, commit } = scratchRepository(FILES);
  const first = git('rev-parse', 'HEAD');
  git('rm', '--quiet', 'src/old', 'src/file');
  const second = commit({ 'src/new': '2', 'src/file/inner': '2' });
  const outside = scratchDir({ 'sub/x': 'theirs' });
  const { fresh, reused, spares } = await lender(dir);

  await reused(
    first,
    `cp -p src/forged was; printf 9 > src/forged; touch -r was src/forged
    chmod 600 src/mode; ln src/shared '${outside}/shared'; rm src/gone
    mkdir -p ignored/deep src/empty src/.git; touch ignored/deep/x src/ignored "$(printf 'src/\\377')" || true
    mkfifo src/pipe; git config user.name Planted
    mv a/sub swap; mv b/sub a/sub; mv swap b/sub
    rm src/file; mv moved src/file
    rm -r linked; ln -s '${outside}' linked
    touch locked/sub/left; chmod 500 locked/sub; chmod 777 locked`,
  );

  expect(spares()).toHaveLength(1);
  expect(await reused(second, LISTING)).toBe(await fresh(second, LISTING));
  expect([read(outside, 'sub/x'), spares().length]).toEqual(['theirs', 1]);
});

test('files are written anew when attributes or settings change how git writes them', async () => {
  const { dir, git, commit } = scratchRepository({ 'src/a.txt': 'one\n', 'z.txt': '' });
  const { reused } = await lender(dir);
  const plain = git('rev-parse', 'HEAD');
  const text = (at: string) => reused(at, 'cat src/a.txt');

  expect(await text(plain)).toBe('one\n');
  expect(await text(commit({ '.gitattributes': '*.txt eol=crlf\n' }))).toBe('one\r\n');
  expect(await text(plain)).toBe('one\n');
  git('config', 'core.autocrlf', 'true');
  expect(await text(plain)).toBe('one\r\n');
});

test('an untouched file is not written again, and a damaged spare is dropped', async () => {
  const { dir, git } = scratchRepository({ 'src/a': '1' });
  const commit = git('rev-parse', 'HEAD');
  const [repository, cacheDir] = [await openRepository(dir), scratchDir()];
  const run = (script: string) =>
    inCleanCopy(repository, { commit, dir: scratchDir(), cacheDir }, async ({ root }) =>
      sh(root, script),
    );
  const changedAt = `'${process.execPath}' -p 'fs.statSync("src/a").ctimeMs'`;

  // One that was written in the clock's last tick before the commands began counts as touched.
  const times = [await run(changedAt)];
  while (times.length < 20 && times.at(-1) !== times.at(-2)) times.push(await run(changedAt));
  expect(times.at(-1)).toBe(times.at(-2));

  const [spare] = readdirSync(cacheDir).filter((name) => name.startsWith('spare-'));
  sh(join(cacheDir, spare), 'echo broken > checkout.index; touch checkout/left');
  expect(await run('ls; cat src/a')).toBe('src\n1');
});
