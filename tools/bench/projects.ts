import type { ProofKind } from '@citadel/spec-store';
import {
  packageRegistry,
  scratchRepository,
  type Files,
  type ScratchRepository,
} from '../test-kit';

/** A repository with dependencies, and the work that its jobs do. */
export interface Project extends ScratchRepository {
  /** The files in a home folder that name its registry. */
  settings: Files;
  /** The command that writes its lockfile, if it has yet to get one. */
  lock?: string;
  /** What its registry has served, where that is known. */
  downloads?: string[];
  proof: ProofKind;
  /** Each file is text, and ends with a newline. */
  changeFor: (id: string) => Files;
}

const times = <T>(count: number, each: (n: number) => T) =>
  Array.from({ length: count }, (_, n) => each(n));

/** Packages have 30 files of 8 kB, about the mean of a real `node_modules`. One has an install script. */
export async function nodeProject(manager: 'npm' | 'pnpm', size: number): Promise<Project> {
  const { publishToNpm, settings, downloads } = await packageRegistry();
  const names = times(size, (n) => `package-${n}`);
  for (const [at, name] of names.entries()) {
    const source = (n: number) => times(200, (line) => `exports.at${line} = '${name} ${n}';`);
    const files = times(30, (n): [string, string] => [
      `lib/${n % 5}/${n}.js`,
      source(n).join('\n'),
    ]);
    const more = at === 0 ? { scripts: { postinstall: 'node index.js' } } : {};
    publishToNpm(name, { ...Object.fromEntries(files), 'index.js': 'exports.rate = 2;' }, more);
  }
  const dependencies = Object.fromEntries(names.map((name) => [name, '1.0.0']));
  const test = (id: string) =>
    `require('node:test')('${id}', () => require('node:assert').equal(require('../src/${id}')(3), 6));\n`;
  const changeFor = (id: string) => ({
    [`src/${id}.js`]: "module.exports = (price) => price * require('package-0').rate;\n",
    [`test/${id}.test.js`]: test(id),
  });
  const repository = scratchRepository({
    '.gitignore': 'node_modules\n',
    'package.json': {
      name: 'shop',
      scripts: { test: 'node --test' },
      dependencies,
      pnpm: { onlyBuiltDependencies: ['package-0'] },
    },
    ...changeFor('old'),
  });
  const lock = `${manager} install ${manager === 'npm' ? '--package-lock-only' : '--lockfile-only'}`;
  return { ...repository, settings, downloads, lock, proof: 'new-tests', changeFor };
}

/** Crates have 300 small functions. */
export async function cargoProject(size: number): Promise<Project> {
  const { publishCrate, settings, downloads } = await packageRegistry();
  const names = times(size, (n) => `crate${n}`);
  const body = '-> String { items.iter().map(|item| format!("{item:?}")).collect() }';
  const source = times(300, (n) => `pub fn show${n}(items: &[u8]) ${body}`).join('\n');
  for (const name of names) publishCrate(name, `pub const RATE: u8 = 2;\n${source}`);
  const changeFor = (id: string) => ({
    'src/lib.rs': `pub fn ${id}(price: u8) -> u8 {\n    price * crate0::RATE\n}\n`,
    [`tests/${id}.rs`]: `#[test]\nfn taxes() {\n    assert_eq!(shop::${id}(3), 6);\n}\n`,
  });
  const repository = scratchRepository({
    '.gitignore': 'target\n',
    'Cargo.toml': [
      '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n[dependencies]',
      ...names.map((name) => `${name} = "1"`),
    ].join('\n'),
    'src/lib.rs': '',
    'tests/old.rs': '#[test]\nfn rate() {\n    assert_eq!(crate0::RATE, 2);\n}\n',
  });
  const lock = 'cargo generate-lockfile';
  return { ...repository, settings, downloads, lock, proof: 'new-tests', changeFor };
}
