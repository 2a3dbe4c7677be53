import { posix } from 'node:path';
import { folderEnteredBy, inFolder } from '../in-folder';

/**
 * A package manager's command, in two parts. `fetch` runs once, in a folder that has the manifests
 * and no source, so nothing else can shape what it makes. `finish` runs in each copy.
 */
export interface Installer {
  /** The words that call it. Any other flag might read what `manifests` does not name. */
  words: string;
  /** The files that `fetch` gets, wherever they lie. */
  manifests: RegExp;
  /** Where none of these is in its folder or above, versions are chosen anew each day. */
  locks: string[];
  /** Prints what tells one toolchain from another. */
  toolchain: string;
  fetch: (command: string) => string;
  /** The name of the folders, beside manifests, of which each copy gets its own. */
  makes?: string;
  /** The same for a folder among the sandbox's caches. */
  cache?: string;
  /** Text files in `makes` name the folder in which they were made. */
  namesItsFolder?: true;
  /** Does the rest of the command: above all, it runs the install scripts. */
  finish?: (command: string) => string;
  /** By the manifests' text, whether sharing is worth a try. Default: yes. */
  isWorthIt?: (manifests: string) => boolean;
  /** Sources that `fetch` insists on, and what stands in for each. */
  stubs?: { among: (paths: string[], manifests: string) => string[]; text: string };
}

const flags = (...patterns: string[]) => `(?: +--(?:${patterns.join('|')}))*`;
const named = (...names: string[]) => new RegExp(`(^|/)(${names.join('|')})$`);
/** Asking a package manager for its version can take a second. */
const fileOf = (program: string) => `ls -lLi "$(command -v ${program})"`;

const NODE_FLAGS = ['ignore-scripts', 'prefer-offline', 'silent', String.raw`loglevel=\w+`];
const NODE_MANIFESTS = [
  String.raw`package\.(json5?|yaml)|\.npmrc|\.nvmrc|\.node-version`,
  String.raw`[^/]+\.patch`,
];
const nodeWith = (manager: string) =>
  `node -p 'process.version + process.arch' && ${fileOf(manager)} && cat "$npm_config_userconfig"`;

/** A package from git is built as it is fetched, and would be left unbuilt without scripts. */
const FROM_GIT = String.raw`resolved"?:? "git|codeload\.github\.com|type: git|#commit=`;
const hasNoneFromGit = (manifests: string) => !new RegExp(FROM_GIT).test(manifests);
const refuseGitIn = (file: string) => `if grep -Eq '${FROM_GIT}' ${file}; then exit 1; fi`;

/*
 * Install scripts run in each copy, since they may read the project's sources. Those of native
 * addons run once: an addon only compiles itself, and that can take minutes.
 */
const NPM_PACKAGES = {
  addons: 'script && !link && isAddon',
  others: 'script && !link && !isAddon',
  othersAndOwn: 'link || (script && !isAddon)',
};

function npmRebuild(which: keyof typeof NPM_PACKAGES, command: string): string {
  const names = `Object.entries(require("./node_modules/.package-lock.json").packages)
  .filter(([path, { hasInstallScript: script, link }]) => {
    const isAddon = fs.existsSync(path + "/binding.gyp");
    return ${NPM_PACKAGES[which]};
  })
  .flatMap(([path]) => path.split("node_modules/").slice(1).slice(-1)).join(" ")`;
  return `names=$(node -p '${names}')
[ -z "$names" ] || npm rebuild $names ${/--ignore-scripts/.exec(command)?.[0] ?? ''}`;
}

/** Prints the project's scripts that `npm ci` runs. `npm run` adds a script's pre and post itself. */
const NPM_OWN_SCRIPTS = `const { scripts = {} } = require("./package.json");
  const around = (name) => scripts[name] ? [name] : ["pre" + name, "post" + name];
  [...around("install"), "prepublish", ...around("prepare")].filter((name) => scripts[name]).join(" ")`;

// Beside a binding.gyp, npm compiles the project with no script that says so.
const RUN_OWN_SCRIPTS = `[ ! -e binding.gyp ] || exit 1
scripts=$(node -p '${NPM_OWN_SCRIPTS}')
if [ -n "$scripts" ] && [ "$(npm config get ignore-scripts)" != true ]; then
  for script in $scripts; do npm run "$script"; done
fi`;

const npm: Installer = {
  words: `npm (?:ci|install|i)${flags(...NODE_FLAGS, 'no-(?:audit|fund|package-lock|progress)', 'legacy-peer-deps', String.raw`(?:omit|include)=\w+`)}`,
  manifests: named(...NODE_MANIFESTS, String.raw`(package-lock|npm-shrinkwrap)\.json|yarn\.lock`),
  locks: ['package-lock.json', 'npm-shrinkwrap.json'],
  toolchain: nodeWith('npm'),
  // npm 10 runs a workspace's prepare script even so.
  fetch: (command) => `${command} --ignore-scripts --script-shell=true --loglevel=warn
${refuseGitIn('node_modules/.package-lock.json')}
${npmRebuild('addons', command)}`,
  isWorthIt: hasNoneFromGit,
  makes: 'node_modules',
  finish(command) {
    // This one may write the lockfile. With every package in place, it is quick.
    if (!/^npm ci|--no-package-lock/.test(command))
      return `${npmRebuild('others', command)}\n${command}`;
    const rebuild = npmRebuild('othersAndOwn', command);
    return command.includes('--ignore-scripts') ? rebuild : `${rebuild}\n${RUN_OWN_SCRIPTS}`;
  },
};

/** `pnpm rebuild --pending` would also run the project's own scripts, and not those of an install. */
function pnpmRebuild(which: 'addons' | 'others', command: string): string {
  if (command.includes('--ignore-scripts')) return '';
  // The file is YAML or JSON, depending on pnpm's version.
  const names = String.raw`const [pending] = /pendingBuilds.*(\n( +-| {3}).*)*/.exec(fs.readFileSync(".modules.yaml"));
  const ids = fs.readdirSync(".pnpm");
  const isAddon = (name) => ids.some((id) => fs.existsSync(path.join(".pnpm", id, "node_modules", name, "binding.gyp")));
  [...pending.matchAll(/[\s"\x27]\/?((?:@[^/\s]+\/)?[\w.~-]+)(?:@|\/\d)/g)]
    .map(([, name]) => name).filter((name) => isAddon(name) === ${which === 'addons'}).join(" ")`;
  return `(until [ -e node_modules/.modules.yaml ] || [ "$PWD" = / ]; do cd ..; done
names=$(cd node_modules && node -p '${names}')
[ -z "$names" ] || pnpm --recursive --include-workspace-root --config.side-effects-cache=false rebuild $names)`;
}

/** Starting pnpm takes a second, and a lone package with no install script has nothing left to do. */
const END_IF_NOTHING_OF_ITS_OWN = `if [ ! -e pnpm-workspace.yaml ] && [ ! -e binding.gyp ]; then
  grep -Eqis ' link:|(install|prepare)" *:' pnpm-lock.yaml package.json || [ $? != 1 ] || exit 0
fi`;

/** Behind a proxy, as in the sandbox, pnpm makes a TLS connection for each package, and has no setting against that. */
const KEEPING_CONNECTIONS = `echo 'Object.defineProperty(require("http").Agent.prototype, "keepAlive", { get: () => true, set() {} })' > "$SANDBOX_CACHE/keep-alive.cjs"
NODE_OPTIONS="$NODE_OPTIONS --require \\"$SANDBOX_CACHE/keep-alive.cjs\\""`;

const pnpm: Installer = {
  words: `pnpm (?:install|i)${flags(...NODE_FLAGS, 'frozen-lockfile', 'no-lockfile')}`,
  manifests: named(...NODE_MANIFESTS, String.raw`pnpm-(lock|workspace)\.yaml|\.pnpmfile\.[cm]js`),
  locks: ['pnpm-lock.yaml'],
  toolchain: nodeWith('pnpm'),
  fetch: (command) => `${KEEPING_CONNECTIONS} ${command} --ignore-scripts
${refuseGitIn('node_modules/.pnpm/lock.yaml')}
${pnpmRebuild('addons', command)}`,
  isWorthIt: (manifests) =>
    hasNoneFromGit(manifests) && !/shared-?workspace-?lockfile\W+false/i.test(manifests),
  makes: 'node_modules',
  namesItsFolder: true,
  // With every package in place, pnpm only links the workspace's programs and runs the project's scripts.
  finish: (command) => `${pnpmRebuild('others', command)}
${command.includes('--frozen-lockfile') ? END_IF_NOTHING_OF_ITS_OWN : ''}
${command} --config.optimistic-repeat-install=false`,
};

const YARN_MANIFESTS = named(
  ...NODE_MANIFESTS,
  String.raw`yarn\.lock|\.yarnrc(\.yml)?|\.yarn/(releases|plugins)/.+`,
);
const IN_YARN_CACHE = 'YARN_CACHE_FOLDER="$SANDBOX_CACHE/yarn-1"';

/** Yarn runs scripts only as part of an install, so the downloads are what can be kept. */
const yarn1: Installer = {
  words: `yarn(?: install)?${flags(...NODE_FLAGS, 'frozen-lockfile', 'non-interactive')}`,
  manifests: YARN_MANIFESTS,
  locks: ['yarn.lock'],
  toolchain: nodeWith('yarn'),
  fetch: (command) => `${IN_YARN_CACHE} ${command} --ignore-scripts`,
  isWorthIt: hasNoneFromGit,
  cache: 'yarn-1',
  finish: (command) => `${IN_YARN_CACHE} ${command}`,
};

const yarn: Installer = {
  ...yarn1,
  words: 'yarn(?: install)? --immutable',
  fetch: (command) => `${command} --mode=skip-build`,
  cache: 'yarn',
  finish: (command) => command,
};

const uv: Installer = {
  words: `uv sync${flags('frozen', 'locked', 'dev', 'no-dev', 'all-(?:extras|groups|packages)', String.raw`(?:extra|group)[ =]\w[\w.-]*`)}`,
  manifests: named(String.raw`pyproject\.toml|uv\.(lock|toml)|\.python-versions?`),
  locks: ['uv.lock'],
  toolchain: fileOf('uv'),
  // The project itself is installed as a link to its sources, so each copy does that.
  fetch: (command) => `uv venv --relocatable\n${command} --no-install-local`,
  makes: '.venv',
  finish: (command) => command,
};

const cargo: Installer = {
  words: `cargo test${flags('workspace', 'all', 'no-fail-fast', 'locked', 'release', 'all-(?:features|targets)', 'no-default-features', String.raw`features[ =]\w[\w,/-]*`)}`,
  manifests: named(String.raw`Cargo\.(toml|lock)|\.cargo/config(\.toml)?|rust-toolchain(\.toml)?`),
  locks: ['Cargo.lock'],
  toolchain: 'rustc -vV && cat "$CARGO_HOME/config.toml"',
  fetch: (command) => `ONLY_A_STUB=1 ${command} --no-run`,
  makes: 'target',
  cache: 'cargo/registry',
  isWorthIt: (manifests) => /dependencies(\.|\]\s*^\w)/m.test(manifests),
  stubs: {
    among: (paths, manifests) =>
      paths.filter((path) => {
        const name = /([^/]+)\.rs$/.exec(path)?.[1];
        if (!name) return false;
        const isNamed = [`"${name}"`, `${name}.rs`].some((word) => manifests.includes(word));
        return isNamed || ['lib', 'main', 'build'].includes(name);
      }),
    // Cargo notes the variable, and so compiles again whatever was made of a stub, whatever its date.
    text: '//! A stub.\n#![allow(warnings)]\nconst _: &str = env!("ONLY_A_STUB");\nfn main() {}\n',
  },
};

const go: Installer = {
  words: String.raw`go (?:test|vet|build)(?: +[\w./=-]+)*`,
  manifests: named(String.raw`go\.(mod|sum|work|work\.sum)|vendor/modules\.txt`),
  locks: ['go.mod'],
  toolchain: fileOf('go'),
  fetch: () => 'go mod download',
  cache: 'gomod',
  isWorthIt: (manifests) => /^require\b/m.test(manifests) && !/^## explicit/m.test(manifests),
};

/** A command that starts by calling an installer. */
export interface Install {
  installer: Installer;
  /** The whole of it, as it was given. */
  command: string;
  /** The folder in which it runs, from the project's. */
  dir: string;
  /** The installer's own part of it. */
  call: string;
  /** What it goes on to do, if anything. */
  rest?: string;
}

function findAmong(installers: Installer[], command: string): Install | undefined {
  const dir = folderEnteredBy(command);
  const entry = inFolder(dir, '');
  if (!command.startsWith(entry) || posix.isAbsolute(dir)) return undefined;
  for (const installer of installers) {
    const pattern = new RegExp(String.raw`^ *(${installer.words})\s*(&&[^]*)?$`);
    const [, call, more] = pattern.exec(command.slice(entry.length)) ?? [];
    if (call) return { installer, command, dir, call, rest: more && `${entry}true ${more}` };
  }
  return undefined;
}

/** The install with which a command of setup starts. */
export const installIn = (command: string): Install | undefined =>
  findAmong([npm, pnpm, yarn1, yarn, uv], command);

/** The dependencies that a check would first fetch and compile. */
export const dependenciesOf = (check: string): Install | undefined => findAmong([cargo, go], check);
