/** Why the store refused or failed. These values are stable. */
export type SpecStoreErrorCode =
  | 'not-found'
  | 'invalid-content'
  | 'invalid-transition'
  | 'stale'
  | 'draft-cap'
  | 'cycle'
  | 'damaged'
  | 'too-large'
  | 'locked'
  | 'write-failed';

/** Every failure of the store. Branch on `code`; `message` is fit to show to a person. */
export class SpecStoreError extends Error {
  override readonly name = 'SpecStoreError';
  readonly isCitadelError = true;
  readonly code: SpecStoreErrorCode;

  constructor(code: SpecStoreErrorCode, message: string, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
  }
}

/** The code of a system error, such as `ENOENT`. */
export function errnoOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}
