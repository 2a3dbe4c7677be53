import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Browser } from 'playwright-core';
import { onCleanUp, scratchDir } from './scratch';

const INSTALL = 'sudo apt-get install bubblewrap socat';
const INSTALL_CHROMIUM = 'sudo apt-get install chromium';
const POSTGRES = '/usr/lib/postgresql';

type Body = () => unknown;
type Declare = (name: string, body: Body, timeoutMs?: number) => void;

let works: boolean | undefined;

/** Tried apart from the product's own probe, so that a fault in that one fails tests, not skips them. */
export function sandboxWorks(): boolean {
  const trial = '--ro-bind / / --proc /proc --unshare-all --unshare-user --disable-userns socat -V';
  works ??= process.platform === 'darwin' || spawnSync('bwrap', trial.split(' ')).status === 0;
  return works;
}

/** Declares a test that needs the sandbox. Where that does not work, it is skipped and says why. */
export function testWithSandbox(name: string, body: Body, timeoutMs?: number): void {
  declare(sandboxWorks(), `a working sandbox: ${INSTALL}`, name, body, timeoutMs);
}

/** The first of these programs that is on PATH. */
export function findOnPath(...names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
}

/** The Chromium or Chrome on PATH, if there is one. */
export const findChromium = () => findOnPath('chromium', 'chromium-browser', 'google-chrome');

/** Declares a test that needs a browser. Where there is none, it is skipped and says why. */
export function testWithChromium(name: string, body: Body, timeoutMs?: number): void {
  declare(!!findChromium(), `Chromium: ${INSTALL_CHROMIUM}`, name, body, timeoutMs);
}

/** Declares a test that takes pictures, and so needs a browser in a sandbox with its own ports. */
export function testWithPreview(name: string, body: Body, timeoutMs?: number): void {
  const possible = process.platform === 'linux' && sandboxWorks() && !!findChromium();
  declare(possible, `Linux, the sandbox and Chromium: ${INSTALL} chromium`, name, body, timeoutMs);
}

/** The folder with the programs of Debian's PostgreSQL, which are not on PATH. */
export function findPostgres(): string | undefined {
  const versions = existsSync(POSTGRES) ? readdirSync(POSTGRES) : [];
  return versions
    .map((version) => join(POSTGRES, version, 'bin'))
    .find((dir) => existsSync(join(dir, 'initdb')));
}

/** Declares a test that needs the sandbox and PostgreSQL. */
export function testWithPostgres(name: string, body: Body, timeoutMs?: number): void {
  const needs = `a working sandbox and PostgreSQL: ${INSTALL} postgresql`;
  declare(sandboxWorks() && !!findPostgres(), needs, name, body, timeoutMs);
}

/** Declares a test that needs Git LFS. */
export function testWithLfs(name: string, body: Body): void {
  const isInstalled = spawnSync('git', ['lfs', 'version']).status === 0;
  declare(isInstalled, 'Git LFS: sudo apt-get install git-lfs', name, body);
}

/** A headless Chromium with a scratch home, which `cleanUp` closes. */
export async function startChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(`There is no Chromium on PATH: ${INSTALL_CHROMIUM}`);
  const { chromium } = await import('playwright-core');
  const env = { PATH: process.env.PATH ?? '', HOME: scratchDir() };
  const browser = await chromium.launch({ executablePath, env });
  onCleanUp(() => browser.close());
  return browser;
}

/** Declares a test, which is skipped with what it `needs` unless it is `possible`. */
export function declare(
  possible: boolean,
  needs: string,
  ...[name, body, timeoutMs]: Parameters<Declare>
) {
  const { test } = globalThis as unknown as { test: Declare & { skip: Declare } };
  if (possible) test(name, body, timeoutMs);
  else test.skip(`${name} (needs ${needs})`, body);
}
