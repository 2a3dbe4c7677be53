import { posix } from 'node:path';
import { between, Folder, folderOf } from './folder';
import { ASIDE } from './layout';
import { asWord } from '../../in-folder';
import { checksOf, type Toolchain } from './toolchain';

const MANIFEST =
  /^(pyproject\.toml|setup\.(py|cfg)|(tox|pytest)\.ini|Pipfile|manage\.py|requirements[\w.-]*\.txt)$/;
const TEST = /(^|\/)(test(s|_[^/]*)?|[^/]*_test)\.py$/;

/** How many test files are read to tell which runner they are written for. */
const SAMPLE = 20;

const testsAmong = (files: string[]) =>
  files.filter((file) => TEST.test(file) && !ASIDE.test(file));

export const python: Toolchain = {
  name: 'Python',
  manifest: MANIFEST,
  sources: /\.py$/,
  withoutManifest: (files, project) =>
    testsAmong(files).map((test) => {
      const outsideTests = test.replace(/(^|\/)tests?\/.*/, '$1tests');
      return importRoot(new Folder(project.tree, folderOf(project.pathOf(outsideTests)))).dir;
    }),
  examine(folder, files) {
    const manifests = files.filter((file) => MANIFEST.test(file));
    const commands = runnersFor(folder, manifests, files);
    const above = folder.parents();
    const locked = [folder, ...above].find((each) => each.has('uv.lock'));
    const isSrcLayout =
      !folder.has('src/__init__.py') && files.some((file) => /^src\/.*\.py$/.test(file));
    // The sandbox does this for a project's own folder, where that can be installed.
    const isOnPath = above.length === 0 && folder.has('pyproject.toml', 'setup.py');
    const interpreter = `${isSrcLayout && !isOnPath ? 'PYTHONPATH=src ' : ''}python3`;
    const run = (args: string) =>
      locked
        ? `uv run ${args === '-m pytest' ? 'pytest' : `python ${args}`}`
        : `${interpreter} ${args}`;
    return {
      checks: checksOf(...commands.map(run)),
      setup:
        locked && commands.length > 0 ? [{ dir: folder.dir, command: 'uv sync --frozen' }] : [],
      name: /^name\s*=\s*["']([^"']+)/m.exec(folder.read('pyproject.toml'))?.[1],
      testedFromAbove: commands.length === 0 && !folder.has('pyproject.toml', 'setup.py'),
      onlyWhenChanged: manifests.length === 0,
    };
  },
};

/** The arguments with which Python runs a folder's tests. */
function runnersFor(folder: Folder, manifests: string[], files: string[]): string[] {
  const isConfigured =
    folder.has('pytest.ini', 'conftest.py', 'tests/conftest.py', 'test/conftest.py') ||
    manifests.some((name) => folder.read(name).includes('pytest'));
  const tests = testsAmong(files);
  // Django's tests need its settings, which pytest has only through a plugin.
  const isDjango = folder.read('manage.py').includes('django');
  const hasPlugin = manifests.some((name) =>
    /pytest[-_]django|DJANGO_SETTINGS_MODULE/.test(name === 'manage.py' ? '' : folder.read(name)),
  );
  if (isDjango && !hasPlugin && !folder.has('conftest.py')) return ['manage.py test'];
  if (isConfigured) return ['-m pytest'];
  if (folder.has('runtests.py')) return ['runtests.py'];

  const texts = tests.slice(0, SAMPLE).map((test) => folder.read(test));
  if (texts.some((text) => /^(import pytest|from pytest|(async )?def test_)/m.test(text))) {
    return ['-m pytest'];
  }
  if (!texts.some((text) => /unittest|TestCase/.test(text))) return [];
  return [...new Set(tests.map((test) => unittestFor(folder, test)))];
}

/** Discovery enters only folders that have an `__init__.py`, so it starts above the outermost. */
function unittestFor(folder: Folder, test: string): string {
  const root = importRoot(new Folder(folder.tree, folderOf(folder.pathOf(test))));
  const start = root.dir.length > folder.dir.length && between(folder.dir, root.dir);
  const pattern = posix.basename(test).startsWith('test') ? '' : " -p '*_test.py'";
  return `-m unittest discover${start ? ` -s ${asWord(start)}` : ''}${pattern}`;
}

const importRoot = (folder: Folder) =>
  [folder, ...folder.parents()].find((each) => !each.has('__init__.py')) ?? folder;
