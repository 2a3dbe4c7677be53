import type { Intent } from '../outbox/intent';
import type { About } from '../outbox/message';

const NEED_AN_ID = ['spec', 'merge', 'pr', 'discard', 'undo', 'done'] as const;

/** A command with no id, sent as a reply to a card, means that card's spec as it is shown there. */
export function aboutRepliedSpec(intent: Intent, about: About | undefined): Intent {
  const id = about?.spec?.id ?? about?.job;
  const seen = about?.spec?.digest;
  if (id === undefined) return intent;
  if (intent.kind === 'approve' || intent.kind === 'run') {
    return intent.ids.length || !seen ? intent : { kind: intent.kind, ids: [id], seen };
  }
  if (intent.kind === 'reject' && intent.id === undefined && seen) return { ...intent, id, seen };
  if (intent.kind === 'diff' && intent.id === undefined) return { ...intent, id };
  if (intent.kind !== 'invalid' || intent.problem !== 'incomplete') return intent;
  const kind = NEED_AN_ID.find((name) => name === intent.name);
  return kind ? { kind, id } : intent;
}
