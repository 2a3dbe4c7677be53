import type { Stage, Step } from '@citadel/spec-store';
import type { SpecView } from '../../api';

const TONES: Partial<Record<Stage, string>> = {
  ready: 'good',
  queued: 'busy',
  running: 'busy',
  paused: 'busy',
  'base-changed': 'busy',
  merging: 'busy',
  undoing: 'busy',
  reverting: 'busy',
  'pull-open': 'busy',
  'ci-failed': 'bad',
  discarding: 'busy',
  merged: '',
};

/** What a spec's status leaves unsaid, if anything. */
export function tagOf({
  status,
  standing: { stage, title, needs },
}: Pick<SpecView, 'status' | 'standing'>) {
  if (stage === status && !needs) return undefined;
  const tone = TONES[stage] ?? (needs === 'resume' ? 'bad' : 'warn');
  return tone ? { tone, text: title } : undefined;
}

/** These steps have a command. The others are buttons on the card that `/spec` shows. */
const TYPED: Step[] = ['approve', 'reject', 'run', 'stop', 'merge', 'discard', 'undo'];

/** What the owner can send next, with the likeliest first. */
export function nextCommands({ id, standing: { next } }: SpecView): [string, ...string[]] {
  const [likeliest = 'undo'] = next;
  // Where something should come before the merge, as after a conflict, the card offers both.
  const typed = next.filter(
    (step) => TYPED.includes(step) && (step !== 'merge' || step === likeliest),
  );
  const commands = typed.map((step) => `/${step} ${id}`);
  const [first, ...others] = commands;
  return first && likeliest !== 'undo' && TYPED.includes(likeliest)
    ? [first, ...others]
    : [`/spec ${id}`, ...commands];
}
