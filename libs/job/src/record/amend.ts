import type { Evidence } from '@citadel/spec-store';

/** The amendments with one more. A request that comes again, as on a retry, is kept once. */
export function withAmendment(
  { amendments = [] }: Pick<Evidence, 'amendments'>,
  request: string,
): string[] {
  const text = request.trim();
  return !text || amendments.at(-1) === text ? amendments : [...amendments, text];
}
