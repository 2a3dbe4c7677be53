import { existsSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { oneLine } from '@citadel/plain-text';
import { JobError } from '../error';
import { commitTree } from './commits';
import { GitError } from './git';
import { isCheckoutFile, readSettings, type Repository, wordsOf } from './repository';

/** Long enough to touch a hardware key. A signer that takes longer waits for a passphrase. */
const SIGNING_SECONDS = 15;

const SIGNING_KEYS = String.raw`^gpg\.(format|(\w+\.)?program|ssh\.defaultkeycommand)$`;
const DEFAULT_PROGRAMS: Record<string, string> = {
  openpgp: 'gpg',
  x509: 'gpgsm',
  ssh: 'ssh-keygen',
};

/** Nobody sits at this terminal or display, so a program that would ask there fails instead. */
export const NO_PROMPTS = {
  GPG_TTY: '',
  DISPLAY: '',
  WAYLAND_DISPLAY: '',
  SSH_ASKPASS_REQUIRE: 'never',
};

/** Makes a commit for the owner's branch, signed if `commit.gpgsign` says so. */
export async function commitAsOwner(
  repository: Repository,
  { tree, parents, message }: { tree: string; parents: string[]; message: string },
  signal: AbortSignal,
): Promise<string> {
  const wanted = ['config', '--type=bool', '--default=false', 'commit.gpgsign'];
  if ((await repository.git.line(wanted)) === 'false') {
    return commitTree(repository, tree, parents, message);
  }
  const git = repository.git.with({ env: NO_PROMPTS, settings: await signerSettings(repository) });
  const timeout = AbortSignal.timeout(SIGNING_SECONDS * 1000);
  try {
    const options = { sign: true, signal: AbortSignal.any([signal, timeout]) };
    return await commitTree({ ...repository, git }, tree, parents, message, options);
  } catch (error) {
    if (signal.aborted || !(error instanceof GitError)) throw error;
    const why = timeout.aborted
      ? `The signer gave no answer in ${SIGNING_SECONDS} seconds.`
      : oneLine(error.message, 400);
    throw cannotSign(
      `${why}\nNo passphrase can be asked for here: unlock the key in gpg-agent or ssh-agent`,
      error,
    );
  }
}

/** Signers run unconfined, so neither their names nor their code may come from the checkout. */
async function signerSettings(repository: Repository): Promise<[string, string][]> {
  const all = await readSettings(repository.git, SIGNING_KEYS);
  const trusted = all.filter(({ file }) => !isCheckoutFile(repository, file));
  const format = all.findLast(({ key }) => key === 'gpg.format')?.value ?? 'openpgp';
  const programKey = `gpg.${format}.program`;
  const aliases = format === 'openpgp' ? [programKey, 'gpg.program'] : [programKey];
  const program =
    trusted.findLast(({ key }) => aliases.includes(key))?.value ?? DEFAULT_PROGRAMS[format] ?? '';
  const keyCommand = trusted.findLast(({ key }) => key === 'gpg.ssh.defaultkeycommand')?.value;

  const words = [program, ...(format === 'ssh' ? wordsOf(keyCommand ?? '') : [])];
  const unsafe = words.find((word) => leadsIntoCheckout(repository, word));
  if (unsafe) {
    throw cannotSign(`${unsafe} lies in the checkout, where a worker can write. Move it elsewhere`);
  }
  return [
    [programKey, program],
    // `true` prints no key, and git then says that none is set.
    ['gpg.ssh.defaultKeyCommand', keyCommand ?? 'true'],
  ];
}

/** Whether a word of a command names a file that a worker may have written. */
export function leadsIntoCheckout(repository: Repository, word: string): boolean {
  const onPath = word.includes('/') ? [] : repository.git.searchPath.map((dir) => join(dir, word));
  return [resolve(repository.root, word), ...onPath]
    .filter((path) => existsSync(path) && !statSync(path).isDirectory())
    .flatMap((path) => [path, realpathSync(path)])
    .some((path) => isCheckoutFile(repository, path));
}

function cannotSign(causeAndMend: string, cause?: unknown): JobError {
  const message = `The commit could not be signed, so nothing was changed. ${causeAndMend}, or turn off commit.gpgsign, and try again.`;
  return new JobError('signing-failed', message, { cause });
}
