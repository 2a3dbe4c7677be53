import type { Evidence } from '@citadel/spec-store';
import type { Decision } from '../order/order';

/** What the owner decides when the developer asks amends the spec like any request. */
export const amendmentFrom = ({ question, answer }: Decision): string =>
  `${answer.trim()} (in answer to "${question}")`;

/** The amendments with one more. A request that comes again, as on a retry, is kept once. */
export function withAmendment(
  { amendments = [] }: Pick<Evidence, 'amendments'>,
  request: string,
): string[] {
  const text = request.trim();
  return !text || amendments.at(-1) === text ? amendments : [...amendments, text];
}
