import { existsSync } from 'node:fs';
import { dirname, join, posix, relative } from 'node:path';
import { targetOf } from '@citadel/paths';
import {
  changeTotal,
  readEvidence,
  readEvidenceDiff,
  warningsAbout,
  withRenames,
  type Evidence,
  type FileChange,
} from '@citadel/spec-store';
import { parsePatch } from 'diff';
import type { ChangedFile, ChangesView } from '../../sheet-api';
import { reasonsFor } from './reasons';

/** One file's part of git's diff, with paths from the project folder. */
interface Patch {
  path: string;
  renamedFrom?: string;
  oldMode?: string;
  newMode?: string;
  hunks: string;
}

const [EXECUTABLE, LINK, SUBMODULE] = ['100755', '120000', '160000'];

interface Folders {
  dir: string;
  stateDir: string;
}

/** The changes of a spec's latest job, if it has any. */
export async function readChanges(
  { dir, stateDir }: Folders,
  id: string,
): Promise<ChangesView | undefined> {
  const [evidence, diff = ''] = await Promise.all([
    readEvidence(stateDir, id),
    readEvidenceDiff(stateDir, id),
  ]);
  return evidence && changesOf(evidence, diff, folderInRepository(dir));
}

/** The evidence with all its renames. The diff is read only where it could name more. */
export async function withAllRenames({ dir, stateDir }: Folders, evidence: Evidence) {
  const { changes, specId } = evidence;
  if (!changes?.files.some(({ status }) => status === 'deleted')) return evidence;
  const patches = patchesIn(
    (await readEvidenceDiff(stateDir, specId)) ?? '',
    folderInRepository(dir),
  );
  return { ...evidence, changes: { ...changes, files: withRenamesIn(patches, changes.files) } };
}

/** The evidence's paths lead from the project's folder, and git's from the top of the repository. */
function folderInRepository(projectDir: string): string {
  const dir = targetOf(projectDir);
  for (let top = dir; top !== dirname(top); top = dirname(top)) {
    if (existsSync(join(top, '.git'))) return relative(top, dir);
  }
  return '';
}

/** The evidence's files, each with its part of the diff and all that was said about it. */
export function changesOf(evidence: Evidence, diff: string, folder = ''): ChangesView | undefined {
  const { changes } = evidence;
  if (!changes) return undefined;
  const patches = patchesIn(diff, folder);
  const warnings = [
    { tag: 'holds a secret', paths: changes.secrets ?? [] },
    ...warningsAbout(changes),
  ].map(({ tag, paths }) => ({ tag, paths: new Set(paths) }));
  const remarks = reasonsFor(evidence).flatMap((reasons) => reasons.remarks);
  const all = withRenamesIn(patches, changes.files);

  const files = withRenames(all).map((file): ChangedFile => {
    const { path, added, removed, renamed } = file;
    const patch = patches.get(path);
    const names = renamed ? [path, renamed.from] : [path];
    return {
      path,
      renamedFrom: renamed?.from,
      added,
      removed,
      labels: labelsOf(file, patch),
      warnings: warnings
        .filter(({ paths }) => names.some((name) => paths.has(name)))
        .map(({ tag }) => tag),
      remarks: remarks.filter((remark) => remark.file && names.includes(remark.file)),
      hunks: patch?.hunks,
    };
  });
  return { total: changeTotal(all), isCut: changes.diffCut, files };
}

function patchesIn(diff: string, folder: string): Map<string, Patch> {
  const fromProject = (name = '') => posix.relative(`/${folder}`, `/${name.slice('a/'.length)}`);
  const patches = new Map<string, Patch>();
  // A line of a file can hold a carriage return, behind which `^` would find a header too.
  for (const text of diff.split(/(?<=\n)(?=diff --git )/)) {
    const [header = ''] = text.split(/\n(?=--- |@@ )/, 1);
    const [parsed] = parsePatch(header);
    if (!parsed?.newFileName) continue;
    const path = fromProject(parsed.newFileName);
    const start = text.indexOf('\n@@ ');
    const mode = /\nindex \S+ (\d+)/.exec(header)?.[1];
    // A file that becomes a link, or a link that becomes a file, is deleted and then added.
    const deleted = patches.get(path);
    patches.set(path, {
      path,
      renamedFrom: parsed.isRename ? fromProject(parsed.oldFileName) : undefined,
      oldMode: deleted?.oldMode ?? parsed.oldMode ?? mode,
      newMode: parsed.newMode ?? mode,
      hunks: (deleted?.hunks ?? '') + (start < 0 ? '' : text.slice(start + 1)),
    });
  }
  return patches;
}

/** Version 0.1.0 named renames only in the diff. */
const withRenamesIn = (patches: Map<string, Patch>, files: FileChange[]): FileChange[] =>
  files.map((file) => ({ ...file, renamed: file.renamed ?? renameIn(patches.get(file.path)) }));

function renameIn(patch: Patch | undefined): FileChange['renamed'] {
  if (!patch?.renamedFrom) return undefined;
  const count = (sign: string) => patch.hunks.split(`\n${sign}`).length - 1;
  return { from: patch.renamedFrom, added: count('+'), removed: count('-') };
}

function labelsOf({ status, binary, link, renamed }: FileChange, patch?: Patch): string[] {
  const { oldMode, newMode } = patch ?? {};
  const gained = (mode: string) => newMode === mode && oldMode !== mode;
  const lost = (mode: string) => oldMode === mode && newMode !== undefined && newMode !== mode;
  const labels = {
    [renamed ? 'renamed' : status]: status !== 'modified',
    binary,
    'symbolic link': link ?? (newMode ?? oldMode) === LINK,
    'no longer a link': lost(LINK),
    submodule: (newMode ?? oldMode) === SUBMODULE,
    [oldMode ? 'now executable' : 'executable']: gained(EXECUTABLE),
    'no longer executable': lost(EXECUTABLE),
  };
  return Object.keys(labels).filter((label) => labels[label]);
}
