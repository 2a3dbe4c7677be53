import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Folder } from './folder';
import { manifestOf } from './node';
import { folderAt } from './trees';

/** The version of a tool that a project asks for. */
export interface Pin {
  tool: 'Node' | 'Python' | 'Rust';
  version: string;
  /** The file that says so, from the top of the repository. */
  file: string;
  /** Prints the version that is in use. */
  probe: string;
  /** The folder with its programs, where a version manager has it. */
  bin?: string;
}

type Reader = (folder: Folder) => { file: string; version: string | undefined };

/** Reads the first group of `pattern`. By default, the first word that is no comment. */
const inFile =
  (file: string, pattern = /^\s*([^\s#]+)/m): Reader =>
  (folder) => ({ file, version: pattern.exec(folder.read(file))?.[1] });

/** The files of asdf and mise, which pin many tools at once. */
const inSharedFiles = (names: string): Reader[] => [
  ...['mise.toml', '.mise.toml'].map((file) =>
    inFile(
      file,
      new RegExp(
        String.raw`^\s*"?(?:${names})"?\s*=\s*(?:\[|\{.*?version\s*=)?\s*["']([^"']+)`,
        'm',
      ),
    ),
  ),
  inFile('.tool-versions', new RegExp(String.raw`^(?:${names})[ \t]+([^\s#]+)`, 'm')),
];

const inVolta: Reader = (folder) => {
  const version = manifestOf(folder).volta?.node;
  return { file: 'package.json', version: typeof version === 'string' ? version : undefined };
};

/** For each tool, the files that pin it, and the folders in which version managers keep it. */
function knownTools(env: NodeJS.ProcessEnv) {
  const home = env.HOME ?? homedir();
  const data = env.XDG_DATA_HOME ?? join(home, '.local/share');
  const shared = (asdfName: string, miseName = asdfName) => [
    join(env.ASDF_DATA_DIR ?? join(home, '.asdf'), 'installs', asdfName),
    join(env.MISE_DATA_DIR ?? join(data, 'mise'), 'installs', miseName),
  ];
  const fnm = env.FNM_DIR
    ? [env.FNM_DIR]
    : [join(data, 'fnm'), join(home, '.fnm'), join(home, 'Library/Application Support/fnm')];
  const channel = /^\s*channel\s*=\s*["']([^"']+)/m;
  return [
    {
      tool: 'Node',
      probe: 'node --version',
      readers: [
        inFile('.nvmrc'),
        inFile('.node-version'),
        inVolta,
        ...inSharedFiles('node|nodejs'),
      ],
      stores: [
        join(env.NVM_DIR ?? join(home, '.nvm'), 'versions/node'),
        ...fnm.map((dir) => join(dir, 'node-versions')),
        join(env.VOLTA_HOME ?? join(home, '.volta'), 'tools/image/node'),
        ...shared('nodejs', 'node'),
      ],
    },
    {
      tool: 'Python',
      probe: 'python3 --version',
      readers: [inFile('.python-version'), ...inSharedFiles('python')],
      stores: [join(env.PYENV_ROOT ?? join(home, '.pyenv'), 'versions'), ...shared('python')],
    },
    {
      tool: 'Rust',
      probe: 'rustc --version',
      readers: [
        inFile('rust-toolchain.toml', channel),
        inFile('rust-toolchain', channel),
        inFile('rust-toolchain', /^\s*([\w.-]+)\s*$/),
        ...inSharedFiles('rust'),
      ],
      stores: [join(env.RUSTUP_HOME ?? join(home, '.rustup'), 'toolchains'), ...shared('rust')],
    },
  ] as const;
}

/** The pins that hold in a folder: for each tool, the nearest. It only reads, and runs nothing. */
export function pinsAt(dir: string, env = process.env): Pin[] {
  const start = folderAt(dir);
  return knownTools(env).flatMap(({ tool, probe, readers, stores }): Pin[] => {
    for (const folder of [start, ...start.parents()]) {
      for (const { file, version } of readers.map((read) => read(folder))) {
        if (!version) continue;
        // An environment that the owner has activated holds the project's packages.
        if (tool === 'Python' && (env.VIRTUAL_ENV ?? env.CONDA_PREFIX)) return [];
        if (version === 'system' || !/^[\w.*/+-]{1,60}$/.test(version)) return [];
        return [
          { tool, probe, version, file: folder.pathOf(file), bin: installed(stores, version) },
        ];
      }
    }
    return [];
  });
}

/** The newest that fits. A pin only chooses among the folders that are there, and is never a path. */
function installed(stores: readonly string[], version: string): string | undefined {
  const namesIn = (store: string) => (existsSync(store) ? readdirSync(store) : []);
  return stores
    .flatMap((store) =>
      namesIn(store).map((name) => ({ name: name.replace(/^v/, ''), dir: join(store, name) })),
    )
    .filter(({ name }) => fits(version, name))
    .sort((a, b) => b.name.localeCompare(a.name, 'en', { numeric: true }))
    .flatMap(({ dir }) => [join(dir, 'bin'), join(dir, 'installation/bin')])
    .find((bin) => existsSync(bin));
}

/** Node's lines with long-term support, from version 4 in steps of two. */
const LTS = 'argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton'.split(
  ' ',
);

/** Whether a version, or the name of an installed one, is what a pin asks for. */
export function fits(pinned: string, version: string): boolean {
  const major = parseInt(version);
  const line = /^lts(?:[/-](.*))?$/.exec(pinned.toLowerCase());
  if (line) {
    const at = LTS.indexOf(line[1] ?? '');
    return at < 0 ? major % 2 === 0 : major === 4 + 2 * at;
  }
  if (['node', 'latest', 'stable'].includes(pinned) && major > 0) return true;
  const wanted = pinned.replace(/^v(?=\d)|(\.[x*])+$/g, '');
  return version === wanted || version.startsWith(`${wanted}.`) || version.startsWith(`${wanted}-`);
}
