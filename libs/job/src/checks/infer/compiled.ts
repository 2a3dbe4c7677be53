import { posix } from 'node:path';
import picomatch from 'picomatch';
import { between, type Folder, folderOf } from './folder';
import { ASIDE } from './layout';
import { asWord } from '../../in-folder';
import { checksOf, type Toolchain } from './toolchain';

export const isCargoWorkspace = (folder: Folder): boolean =>
  /^\[workspace[\].]/m.test(folder.read('Cargo.toml'));

/** The strings of one of a workspace's lists. */
function cargoList(top: Folder, key: string): string[] {
  const table = /^\[workspace\]([^]*?)(?=^\[|$(?![^]))/m.exec(top.read('Cargo.toml'))?.[1] ?? '';
  const list = new RegExp(String.raw`^\s*${key}\s*=\s*\[([^\]]*)`, 'm').exec(table)?.[1] ?? '';
  return [...list.matchAll(/["']([^"']+?)\/?["']/g)].map(([, entry = '']) => entry);
}

export const cargo: Toolchain = {
  name: 'Rust',
  manifest: /^Cargo\.toml$/,
  sources: /\.rs$/,
  examine(folder) {
    const top = [folder, ...folder.parents()].find(isCargoWorkspace);
    const defaults = top ? cargoList(top, 'default-members') : [];
    // Left to itself, Cargo tests only the root package, and stops at the first target that fails.
    const isWhole = top === folder && defaults.length === 0;
    const findings = {
      checks: checksOf(`cargo test${isWhole ? ' --workspace' : ''} --no-fail-fast`),
      name: /^name\s*=\s*"([^"]+)/m.exec(folder.read('Cargo.toml'))?.[1],
    };
    if (!top || top === folder) return findings;
    const isIn = (list: string[]) =>
      list.some((entry) => picomatch.isMatch(between(top.dir, folder.dir), `${entry}{,/**}`));
    const isLeftOut = isIn(cargoList(top, 'exclude')) || (defaults.length > 0 && !isIn(defaults));
    return isLeftOut ? { ...findings, onlyWhenChanged: true } : { ...findings, isMember: true };
  },
};

export const go: Toolchain = {
  name: 'Go',
  manifest: /^go\.mod$/,
  sources: /\.go$/,
  examine: (folder) => ({
    checks: checksOf('go test ./...'),
    name: /^module\s+"?([^\s"]+)/m.exec(folder.read('go.mod'))?.[1],
  }),
};

/** A build's own wrapper fetches the version of the tool that the build was written for. */
function wrapperOr(tool: string, folder: Folder, script: string, needs: string): string {
  if (!folder.has(script) || !folder.has(needs)) return tool;
  return folder.tree.isExecutable(folder.pathOf(script)) ? `./${script}` : `bash ${script}`;
}

const GRADLE_SETTINGS = ['settings.gradle', 'settings.gradle.kts'];

export const jvm: Toolchain = {
  name: 'Java',
  manifest: /^(pom\.xml|(build|settings)\.gradle(\.kts)?)$/,
  sources: /\.(java|kt|scala)$/,
  examine: (folder) => (folder.has('pom.xml') ? maven(folder) : gradle(folder)),
};

function maven(folder: Folder) {
  const isModuleOf = (parent: Folder) =>
    [
      ...parent
        .read('pom.xml')
        .replace(/<!--[^]*?-->/g, '')
        .matchAll(/<module>\s*([^<\s]+)/g),
    ].some(
      ([, module = '']) =>
        between(folder.dir, parent.pathOf(module.replace(/pom\.xml$/, ''))) === '',
    );
  const tool = wrapperOr('mvn', folder, 'mvnw', '.mvn/wrapper/maven-wrapper.properties');
  const pom = folder.read('pom.xml').replace(/<parent>[^]*?<\/parent>/, '');
  return {
    checks: checksOf(`${tool} --batch-mode --fail-at-end test`),
    name: /<artifactId>([^<]+)/.exec(pom)?.[1],
    isMember: folder.parents().some(isModuleOf),
  };
}

function gradle(folder: Folder) {
  const above = folder.parents();
  const name = posix.basename(folder.dir);
  const isInBuild = above.some((parent) => parent.has(...GRADLE_SETTINGS));
  const tool = wrapperOr('gradle', folder, 'gradlew', 'gradle/wrapper/gradle-wrapper.jar');
  return {
    checks: checksOf(`${tool} --no-daemon --continue test`),
    isMember: isInBuild && (!folder.has(...GRADLE_SETTINGS) || name === 'buildSrc'),
    // An included build of plugins, or the shell of a mobile app that needs Android's SDK.
    onlyWhenChanged: isInBuild || name === 'android',
  };
}

const CMAKE_BUILD = 'build/checks';

export const cmake: Toolchain = {
  name: 'CMake',
  manifest: /^CMakeLists\.txt$/,
  isOneBuild: true,
  examine(folder, files) {
    const lists = files
      .filter((file) => /(^|\/)CMakeLists\.txt$|\.cmake$/.test(file) && !ASIDE.test(file))
      .sort((a, b) => a.split('/').length - b.split('/').length);
    const textOf = (file: string) => folder.read(file).replace(/^\s*#.*/gm, '');
    const enabling = lists.find((file) =>
      /enable_testing|include\s*\(\s*CTest\b/i.test(textOf(file)),
    );
    if (!enabling) return { checks: [] };
    // Many projects build their tests only when an option asks for them.
    const options = textOf('CMakeLists.txt').matchAll(
      /\boption\s*\(\s*((?:\w+_)?(?:BUILD|ENABLE|WITH)_(?:UNIT_?)?TEST(?:S|ING)?|[A-Z0-9]+_TEST(?:S|ING)?)\s/gi,
    );
    const switches = [...new Set([...options].map(([, name = '']) => ` -D${name}=ON`))].join('');
    // CTest finds tests only from the folder that enables them.
    const tests = posix.join(CMAKE_BUILD, enabling.endsWith('.txt') ? folderOf(enabling) : '');
    const steps = [
      `cmake -B ${CMAKE_BUILD}${switches}`,
      `cmake --build ${CMAKE_BUILD} -j 4`,
      `ctest --test-dir ${asWord(tests)} --output-on-failure --no-tests=error`,
    ];
    return { checks: checksOf(steps.join(' && ')) };
  },
};

export const make: Toolchain = {
  name: 'Make',
  manifest: /^(GNUm|m|M)akefile$/,
  examine(folder) {
    const names = ['GNUmakefile', 'makefile', 'Makefile'];
    const rules = names.map((name) => folder.read(name)).find(Boolean) ?? '';
    const heads: string[] = rules.match(/^[\w.][^:=#\n]*(?=:(?!:?=))/gm) ?? [];
    const targets = heads.flatMap((head) => head.split(/\s+/));
    const hasTest = targets.includes('test');
    if (hasTest && !onlyBuildsTest(rules)) return { checks: checksOf('make test') };
    if (targets.includes('check')) return { checks: checksOf('make check') };
    return hasTest ? { checks: checksOf('make test && ./test') } : undefined;
  },
};

const LINKS_TEST =
  /^@?(?:\$[({](?:CC|CXX|LD|LINK\.\w+)[)}]|g?cc|[cg]\+\+|clang\S*) (?=.*-o *(?:\$@|test)(?: |$))[^;&]*$/;

/** In C, `test` is often the name of a program, and making it runs nothing. */
function onlyBuildsTest(rules: string): boolean {
  const text = rules.replaceAll('\r', '').replaceAll('\\\n', ' ');
  const own = [...text.matchAll(/^test *:(.*)((?:\n\t.*)*)/gm)];
  const steps = own.flatMap(([, , recipe = '']) => recipe.split('\n\t').slice(1));
  return steps.length > 0
    ? LINKS_TEST.test(steps.at(-1) ?? '')
    : own.some(([, needs = '']) => /^[^;]*\btest\.(o|c|cc|cpp)\b[^;]*$/.test(needs));
}

/** Packages for which nothing is inferred. They are known so that a change in one is reported. */
export const others: Toolchain = {
  name: 'other',
  manifest:
    /^(Gemfile|composer\.json|mix\.exs|Package\.swift|pubspec\.yaml|build\.(sbt|zig)|meson\.build|deno\.jsonc?|.*\.([cf]sproj|cabal))$/,
  sources: /\.(rb|php|exs?|swift|dart|zig|[cf]s|hs)$/,
  examine: () => ({ checks: [] }),
};
