/** Why a process could not start. A run reports it as an event and never throws it. */
export class RunnerError extends Error {
  override readonly name = 'RunnerError';
  readonly isCitadelError = true;

  constructor(
    readonly code: 'thread-lost' | 'cannot-start',
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}
