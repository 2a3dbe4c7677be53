import { isAbsolute, relative, sep } from 'node:path';
import { isInside } from '@citadel/paths';
import { ENV_FILE_NAME } from '@citadel/secrets';
import type { Env, WorkerSettings } from '../settings';
import { credentialPaths } from './credentials';
import { isInsideAny, KERNEL_DIRS, realPath } from './paths';
import { ALLOW, ask, refuse, type Ruling } from './ruling';

/** What a worker can read. Every path is real: no link is left in it. */
export interface ReadRules {
  access: WorkerSettings['access'];
  /** The worker's folder, then its `readDirs`. */
  roots: string[];
  denied: string[];
}

/** What a worker can write. Every path is real. */
export interface WriteRules {
  roots: string[];
  /** Denied folders that hold a root. Only that root is open in them. */
  deniedParents: string[];
  denied: string[];
}

/** Folders that configure git or an agent, at any depth. */
const CONTROL_NAME = /^\.(git|claude|codex|gemini|mcp\.json)$/i;

export function readRulesOf(settings: WorkerSettings, env: Env): ReadRules {
  const denied = [...credentialPaths(env), ...(settings.confinement?.denyRead ?? [])];
  return {
    access: settings.access,
    roots: [settings.cwd, ...(settings.readDirs ?? [])].map(realPath),
    denied: denied.map(realPath),
  };
}

/** Whether this worker may read the file that `path` leads to. A relative one starts at `cwd`. */
export function canRead(path: string, settings: WorkerSettings, env: Env): boolean {
  const file = realPath(isAbsolute(path) ? path : settings.cwd + sep + path);
  return judgeRead(file, readRulesOf(settings, env)).is === 'allowed';
}

export function judgeRead(path: string, { access, roots, denied }: ReadRules): Ruling {
  if (isDenied(path, [...denied, ...KERNEL_DIRS])) return refuse(`${path} is private.`);
  if (access === 'write') return ALLOW;
  if (!isInsideAny(roots, path)) return refuse(`${path} is outside the folders that you can read.`);
  return hasName(path, roots, ENV_FILE_NAME) ? refuse(`${path} may hold secrets.`) : ALLOW;
}

/** A search skips denied files only inside the roots, so one that would meet others is refused. */
export function judgeSearch(dir: string, rules: ReadRules): Ruling {
  const meetsPrivateFiles = [...rules.denied, ...KERNEL_DIRS].some(
    (path) => isInside(dir, path) && !isInsideAny(rules.roots, path),
  );
  return meetsPrivateFiles
    ? refuse(`${dir} holds private files. Search a folder further down.`)
    : judgeRead(dir, rules);
}

export function judgeWrite(path: string, { roots, deniedParents, denied }: WriteRules): Ruling {
  const inside = isInsideAny(roots, path);
  const isProtected =
    isDenied(path, [...denied, ...KERNEL_DIRS]) ||
    (inside ? hasName(path, roots, CONTROL_NAME) : isDenied(path, deniedParents));
  if (isProtected) return refuse(`${path} is protected. Do not look for another way to write it.`);
  return inside ? ALLOW : ask({ kind: 'write', subject: path });
}

/** Some file systems ignore letter case and the form of accents, so a denial does too. */
export function isDenied(path: string, denied: string[]): boolean {
  const fold = (text: string) => text.normalize().toLowerCase();
  return isInsideAny(denied.map(fold), fold(path));
}

function hasName(path: string, roots: string[], pattern: RegExp): boolean {
  return roots
    .filter((root) => isInside(root, path))
    .flatMap((root) => relative(root, path).split(sep))
    .some((name) => pattern.test(name));
}
