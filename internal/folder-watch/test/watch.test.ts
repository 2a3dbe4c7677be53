import { existsSync, linkSync, readFileSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onCleanUp, scratchDir, until, writeFiles } from '@citadel/test-kit';
import { watchPaths } from '../src';

const FILE = 'a/b/c/file';

/** Gives a function that waits until a call of `onChange` has found that text in the file. */
function watching(root: string) {
  const file = join(root, FILE);
  let seen: string | undefined;
  const onChange = () => (seen = existsSync(file) ? readFileSync(file, 'utf8') : undefined);
  onCleanUp(watchPaths({ paths: () => [file], onChange, onError: (cause) => (seen = `${cause}`) }));
  return (text: string) => until(() => seen === text, text);
}

test.each(['a/b/c/file', 'a/b/c', 'a/b', 'a'])(
  'watching goes on when %s is replaced',
  async (part) => {
    const root = scratchDir();
    const sees = watching(root);
    const path = join(root, part);
    const steps = {
      made: () => {},
      deleted: () => rmSync(path, { recursive: true }),
      moved: () => renameSync(path, `${path}.old`),
      linked: () => {
        rmSync(path, { recursive: true });
        symlinkSync(`${path}.old`, path);
      },
    };
    for (const [name, step] of Object.entries(steps)) {
      step();
      for (const text of [name, `${name}, then saved`]) {
        writeFiles(root, { [FILE]: text });
        await sees(text);
      }
    }
  },
);

test('a link is followed to a target whose folder does not exist yet', async () => {
  const [root, elsewhere] = [scratchDir({ 'a/b/c/other': '' }), scratchDir()];
  symlinkSync(join(elsewhere, 'x/y/target'), join(root, FILE));
  const sees = watching(root);
  writeFiles(elsewhere, { 'x/y/target': 'new' });
  await sees('new');
});

test('a save under another name of the same file is seen, as with a mounted file', async () => {
  const root = scratchDir({ [FILE]: 'old' });
  linkSync(join(root, FILE), join(root, 'twin'));
  const sees = watching(root);
  writeFiles(root, { twin: 'new' });
  await sees('new');
});
