import { messageOf } from '@citadel/plain-text';

/** Why a file was refused. These values are stable. */
export type RegistryErrorCode =
  | 'INVALID_JSON'
  | 'INVALID_CONFIG'
  | 'INVALID_PROMPT'
  | 'UNREADABLE'
  | 'UNWRITABLE'
  | 'WATCH_FAILED';

/** Every failure of this library. Its message names the file, the place in it and the mend. */
export class RegistryError extends Error {
  override readonly name = 'RegistryError';
  readonly isCitadelError = true;

  constructor(
    readonly code: RegistryErrorCode,
    /** The file or folder at fault. */
    readonly file: string,
    problem: string,
    options?: { cause?: unknown },
  ) {
    super(`${file}: ${problem}`, options);
  }
}

/** Wraps what the system threw. A `RegistryError` passes through as it is. */
export function toRegistryError(
  cause: unknown,
  code: RegistryErrorCode,
  file: string,
  problem: string,
): RegistryError {
  if (cause instanceof RegistryError) return cause;
  return new RegistryError(code, file, `${problem} (${messageOf(cause)}).`, { cause });
}

const MAX_LISTED = 10;

/** Throws one error for all of a file's problems, so that they can be mended in one go. */
export function rejectProblems(file: string, problems: string[]): void {
  if (problems.length === 0) return;
  const listed = problems.slice(0, MAX_LISTED);
  if (problems.length > MAX_LISTED) listed.push(`and ${problems.length - MAX_LISTED} more.`);
  if (problems.length > 1) listed.unshift(`${problems.length} problems`);
  throw new RegistryError('INVALID_CONFIG', file, listed.join('\n- '));
}
