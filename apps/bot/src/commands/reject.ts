import { canTransition, specDigest } from '@citadel/spec-store';
import { specName } from '../cards/spec-card';
import { specButtons } from '../cards/step-buttons';
import type { IntentOf } from '../outbox/intent';
import { lines, rich } from '../text/rich';
import { offerCandidates } from './candidates';
import { findAsSeen, findSpec } from './find-spec';
import { keptNote } from './kept-work';
import { refusal, type Handler, type Request } from './request';

export const reject: Handler<'reject', 'jobs' | 'secrets'> = async (
  intent,
  request,
  { jobs, secrets },
) => {
  const { id, reason, seen } = (await asReason(intent, request)) ?? intent;
  if (id === undefined) {
    return offerCandidates(request, {
      verb: 'reject',
      statuses: ['draft', 'approved'],
      intent: (spec) => ({ kind: 'reject', id: spec.id, seen: specDigest(spec) }),
    });
  }
  const { project, spec } = await findAsSeen(request, id, seen);
  if (!canTransition(spec.status, 'rejected')) {
    const mend = spec.status === 'executing' ? ' Stop or discard its job first.' : '';
    return refusal(`${spec.id} is already ${spec.status}, so nothing was changed.${mend}`);
  }
  const options = { by: 'ceo', reason: reason && secrets.redact(reason), digest: specDigest(spec) };
  const rejected = await project.specs.transition(spec.id, 'rejected', options);
  return {
    text: lines(rich`🚫 Rejected ${specName(spec)}`, keptNote(jobs, { project, spec })),
    buttons: specButtons(project, rejected),
  };
};

/** In reply to a card, `/reject too slow` names no spec. A word with a digit is a mistyped id. */
async function asReason({ id: word, reason }: IntentOf<'reject'>, request: Request) {
  const card = request.about?.spec;
  if (!card || word === undefined || /\d/.test(word)) return undefined;
  if (await findSpec(request, word).catch(() => undefined)) return undefined;
  return { id: card.id, seen: card.digest, reason: reason ? `${word} ${reason}` : word };
}
