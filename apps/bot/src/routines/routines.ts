import { isDeepStrictEqual } from 'node:util';
import { fingerprint } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import type { Routine } from '@citadel/registry';
import type { Place } from '../chat/chat';
import type { Database } from '../home/database';
import type { Log } from '../home/log';
import { StoredValue } from '../home/stored-value';
import type { Message } from '../outbox/message';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import type { RunQueue } from '../runs/queue';
import { routineThread, type QueuedRun } from '../runs/store';
import { NO_MATERIAL } from '../workers/input/input';
import { nextTime, remembered, type RoutineMemory } from './due';
import { publishRoutines, type RoutineStatus } from './publish';

/** A timer stands still while the machine sleeps, so the clock is read at least this often. */
const LONGEST_WAIT_MS = 30_000;
/** How soon a routine that is due and could not start is tried again. */
const RETRY_MS = 1000;

type Memories = Map<string, RoutineMemory>;
type Prompted = Extract<Routine, { prompt: string }>;

interface Parts {
  db: Database;
  log: Log;
  outbox: Pick<Outbox, 'ownerPlace' | 'tell'>;
  runs: Pick<RunQueue, 'add' | 'cancel' | 'store'>;
  /** Starts the approved specs as a plan, and gives what the owner should hear of it. */
  runAll: (project: Project, routineId: string) => Promise<Message[]>;
}

/** Starts each routine when it is due. What it starts is an ordinary run, or ordinary jobs. */
export class Routines {
  readonly #timers = new Map<Project, NodeJS.Timeout>();
  #looking: Promise<void> = Promise.resolve();
  #lastFault: string | undefined;
  #closed = false;

  constructor(private readonly parts: Parts) {}

  /** Makes up for what was missed, and follows the clock and the settings from here on. */
  follow(project: Project): void {
    project.registry.on('change', () => this.#wake(project));
    this.#wake(project);
  }

  list(project: Project, now = Date.now()): RoutineStatus[] {
    const memories = this.#memories(project, now);
    return project.settings.routines.map((routine) => {
      const memory = memories.get(routine.id) as RoutineMemory;
      const { timezone, paused = false, lastAt } = memory;
      return { routine, timezone, paused, lastAt, nextAt: nextTime(memory) };
    });
  }

  isAtWork(project: Project, id: string): boolean {
    return this.#openRuns(project, id).some(({ state }) => state !== 'held');
  }

  /** The times that pass during a pause are not made up for. */
  setPaused(project: Project, id: string, paused: boolean): void {
    const isSo = (this.#memories(project, Date.now()).get(id)?.paused ?? false) === paused;
    if (!isSo) this.#remember(project, id, { paused, since: Date.now() });
    this.#wake(project);
  }

  /** Counts the owner's tap as a run, and sends the prompt if there is one. The schedule stays as it is. */
  runNow(project: Project, routine: Routine, { id, place }: { id: string; place: Place }): void {
    if ('prompt' in routine) this.#send(project, routine, { id, place, asked: true });
    this.#remember(project, routine.id, { lastAt: Date.now() });
    this.#wake(project);
  }

  /** Ends the work of a routine that the owner has removed. */
  forget(project: Project, id: string): void {
    for (const run of this.#openRuns(project, id)) this.parts.runs.cancel(run);
    const memories = this.#memories(project, Date.now());
    memories.delete(id);
    this.#store(project, memories);
  }

  /** Starts what is due at `now`, and publishes where each routine stands. */
  async startDue(project: Project, now: number): Promise<void> {
    if (project.isGone) return;
    this.#store(project, this.#memories(project, now));
    for (const { routine, nextAt } of this.list(project, now)) {
      if (nextAt === undefined || nextAt > now || !(await this.#start(project, routine, nextAt)))
        continue;
      // Stored last, so that a crash loses no time. Starting the same one again adds nothing.
      this.#remember(project, routine.id, { since: now, lastAt: now }, now);
    }
    publishRoutines(project, this.list(project, now));
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#timers.forEach(clearTimeout);
    await this.#looking;
  }

  /** Says whether the time `dueAt` is dealt with. It is not while the last run goes on. */
  async #start(project: Project, routine: Routine, dueAt: number): Promise<boolean> {
    const { outbox, runAll } = this.parts;
    if ('run' in routine) {
      for (const message of await runAll(project, routine.id)) outbox.tell(message);
      return true;
    }
    const id = fingerprint([project.dir, routine.id, dueAt]);
    // A run that has yet to begin serves this time as well.
    const open = this.#openRuns(project, routine.id);
    const isUnbegun = (run: QueuedRun) => run.state === 'queued' || run.paused === 'unbegun';
    if (open.some((run) => run.id === id || isUnbegun(run))) return true;
    if (this.isAtWork(project, routine.id)) return false;
    this.#send(project, routine, { id, place: outbox.ownerPlace, asked: false });
    return true;
  }

  #send(
    project: Project,
    routine: Prompted,
    { id, place, asked }: { id: string; place: Place; asked: boolean },
  ): void {
    const { runs } = this.parts;
    // An earlier run that failed waits for Try again, and this one takes its place.
    for (const run of this.#openRuns(project, routine.id))
      if (run.state === 'held') runs.cancel(run);
    runs.add(project, project.worker(routine.worker), {
      id,
      place,
      sentAt: Date.now(),
      input: { ...NO_MATERIAL, text: routine.prompt },
      routine: { id: routine.id, asked },
    });
  }

  #wake(project: Project): void {
    this.#looking = this.#looking.then(async () => {
      clearTimeout(this.#timers.get(project));
      const waitMs = this.#closed ? undefined : await this.#look(project);
      if (waitMs === undefined || this.#closed) return;
      this.#timers.set(
        project,
        setTimeout(() => this.#wake(project), waitMs),
      );
    });
  }

  /** Gives the time until the next look, if one is needed. A fault that lasts is logged once. */
  async #look(project: Project): Promise<number | undefined> {
    try {
      await this.startDue(project, Date.now());
      const waits = this.list(project).map(({ nextAt = Infinity }) => nextAt - Date.now());
      const soonest = Math.min(...waits, LONGEST_WAIT_MS);
      if (waits.length > 0) return soonest > 0 ? soonest : RETRY_MS;
      return undefined;
    } catch (error) {
      if (messageOf(error) !== this.#lastFault) this.parts.log.error(error);
      this.#lastFault = messageOf(error);
      return RETRY_MS;
    }
  }

  #openRuns({ dir }: Project, id: string) {
    return this.parts.runs.store.open(dir, routineThread(id));
  }

  /** A pause outlasts its routine's absence, as on another branch. */
  #memories(project: Project, now: number): Memories {
    const { routines, timezone: ofProject } = project.settings;
    const stored: Memories = new Map(this.#stored(project).get());
    const memories = new Map([...stored].filter(([, { paused }]) => paused));
    for (const { id, cron, timezone = ofProject } of routines) {
      memories.set(id, remembered(stored.get(id), { cron, timezone }, now));
    }
    return memories;
  }

  #remember(project: Project, id: string, change: Partial<RoutineMemory>, now = Date.now()): void {
    const memories = this.#memories(project, now);
    const memory = memories.get(id);
    if (memory) this.#store(project, memories.set(id, { ...memory, ...change }));
  }

  #store(project: Project, memories: Memories): void {
    const stored = this.#stored(project);
    if (!isDeepStrictEqual(new Map(stored.get()), memories)) stored.set([...memories]);
  }

  #stored({ dir }: Project) {
    return new StoredValue<[string, RoutineMemory][]>(this.parts.db, 'routines', dir);
  }
}
