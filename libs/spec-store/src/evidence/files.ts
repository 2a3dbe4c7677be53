import { createHash, randomUUID } from 'node:crypto';
import { access, readFile, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { errnoOf } from '../error';
import { makeFolder, syncFolder, writeFailure, writeReplacement } from '../file/durable';
import type { Evidence } from './evidence';

const VERSION = 1;

/** An evidence file that cannot be read or understood. */
export class EvidenceError extends Error {
  override readonly name = 'EvidenceError';
  readonly isCitadelError = true;

  constructor(
    readonly code: 'evidence-damaged' | 'evidence-too-new',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The folder of a spec's evidence. An id that is no plain file name is replaced by its hash. */
export function evidenceDir(stateDir: string, specId: string): string {
  const plain = /^[a-z0-9][a-z0-9_-]{0,63}$/.test(specId);
  const name = plain ? specId : `_${createHash('sha256').update(specId).digest('hex')}`;
  return join(stateDir, 'evidence', name);
}

/**
 * Replaces a spec's evidence, and its diff if one is given. Readers never see half a file. It makes
 * `stateDir`, but not the folder above: that is a project which has been moved or deleted.
 */
export async function writeEvidence(
  stateDir: string,
  evidence: Evidence,
  diff?: string,
): Promise<void> {
  const dir = evidenceDir(stateDir, evidence.specId);
  await access(dirname(stateDir)).catch((error: unknown) => {
    throw writeFailure(dir, error);
  });
  if (diff !== undefined) await replaceFile(join(dir, 'changes.diff'), diff);
  const json = JSON.stringify({ version: VERSION, evidence }, null, 2);
  await replaceFile(join(dir, 'evidence.json'), `${json}\n`);
}

/** Resolves to `undefined` for a spec that has had no job. */
export async function readEvidence(
  stateDir: string,
  specId: string,
): Promise<Evidence | undefined> {
  const file = join(evidenceDir(stateDir, specId), 'evidence.json');
  const text = await readIfThere(file);
  return text === undefined ? undefined : parse(text, file);
}

/** The result's unified diff, or `undefined` when there is none. */
export async function readEvidenceDiff(
  stateDir: string,
  specId: string,
): Promise<string | undefined> {
  const diff = await readIfThere(join(evidenceDir(stateDir, specId), 'changes.diff'));
  return diff === '' ? undefined : diff;
}

function parse(text: string, file: string): Evidence {
  const damaged = (why: string, cause?: unknown) =>
    new EvidenceError('evidence-damaged', `${file} is damaged: ${why}.`, { cause });
  let stored: { version?: number; evidence?: Evidence } | null;
  try {
    stored = JSON.parse(text) as typeof stored;
  } catch (cause) {
    throw damaged('it is not JSON', cause);
  }
  if (stored?.version !== undefined && stored.version > VERSION) {
    const message = `${file} has format ${stored.version}, and this version reads ${VERSION}.`;
    throw new EvidenceError('evidence-too-new', message);
  }
  if (!Array.isArray(stored?.evidence?.checks)) throw damaged('it holds no evidence');
  return stored.evidence;
}

async function readIfThere(file: string): Promise<string | undefined> {
  try {
    return await readFile(file, 'utf8');
  } catch (cause) {
    if (errnoOf(cause) === 'ENOENT') return undefined;
    const message = `${file} cannot be read: ${(cause as Error).message}`;
    throw new EvidenceError('evidence-damaged', message, { cause });
  }
}

export async function replaceFile(file: string, content: string | Buffer): Promise<void> {
  const temporary = `${file}.${randomUUID()}.tmp`;
  try {
    await makeFolder(dirname(file));
    await writeReplacement(temporary, file, Buffer.from(content));
    await rename(temporary, file);
    await syncFolder(dirname(file));
  } catch (error) {
    await rm(temporary, { force: true }).catch(() => undefined);
    throw writeFailure(file, error);
  }
}
