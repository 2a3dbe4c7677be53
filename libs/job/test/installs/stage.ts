import { readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onCleanUp, packageRegistry, scratchDir, writeFiles } from '@citadel/test-kit';
import { createRunner } from '@citadel/worker-runner';
import { checkCommit } from '../../src';
import { installsIn } from '../../src/installs/store';

/** With the pnpm that this repository installs. */
export const PATH = [
  fileURLToPath(new URL('../../../../node_modules/.bin', import.meta.url)),
  process.env.PATH,
].join(delimiter);
const RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), '.rustup');

type Registry = Awaited<ReturnType<typeof packageRegistry>>;

/** A registry, and a machine that checks commits with one cache folder. */
export async function installStage(given?: { registry: Registry; env: object }) {
  const registry = given?.registry ?? (await packageRegistry());
  const [home, cacheDir] = [scratchDir(), join(scratchDir(), "the owner's cache")];
  writeFiles(home, registry.settings);
  const runner = createRunner({ env: { PATH, HOME: home, RUSTUP_HOME, ...given?.env } });
  onCleanUp(() => runner.close());

  /** Gives each check's output, or the run of setup that failed. */
  async function check(projectDir: string, commit: string, setup: string[], ...checks: string[]) {
    const machine = { runner, projectDir, cacheDir, dir: join(scratchDir(), 'a copy') };
    const report = await checkCommit({ commit, setup, checks, timeoutMs: 120_000 }, machine);
    return report.outcome === 'ran'
      ? report.runs.map(({ run }) => run.output.trim())
      : report.failed;
  }
  const installs = () =>
    readdirSync(installsIn(cacheDir)).map((name) => join(installsIn(cacheDir), name));
  return { registry, check, installs, cacheDir, home };
}
