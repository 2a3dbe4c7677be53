/** Something the owner asked for that cannot be done. The message says why, and what to do. */
export class Refusal extends Error {
  override readonly name = 'Refusal';
}

/** Citadel and its libraries write their codes like this. Node and SQLite write theirs in capitals. */
const OWN_CODE = /^[a-z]+(-[a-z]+)*$/;
/** These describe the machine, which the owner can mend. */
const MACHINE_CODES = ['EACCES', 'EPERM', 'EROFS', 'ENOSPC', 'EDQUOT', 'EMFILE', 'ENFILE'];

/** Whether the error's message is all that anyone needs. Any other is a bug, and keeps its stack. */
export function isExpected(error: unknown): boolean {
  if (error instanceof Refusal) return true;
  const { code, name } = Object(error) as { code?: unknown; name?: unknown };
  // The registry's documented codes are in capitals.
  if (name === 'RegistryError') return true;
  return typeof code === 'string' && (OWN_CODE.test(code) || MACHINE_CODES.includes(code));
}
