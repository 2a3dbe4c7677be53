import type { Button } from './outbox/message';

/** Something the owner asked for that cannot be done. The message says why, and what to do. */
export class Refusal extends Error {
  override readonly name = 'Refusal';

  constructor(
    message: string,
    readonly buttons?: Button[],
  ) {
    super(message);
  }
}

/** Whether the error was written for people: a refusal, or one with a stable `code`. */
export function isExpected(error: unknown): boolean {
  return error instanceof Refusal || (error instanceof Error && 'code' in error);
}
