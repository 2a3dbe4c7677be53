/** Something the owner asked for that cannot be done. The message says why, and what to do. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly isCitadelError = true;
}

/** These describe the machine, which the owner can mend. */
const MACHINE_CODES: unknown[] = [
  'EACCES',
  'EPERM',
  'EROFS',
  'ENOSPC',
  'EDQUOT',
  'EMFILE',
  'ENFILE',
];

/**
 * Whether the error's message is all that anyone needs. Any other is a bug, and keeps its stack.
 * Citadel's errors carry a mark, since its libraries stand alone and so share no class.
 */
export function isExpected(error: unknown): boolean {
  const { code, isCitadelError } = Object(error) as { code?: unknown; isCitadelError?: unknown };
  return isCitadelError === true || MACHINE_CODES.includes(code);
}
