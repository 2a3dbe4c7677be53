export type LogErrorCode =
  | 'bad-category'
  | 'bad-cursor'
  | 'bad-entry'
  | 'bad-option'
  | 'closed'
  | 'read-failed'
  | 'write-failed';

/** Every error of this library. `cause` holds the system's own error, where there is one. */
export class LogError extends Error {
  override readonly name = 'LogError';
  readonly isCitadelError = true;

  constructor(
    readonly code: LogErrorCode,
    message: string,
    cause?: unknown,
  ) {
    const reason = (cause as Error | undefined)?.message;
    super(reason ? `${message}: ${reason}` : message, reason ? { cause } : undefined);
  }
}

/** Runs `action` on `path`, and gives nothing if that path does not exist. */
export function ifPresent<T>(path: string, action: (path: string) => T): T | undefined {
  try {
    return action(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw new LogError('read-failed', `Cannot read ${path}`, error);
  }
}
