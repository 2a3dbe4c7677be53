import { posix } from 'node:path';
import type { Changes, FileChange } from '@citadel/spec-store';
import { ListedEntry } from '../git/file-list';
import { wordsOf } from '../git/repository';

const TEST =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|e2e|testdata|fixtures)\/|[._-](test|spec)\.[^/]+$|(^|\/)(test[_.-][^/]*|conftest\.py)$|Tests?\.\w+$/;

/** Files that decide what the usual check commands do. */
const CHECK_SCRIPT =
  /(^|\/)(package\.json|\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|\.?venv|(GNUm|M|m)akefile|Cargo\.toml|go\.(mod|work)|pom\.xml|(build|settings)\.gradle(\.kts)?|mvnw|gradlew|CMakeLists\.txt|(manage|runtests|setup)\.py|\.(nvmrc|(node|python)-version|tool-versions)|\.?mise\.toml|rust-toolchain(\.toml)?|pyproject\.toml|setup\.cfg|(pytest|tox)\.ini|conftest\.py|tsconfig[^/]*\.json|\.(eslint|mocha)rc[^/]*|(jest|vitest|eslint|playwright)\.(config|preset)\.\w+)$|(^|\/)(\.ci|\.(github|gitea|forgejo)\/workflows|\.husky|\.cargo|\.mvn|gradle|\.?venv)\//;

const CITADEL_CONFIG = /(^|\/)config\/(workers_registry\.json$|project_roles\.json$|skills\/)/;

/** Writing tests earns no warning. Whether an old one has suffered is for the proof to say. */
const isPlainTest = ({ path, status }: FileChange) =>
  status !== 'deleted' && TEST.test(path) && !CHECK_SCRIPT.test(path) && !CITADEL_CONFIG.test(path);

/** Sorts changed files into those that the owner should look at twice. */
export function flagChanges(
  files: FileChange[],
  listed: readonly string[],
  commands: string[],
): Omit<Changes, 'diffCut'> {
  const paths = files.map((file) => file.path);
  const entries = listed.map((entry) => new ListedEntry(entry));
  const named = new Set(commands.flatMap(wordsOf).map((word) => posix.normalize(word)));
  const notTests = files.filter((file) => !isPlainTest(file)).map((file) => file.path);
  return {
    files,
    outsideSpec: notTests.filter((path) => !entries.some((entry) => entry.covers(path))),
    unchanged: listed.filter((_, at) => !paths.some((path) => entries[at]?.covers(path))),
    checkScripts: notTests.filter((path) => CHECK_SCRIPT.test(path) || named.has(path)),
    citadelConfig: paths.filter((path) => CITADEL_CONFIG.test(path)),
  };
}
