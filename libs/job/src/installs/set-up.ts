import { dependenciesOf, type Install, installIn } from './installers';
import { SharedInstall, type Site } from './shared-install';

/** What readies a copy that holds `commit` and nothing else. */
export interface SetupRequest {
  commit: string;
  setup: string[];
  /** The commands that will run there. What they would fetch and compile may be there before them. */
  checks?: string[];
}

/** Whether readying a copy may take long: it has setup, or checks whose dependencies come first. */
export const needsSetUp = ({ setup, checks = [] }: Omit<SetupRequest, 'commit'>): boolean =>
  setup.length > 0 || checks.some(dependenciesOf);

/** Whether setup does nothing but install, which two copies can do at once with one download. */
export const onlyInstalls = (setup: string[]): boolean =>
  setup.map(installIn).every((install) => install && !install.rest);

interface Copy<Failure> {
  /** Absent where there is no cache to share installs through. */
  site?: Site;
  announce: (command: string) => void;
  /** Resolves to what went wrong, if `script` fails. It is all of `command`, or the end of it. */
  run: (script: string, command: string) => Promise<Failure | undefined>;
}

/**
 * Runs setup in a copy, and resolves to its first failure. The installs with which it starts are
 * shared. Any other command may change what an install reads, so all from there on runs as given.
 */
export async function setUp<Failure>(
  { commit, setup, checks = [] }: SetupRequest,
  { site, announce, run }: Copy<Failure>,
): Promise<Failure | undefined> {
  const provide = async (install: Install) =>
    site !== undefined && new SharedInstall(site, install).provide(commit);

  let isAsCommitted = true;
  for (const command of setup) {
    announce(command);
    const install: Install | undefined = isAsCommitted ? installIn(command) : undefined;
    const left = install && (await provide(install)) ? install.rest : command;
    const failure = left === undefined ? undefined : await run(left, command);
    if (failure) return failure;
    isAsCommitted = install !== undefined && install.rest === undefined;
  }

  // A compiler decides for itself whether what it finds is still good, whatever setup has changed.
  const builds = checks.flatMap((check) => dependenciesOf(check) ?? []);
  for (const build of builds) {
    const first = builds.find((one) => one.installer === build.installer && one.dir === build.dir);
    if (build === first) await provide(build);
  }
  return undefined;
}
