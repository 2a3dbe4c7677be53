import { lstatSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join, posix, relative, resolve } from 'node:path';
import { fingerprint } from '@citadel/paths';
import { DAY_MS } from '@citadel/trusted-clock';
import { type ExecResult, scratchDirsIn } from '@citadel/worker-runner';
import type { Repository } from '../git/repository';
import { deleteNow, throwAway } from '../git/trash';
import { inTurn } from '../in-turn';
import { type Inputs, inputsOf, writeInputs } from './inputs';
import type { Install } from './installers';
import * as scripts from './scripts';
import { add, type Contents, find, isStillThere, type Stored, trimInstalls } from './store';

/** A checkout that is to get installs, and what they are made with. */
export interface Site {
  repository: Repository;
  /** The project's folder in the checkout. */
  cwd: string;
  /** The folder in which its commands may write: `cwd`, or the workspace around it. */
  top: string;
  cacheDir: string;
  signal?: AbortSignal;
  /** Runs Bash in the sandbox, with the toolchain of `install`. */
  exec(script: string, install: Install, where: Where): Promise<ExecResult>;
}

export interface Where extends Pick<Site, 'cwd' | 'top'> {
  sharedDir?: string;
  /** Whether the owner may be asked for a host. */
  mayAsk?: boolean;
}

/** Changes with the shape of what is stored. */
const FORMAT = 1;
const RETRY_MS = 10 * 60_000;

/** On a full disk npm only warns of the files that it could not write. */
const LOST_FILES = /TAR_ENTRY_ERROR|ENOSPC|EDQUOT/;

/** When each install last could not be made. Those who waited for it need not try as well. */
const failedAt = new Map<string, number>();

const passed = (end: ExecResult) => end.outcome === 'exited' && end.exitCode === 0;
const exists = (path: string) => lstatSync(path, { throwIfNoEntry: false }) !== undefined;

/** One install for one checkout, by way of the copy that all checkouts with its manifests share. */
export class SharedInstall {
  private readonly root: string;
  /** Where it runs, from `root`. */
  private readonly dir: string;

  constructor(
    private readonly site: Site,
    private readonly install: Install,
  ) {
    const { prefix } = site.repository;
    this.root = resolve(site.cwd, posix.relative(`/${prefix}`, '/'));
    this.dir = posix.join(prefix, install.dir, '.').replace(/\/$/, '');
  }

  /**
   * Does the installer's part of the command. If anything keeps it from that, it takes back what it
   * has copied and resolves to false, so that a failure is always the real command's to report.
   */
  async provide(commit: string): Promise<boolean> {
    const { site, install, root } = this;
    // A cache that is full, gone or unreadable only costs time.
    const stored = await this.findOrMake(commit).catch(() => undefined);
    site.signal?.throwIfAborted();
    if (!stored || stored.made.some((path) => exists(join(root, path)))) return false;

    const run = async (script: string) =>
      passed(await site.exec(script, install, { ...site, mayAsk: true }));
    const isCopied = (await run(scripts.copyInto(install, stored, root))) && isStillThere(stored);
    const finish = scripts.finishIn(install, join(root, this.dir));
    if (isCopied && (!finish || (await run(finish)))) return true;
    await run(scripts.removeFrom(install, stored, root));
    return false;
  }

  private async findOrMake(commit: string): Promise<Stored | undefined> {
    const { site, install, dir } = this;
    const { cacheDir, repository, signal } = site;
    const { installer, call } = install;
    const inputs = await inputsOf(repository, commit, installer, dir);
    if (!inputs) return undefined;
    const machine = await site.exec(
      scripts.describeMachine(install, join(this.root, dir)),
      install,
      site,
    );
    if (!passed(machine)) return undefined;

    const isPinned = inputs.isLocked && !/--no-(package-lock|lockfile)/.test(call);
    const day = isPinned ? undefined : Math.floor(Date.now() / DAY_MS);
    const top = relative(this.root, site.top);
    const key = fingerprint(
      [FORMAT, installer.fetch(call), top, dir, inputs, machine.output, day],
      32,
    );
    const turn = join(cacheDir, key);
    const findOrAdd = async () => {
      const found = await find(cacheDir, key);
      if (found || Date.now() - (failedAt.get(turn) ?? 0) < RETRY_MS) return found;
      await trimInstalls([cacheDir]);
      const added = await add(cacheDir, key, (folder) => this.fill(folder, inputs, top));
      if (!added && !signal?.aborted) failedAt.set(turn, Date.now());
      return added;
    };
    return inTurn(turn, findOrAdd, signal);
  }

  private async fill(folder: string, inputs: Inputs, top: string): Promise<Contents | undefined> {
    const { site, install } = this;
    const { makes, stubs } = install.installer;
    const [tree, sharedDir] = [scripts.treeIn(folder), scripts.extrasIn(folder)];
    await writeInputs(site.repository, tree, inputs, stubs?.text);
    await mkdir(sharedDir);
    const end = await site.exec(scripts.fill(install, folder, this.dir), install, {
      cwd: join(tree, site.repository.prefix),
      top: join(tree, top),
      sharedDir,
      mayAsk: true,
    });
    if (!passed(end) || LOST_FILES.test(end.output)) return undefined;
    await throwAway(join(tree, top, '.pnpm-store'), site.cacheDir);
    // The package manager's other caches. They may lie on another disk, and nobody need wait for that.
    for (const dir of await scratchDirsIn(folder, process.env)) void deleteNow(dir);
    const beside = inputs.files.flatMap(({ path }) =>
      makes ? posix.join(posix.dirname(path), makes) : [],
    );
    return {
      made: [...new Set(beside)].filter((path) => exists(join(tree, path))),
      cache: end.output.slice(end.output.lastIndexOf('\n') + 1),
    };
  }
}
