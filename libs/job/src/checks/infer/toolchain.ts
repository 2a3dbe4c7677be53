import type { Folder } from './folder';

/** A command that runs in its package's folder. */
export interface Check {
  command: string;
  /** What the same check is called in a later version of the folder, if that can change. */
  commandIn?: (folder: Folder) => string;
}

/** What a toolchain makes of a folder that is one of its packages. */
export interface Findings {
  checks: Check[];
  /** A check that its workspace's script runs, and would skip without a word if it were gone. */
  calledFromAbove?: Check;
  /** Each with the folder in which it runs. */
  setup?: { dir: string; command: string }[];
  /** What other packages call it, beside the name of its folder. */
  name?: string;
  /** The checks of a package around it test it too. */
  testedFromAbove?: boolean;
  /** The build around it runs these very checks, so they serve only a project that is this folder. */
  isMember?: boolean;
  /** The project may not mean these checks to run as a rule, so only a change in it runs them. */
  onlyWhenChanged?: boolean;
}

export interface Toolchain {
  name: string;
  /** The name of a file that makes its folder a package. */
  manifest: RegExp;
  /** The source files that only this toolchain's checks can test. */
  sources?: RegExp;
  /** A manifest below another is a part of the same build. */
  isOneBuild?: boolean;
  /** The folders of packages that have no manifest, by the project's files that lie in no other. */
  withoutManifest?(files: string[], project: Folder): string[];
  /**
   * `files` are those in the folder that no deeper package of this toolchain holds, from the folder.
   * With no findings, the folder is only a part of the package around it.
   */
  examine(folder: Folder, files: string[]): Findings | undefined;
}

export const checksOf = (...commands: string[]): Check[] =>
  commands.map((command) => ({ command }));
