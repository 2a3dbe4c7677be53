import type { Logs, SpecEntry } from '@citadel/jsonl-logger';
import { STAGES, type Evidence, type Spec, type Stage } from '@citadel/spec-store';
import type { Moment } from '../../sheet-api';
import { stageOfJob } from '../files/spec-view';

const ACTORS = new Map([
  ['ceo', 'by you'],
  ['citadel', 'by Citadel'],
  ['auto', 'automatically'],
]);

const EVENTS = {
  created: 'Created',
  revised: 'Revised',
  approved: 'Approved',
  rejected: 'Rejected',
  executing: 'Taken up',
  done: 'Done',
  released: 'Job ended unmerged',
  reopened: 'Undone',
};

type Move = Moment & { event: keyof typeof EVENTS };

/** Reads back to the spec's creation, or to the start of the logs that are kept. */
export async function readTimeline(logs: Logs, id: string): Promise<SpecEntry[]> {
  const timeline: SpecEntry[] = [];
  let before: string | undefined;
  do {
    const { records, older } = await logs.read('specs', { before, limit: 1000 });
    const entries = records.map(({ entry }) => entry as SpecEntry);
    timeline.unshift(...entries.filter(({ specId }) => specId === id));
    before = older;
  } while (before && timeline[0]?.event !== 'created');
  return timeline;
}

/** What happened to a spec, oldest first. */
export function historyOf(spec: Spec, timeline: SpecEntry[], evidence?: Evidence): Moment[] {
  // Old logs are pruned, and another program may have made the spec while the bot was down.
  const created: SpecEntry = { event: 'created', specId: spec.id, ts: spec.createdAt };
  const entries = timeline[0]?.event === 'created' ? timeline : [created, ...timeline];
  const moves = entries.map((entry, at) => moveOf(entry, entries[at - 1]));
  return (evidence ? withJobsEnd(moves, evidence) : moves).map(({ at, what, who, why }) => ({
    at,
    what,
    who,
    why: why === `${what}.` ? undefined : why,
  }));
}

function moveOf(entry: SpecEntry, previous?: SpecEntry): Move {
  const { ts: at, by, reason } = entry;
  const event = eventOf(entry, previous);
  const who = by && event !== 'released' ? (ACTORS.get(by) ?? `by ${by}`) : undefined;
  // A job that ends with no reason leaves its bare outcome.
  const why =
    reason && Object.hasOwn(STAGES, reason) ? `${STAGES[reason as Stage].title}.` : reason;
  return { event, at, what: EVENTS[event], who, why };
}

/** The log has only the new status, and `approved` is also where a job and an undo leave a spec. */
function eventOf({ event, by, reason }: SpecEntry, previous?: SpecEntry): Move['event'] {
  if (event !== 'approved') return event;
  // The merge may be older than the logs. Unlike an undo, the owner's approval has no note.
  if (previous?.event === 'done' || (by === 'ceo' && reason)) return 'reopened';
  return previous?.event === 'executing' || by === 'citadel' ? 'released' : event;
}

/** The evidence knows how the latest job ended, also where that did not move the spec. */
function withJobsEnd(moves: Move[], evidence: Evidence): Move[] {
  const { outcome, ending, updatedAt } = evidence;
  if (outcome === 'running' && !ending) return moves;
  const at = ending?.at ?? updatedAt;
  // Whether work that passed is ready can change, and only the standing says that.
  const what = outcome === 'passed' && !ending ? 'Job passed' : STAGES[stageOfJob(evidence)].title;
  const earlier = moves.filter(
    (move) => move.event === 'created' || Date.parse(move.at) < Date.parse(at),
  );
  const [next, ...later] = moves.slice(earlier.length);
  const event = eventOfEnd(evidence);
  if (next && next.event === event) {
    // On a forge anybody may have merged it.
    const who = ending && 'upstream' in ending ? undefined : next.who;
    return [...earlier, { ...next, what, who }, ...later];
  }
  return [...earlier, { event: 'released', at, what }, ...moves.slice(earlier.length)];
}

function eventOfEnd({ outcome, ending }: Evidence): Move['event'] | undefined {
  if (!ending) return outcome === 'passed' ? undefined : 'released';
  if (ending.how === 'discarded') return 'released';
  return ending.how === 'undone' ? 'reopened' : 'done';
}
