import type { WaitingCard } from '@citadel/bot-status';
import type { AgentId, Effort, Routine } from '@citadel/registry';
import type { Command } from '@citadel/router';
import type { Proposal } from '../projects/proposal';

/** A spec as a card showed it: by the digest of its text, or the commit of its result. */
export interface Seen {
  id: string;
  seen: string;
}

/** What only a button can ask for. */
type ButtonOnly =
  | { kind: 'approve-run' | 'revise'; id: string }
  /** Request changes; have the developer take in a base that has moved; and review again. */
  | { kind: 'changes' | 'catch-up' | 'review'; id: string }
  | { kind: 'approve-all'; specs: Seen[]; run: boolean }
  | { kind: 'merge-all' | 'pr-all'; results: Seen[] }
  /** Gives a job's developer what others have said of its pull request, as the owner was shown it. */
  | { kind: 'pass-on'; id: string; said: { from: string; text: string }[] }
  | { kind: 'never-mind' }
  /** Repeats the owner's words to the job of the spec `id`, after their run failed. */
  | { kind: 'send-again'; id: string }
  /** Shows the question of a parked job again. */
  | { kind: 'ask-again'; id: string }
  /** Shows a waiting card again. With none, says that what was asked for no longer waits. */
  | { kind: 'show'; card?: Pick<WaitingCard, 'kind' | 'id'> }
  /** Ends an account's pause before its time. */
  | { kind: 'try-now'; account: string }
  | { kind: 'page'; page: number; slot: string }
  | { kind: 'answer'; ask: string; value: string }
  | { kind: 'release' | 'cancel'; run: string; round: number }
  /** Sends a queued message into the run that is under way. */
  | { kind: 'send-now'; run: string }
  /** Brings back what a run lost of the snapshot `id`. */
  | { kind: 'restore'; id: string }
  /** Adds a port to `localPorts`, for the job of the spec `id`. */
  | { kind: 'open-port'; port: number; id: string }
  /** Sets what is given, and shows the worker in the card `slot`. */
  | {
      kind: 'set-model';
      worker: string;
      agent?: AgentId;
      model?: string;
      effort?: Effort | 'default';
      slot: string;
    }
  /** Runs the job of the spec `id` once more, with these in place of the developer's own. */
  | { kind: 'retry-stronger'; id: string; model?: string; effort?: Effort }
  | { kind: 'keep' | 'decline'; proposal: Proposal; slot: string }
  // The `slot` of the next two is the list that they were pressed on.
  | { kind: 'remove'; kept: Proposal; slot: string }
  | { kind: 'routine'; step: 'run' | 'pause' | 'resume'; routine: Routine; slot: string }
  | { kind: 'config'; apply: boolean };

type Split<I extends { kind: string }> = I extends unknown
  ? { [Kind in I['kind']]: Omit<I, 'kind'> & { kind: Kind } }[I['kind']]
  : never;

/** What the owner wants, typed or pressed. Buttons are stored, so a released shape must stay. */
export type Intent = (Command | Split<ButtonOnly>) & {
  /** What a button was drawn for: a spec's digest or a result's commit. */
  seen?: string;
  /** Merges although the checks did not pass. */
  anyway?: boolean;
  /** The commit that a pull request was at. */
  head?: string;
};

export type IntentOf<Kind extends Intent['kind']> = Intent & { kind: Kind };
