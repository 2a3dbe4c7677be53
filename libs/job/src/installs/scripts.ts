import { join, posix } from 'node:path';
import { shellQuote } from '@citadel/paths';
import type { Install } from './installers';
import type { Stored } from './store';

/*
 * The Bash that makes an install and copies it. It runs in the sandbox, where no link that a commit
 * or a package holds can lead a write out of the folder.
 */

/** In an install's folder: the manifests with what was installed beside them, and the rest. */
export const treeIn = (dir: string): string => join(dir, 'tree');
export const extrasIn = (dir: string): string => join(dir, 'extras');

const SETTINGS = '^(node_env|(npm|pnpm)_config_.*|(yarn|uv|cargo)_.*|rust.*|go.*|c(c|xx|flags))=';

/** Each of these is a clone where the file system has them: GNU's `cp` tries that by itself. */
const COPY = process.platform === 'darwin' ? 'cp -cRPp' : 'cp -RPp';

const script = (...lines: (string | false | undefined)[]) =>
  ['set -e', ...lines.filter(Boolean)].join('\n');

/** Prints all that shapes an install beside its files. It fails outside the sandbox. */
export const describeMachine = ({ installer }: Install, cwd: string): string =>
  script(
    '[ -n "$SANDBOX_CACHE" ]',
    `cd ${shellQuote(cwd)}`,
    'uname -sm',
    `{ ${installer.toolchain}; } || exit`,
    `env | grep -iE '${SETTINGS}' | grep -vF "\${SANDBOX_CACHE%/*}" | grep -viE 'https?_proxy=' | sort`,
  );

/** Installs in `dir`, from the repository's top. Its last line of output is the folder of its caches. */
export function fill({ installer, call }: Install, installDir: string, dir: string): string {
  const [tree, extras] = [shellQuote(treeIn(installDir)), shellQuote(extrasIn(installDir))];
  const cache = installer.cache && `"$SANDBOX_CACHE"/${installer.cache}`;
  return script(
    `cd ${shellQuote(join(treeIn(installDir), dir))}`,
    installer.fetch(call),
    cache && `if [ -e ${cache} ]; then mv ${cache} ${extras}/cache; fi`,
    installer.namesItsFolder &&
      `cd ${tree}; grep -rlIF --null --exclude-dir=.pnpm-store -e ${tree} -e "$SANDBOX_CACHE" . > ${extras}/naming || [ $? = 1 ]`,
    String.raw`printf '\n%s' "$SANDBOX_CACHE"`,
  );
}

const RENAME_FOLDERS = String.raw`BEGIN { %to = splice @ARGV, 0, 4; $from = join "|", map quotemeta, keys %to } s/($from)/$to{$1}/g`;

/** Gives the checkout at `root` its own copy of an install. */
export function copyInto({ installer }: Install, stored: Stored, root: string): string {
  const [tree, extras] = [treeIn(stored.dir), shellQuote(extrasIn(stored.dir))];
  const cache = installer.cache && `"$SANDBOX_CACHE"/${installer.cache}`;
  const folders = `${shellQuote(tree)} "$PWD" ${shellQuote(stored.cache)} "$SANDBOX_CACHE"`;
  return script(
    `cd -P ${shellQuote(root)}`,
    ...stored.made.map(
      (path) => `${COPY} ${shellQuote(join(tree, path))} ${shellQuote(`./${path}`)}`,
    ),
    // An earlier install of the same setup may have put its own there.
    cache &&
      `if [ -e ${extras}/cache ]; then mkdir -p ${cache}; ${COPY} -f ${extras}/cache/. ${cache}; fi`,
    installer.namesItsFolder &&
      `xargs -0 perl -pi -e '${RENAME_FOLDERS}' ${folders} < ${extras}/naming`,
  );
}

export const finishIn = ({ installer, call }: Install, cwd: string): string | undefined =>
  installer.finish && script(`cd ${shellQuote(cwd)}`, installer.finish(call));

/** Takes back a copy, whole or not. */
export const removeFrom = ({ installer }: Install, { made }: Stored, root: string): string =>
  script(
    ...made.map((path) => `rm -rf ${shellQuote(posix.join(root, path))}`),
    installer.cache && `rm -rf "$SANDBOX_CACHE"/${installer.cache}`,
  );
