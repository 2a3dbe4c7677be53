import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseJsonc, removeValue, setValue } from '@citadel/jsonc';
import { isOccupied, targetOf } from '@citadel/paths';
import {
  ROLES_FILE,
  WORKERS_FILE,
  type Settings,
  type WorkerEntry,
  type WorkersFile,
} from '@citadel/registry';
import writeFileAtomic from 'write-file-atomic';
import { Refusal } from '../refusal';
import type { Project } from './project';

const NEW_FILE = '{\n  "version": 1\n}\n';

/** A change of one file, from its text to its new text. */
export interface ConfigEdit {
  file: string;
  apply: (text: string, current: Settings) => string;
}

type List = 'localPorts' | 'notes' | 'routines';

/**
 * Puts `item` in the place of the first entry that `matches`, or else at the end of the list. With
 * no `item`, that entry is removed.
 */
export function listEdit<Key extends List>(
  key: Key,
  matches: (entry: Settings[Key][number]) => boolean,
  item?: Settings[Key][number],
): ConfigEdit {
  function apply(text: string, { [key]: list }: Settings): string {
    const index = list.findIndex(matches);
    if (index === -1 && item === undefined) return text;
    // A project's list replaces the built-in one, so it starts as a copy of that.
    const isInherited = list.length > 0 && !Object.hasOwn(contentOf(text), key);
    const own = isInherited ? setValue(text, [key], list) : text;
    if (item === undefined) return removeValue(own, [key, index]);
    return setValue(own, [key, index === -1 ? list.length : index], item);
  }
  return { file: ROLES_FILE, apply };
}

/** Sets fields of a worker, and removes those that are `undefined`. A built-in one gets an entry. */
export function workerEdit(id: string, fields: Omit<WorkerEntry, 'id'>): ConfigEdit {
  function apply(text: string): string {
    const { workers = [] } = contentOf(text) as WorkersFile;
    const index = workers.findIndex((entry) => entry.id === id);
    if (index === -1) return setValue(text, ['workers', workers.length], { id, ...fields });
    return Object.entries<unknown>(fields).reduce((edited, [field, value]) => {
      const path = ['workers', index, field];
      return value === undefined ? removeValue(edited, path) : setValue(edited, path, value);
    }, text);
  }
  return { file: WORKERS_FILE, apply };
}

/** Throws the registry's error if the edit would break the configuration, or it is broken already. */
export function tryEdit({ gate, registry }: Project, { file, apply }: ConfigEdit): void {
  const { settings } = registry.preview(gate.passed);
  registry.preview({ ...gate.passed, [file]: apply(gate.passed[file] ?? NEW_FILE, settings) });
}

/** Makes an edit that the owner has asked for. It applies at once, and no other change with it. */
export function editConfig(project: Project, edit: ConfigEdit): void {
  const { gate, registry } = project;
  const path = targetOf(join(project.dir, 'config', edit.file));
  const before = savedText(path);
  registry.reload();
  if (gate.held) {
    gate.remind();
    throw new Refusal(
      'Nothing was changed, since another change of the configuration waits for you. Apply it or put the files back, and try again.',
    );
  }
  tryEdit(project, edit);
  const savedMeanwhile = new Refusal(
    `config/${edit.file} is being saved by someone else, so nothing was changed. Try again.`,
  );
  // What the gate has not seen must not become trusted along with the edit.
  if ((before && asRead(before)) !== gate.passed[edit.file]) throw savedMeanwhile;
  const after = edit.apply(before ?? NEW_FILE, project.settings);
  if (after === (before ?? NEW_FILE)) return;
  if (!replaceIfStill(path, before, after)) throw savedMeanwhile;
  gate.trustEdit(edit.file, asRead(after));
  registry.reload();
}

/** Writing to the disk takes a while, so the file is compared once more after that. */
function replaceIfStill(path: string, before: string | undefined, after: string): boolean {
  const staged = `${path}.${randomUUID()}.tmp`;
  const old = before === undefined ? undefined : statSync(path);
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileAtomic.sync(staged, after, old && { mode: old.mode, chown: old });
    if (savedText(path) !== before) return false;
    // An empty folder is a sandbox's placeholder for the missing file.
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) rmdirSync(path);
    renameSync(staged, path);
    return true;
  } finally {
    rmSync(staged, { force: true });
  }
}

function savedText(path: string): string | undefined {
  return isOccupied(path) && statSync(path).isFile() ? readFileSync(path, 'utf8') : undefined;
}

/** As the registry reads a file: with no byte-order mark, and with LF line ends. */
const asRead = (text: string) => text.replace(/^\uFEFF/, '').replaceAll(/\r\n?/g, '\n');

/** Of a file that is known to be valid. */
const contentOf = (text: string) => (parseJsonc(text) as { value: object }).value;
