/** Why a forge or a remote refused. These values are stable. */
export type ForgeErrorCode =
  | 'INVALID_SETTING'
  | 'NO_REMOTE'
  | 'NO_TOKEN'
  | 'BAD_TOKEN'
  | 'FORBIDDEN'
  | 'NOT_FOUND'
  | 'RATE_LIMITED'
  | 'UNAVAILABLE'
  | 'REFUSED'
  | 'HEAD_MOVED'
  | 'CONFLICT'
  | 'BLOCKED'
  | 'PUSH_REFUSED';

/** Every failure of this library. Its message is the problem and then the mend, and holds no token. */
export class ForgeError extends Error {
  override readonly name = 'ForgeError';
  readonly isCitadelError = true;
  /** The forge's HTTP status, if it answered. */
  readonly status?: number;
  /** With `RATE_LIMITED`, when to ask again, in milliseconds since 1970. */
  readonly retryAt?: number;

  constructor(
    readonly code: ForgeErrorCode,
    readonly problem: string,
    readonly mend: string,
    { status, retryAt }: { status?: number; retryAt?: number } = {},
  ) {
    super(`${problem} ${mend}`);
    this.status = status;
    this.retryAt = retryAt;
  }
}

/** For `catch`: gives undefined for these codes, and throws anything else. */
export const ignoring =
  (...codes: ForgeErrorCode[]) =>
  (error: unknown): undefined => {
    if (!(error instanceof ForgeError && codes.includes(error.code))) throw error;
  };
