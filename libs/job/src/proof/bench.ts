import { lstat, lutimes, realpath, rm, writeFile } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import type { Checkout } from '../checks/check-commit';
import type { CommandRun, Shell } from '../checks/commands';
import { inFolder } from '../in-folder';
import type { WorkCopy } from '../git/work-copy';
import type { Variant } from './sides';
import { unfold } from './test-commands';

/** Something that keeps a proof from telling. The message is a sentence for people. */
export class Obstacle extends Error {}

/** Setup that turns source into what the tests run, and so has to follow each edit. */
const BUILDS = /^(?!.*\b(install|venv)\b).*\b(build|compile|tsc|make)\b/;

/** One checkout of the result, set up once, which every run of a proof alters and puts back. */
export class Bench {
  private readonly copy: WorkCopy;
  private readonly shell: Shell;
  private readonly builds: string[];
  /** The time, in seconds, that each altered file was last given. */
  private readonly stamps = new Map<string, number>();

  constructor(
    { copy, shell }: Checkout,
    private readonly request: { base: string; commit: string; setup: string[] },
  ) {
    this.copy = copy;
    this.shell = shell.unannounced();
    this.builds = request.setup.flatMap((command) => {
      const { dir, steps } = unfold(command);
      return steps.filter((step) => BUILDS.test(step)).map((step) => inFolder(dir, step));
    });
  }

  /** Runs a command on the result, or on a variant of it. */
  async run(command: string, variant?: Variant, timeoutMs?: number): Promise<CommandRun> {
    const { fromBase = [], texts = new Map<string, string>() } = variant ?? {};
    const altered = [...fromBase, ...texts.keys()];
    await this.restore(this.request.base, fromBase);
    for (const [path, text] of texts) await this.write(path, text);
    await this.stamp(altered);
    const ran = await this.buildAndRun(command, timeoutMs);
    await this.restore(this.request.commit, altered);
    await this.stamp(altered);
    if (ran.run.result === 'could-not-run' && ran.run.exitCode === undefined) {
      throw new Obstacle(`A command could not be run: ${ran.run.output}`);
    }
    return ran;
  }

  private async buildAndRun(command: string, timeoutMs?: number): Promise<CommandRun> {
    for (const build of this.builds) {
      const built = await this.shell.run(build, 'setup');
      if (built.run.result !== 'passed') return built;
    }
    return this.shell.run(command, 'check', timeoutMs);
  }

  /** Gives files the content that they have in `commit`, and removes those that it lacks. */
  private restore(commit: string, paths: string[]): Promise<void> {
    const fromInput = ['--pathspec-from-file=-', '--pathspec-file-nul'];
    return this.copy.git.feed(
      ['restore', `--source=${commit}`, '--staged', '--worktree', ...fromInput],
      paths,
    );
  }

  /** The project's code has run here, and may have left a link that leads out of the checkout. */
  private async isInPlace(path: string): Promise<boolean> {
    const { root } = this.copy;
    const folder = await realpath(dirname(join(root, path))).catch(() => undefined);
    return folder !== undefined && join(relative(await realpath(root), folder)) === dirname(path);
  }

  private async write(path: string, text: string): Promise<void> {
    const file = join(this.copy.root, path);
    const stats = (await this.isInPlace(path)) && (await lstat(file).catch(() => undefined));
    if (!stats) throw new Obstacle(`The checks have moved or removed ${path}.`);
    await rm(file, { recursive: true });
    await writeFile(file, text, { flag: 'wx', mode: stats.mode });
  }

  /** Python and others would take a file of the same size and second for the one they compiled. */
  private async stamp(paths: string[]): Promise<void> {
    const now = Date.now() / 1000;
    for (const path of paths) {
      if (!(await this.isInPlace(path))) continue;
      const time = Math.max(now, (this.stamps.get(path) ?? now) + 1);
      this.stamps.set(path, time);
      await lutimes(join(this.copy.root, path), time, time).catch(() => undefined);
    }
  }
}
