import type { Spec, SpecStatus } from '@citadel/spec-store';
import { specLine, specTitle } from '../cards/spec-card';
import type { Intent } from '../outbox/intent';
import { button, type Button, type Message } from '../outbox/message';
import { lines } from '../text/rich';
import type { Request } from './request';

const MOST = 10;

/** What a command given without an id could mean: the newest specs that it applies to. */
export async function offerCandidates(
  { project }: Request,
  offer: {
    verb: string;
    statuses: SpecStatus[];
    intent: (spec: Spec) => Intent;
    all?: Button;
  },
): Promise<Message> {
  const all = await project.specs.list();
  const specs = all.filter(({ status }) => offer.statuses.includes(status));
  if (!specs.length) {
    const text = `There is nothing to ${offer.verb}.`;
    if (!all.length) return { text: `${text} Ask for a spec with /c and your idea.` };
    return { text, buttons: [[button(project, 'Specs', { kind: 'specs' })]] };
  }
  const shown = specs.slice(-MOST).reverse();
  return {
    text: lines(
      `Which one do you want to ${offer.verb}?`,
      ...shown.map(specLine),
      specs.length > MOST && `…and ${specs.length - MOST} more in /specs`,
    ),
    buttons: [
      ...shown.map((spec) => [button(project, specTitle(spec, 40), offer.intent(spec))]),
      offer.all && specs.length > 1 ? [offer.all] : [],
    ],
  };
}
