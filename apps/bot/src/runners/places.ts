import { addAbortListener } from 'node:events';
import type { Capacity } from './capacity';

type Kind = keyof Capacity;

/** A job at work, as the machine knows it. Its claims are those made with the same object. */
export interface Tenant {
  project: { dir: string };
  job: { specId: string };
}

interface Claim {
  kind: Kind;
  tenant: Tenant;
  isHeld: boolean;
  /** How many waits it has lent its place for. It wants none until all are over. */
  loans: number;
  /** What goes on once it has a place. */
  ready: (() => void)[];
}

interface Waiting {
  /** Ends the wait. The work then runs without a place, to find that it has been stopped. */
  signal?: AbortSignal;
  onWait: (text: string) => void;
}

/**
 * Shares this machine among all projects, first come, first served. Jobs and checks have separate
 * places, so a job never waits for one that only its own end would free.
 */
export class Places {
  readonly #claims = new Set<Claim>();
  #conversations = 0;

  constructor(private readonly capacity: Capacity) {}

  /** Puts a job in line, in the order of these calls. `work` runs at once, up to its `jobTurn`. */
  inLine<T>(tenant: Tenant, work: () => Promise<T>): Promise<T> {
    return this.#claim('job', tenant, work);
  }

  /** Resolves once a job that is in line has its place. */
  async jobTurn(tenant: Tenant, waiting: Waiting): Promise<void> {
    const claim = this.#claimOf('job', tenant);
    if (claim) await this.#turnOf(claim, waiting);
  }

  /** Runs `check` once a place is free. */
  inCheckPlace<T>(tenant: Tenant, waiting: Waiting, check: () => Promise<T>): Promise<T> {
    return this.#claim('check', tenant, (claim) => this.#turnOf(claim, waiting).then(check));
  }

  /** A conversation never waits, and meanwhile one job and one check fewer may start. */
  async whileTalking<T>(work: () => Promise<T>): Promise<T> {
    this.#conversations++;
    try {
      return await work();
    } finally {
      this.#conversations--;
      this.#shareOut();
    }
  }

  /** Lends a job's place while its worker waits. It then gets the next free one, ahead of new jobs. */
  lendJobPlace<T>(tenant: Tenant, wait: Promise<T>, waiting: Waiting): Promise<T> {
    const claim = this.#claimOf('job', tenant);
    return claim ? this.#lend(claim, wait).finally(() => this.jobTurn(tenant, waiting)) : wait;
  }

  /**
   * Lends a check's place while its command waits. That then goes on at once, even if it is one too
   * many: the borrower may be waiting for the same install.
   */
  lendCheckPlace<T>(tenant: Tenant, wait: Promise<T>): Promise<T> {
    const claim = this.#claimOf('check', tenant);
    // The work copy's setup may ask while the base's check still waits for its place.
    if (!claim || isWaiting(claim)) return wait;
    return this.#lend(claim, wait).finally(() => (claim.isHeld = claim.loans === 0));
  }

  /** Whether the job itself, or one of its checks, waits for a place. */
  holdsUp(projectDir: string, specId: string): boolean {
    const isIts = ({ tenant: { project, job } }: Claim) =>
      project.dir === projectDir && job.specId === specId;
    return [...this.#claims].filter(isIts).some(isWaiting);
  }

  async #claim<T>(kind: Kind, tenant: Tenant, work: (claim: Claim) => Promise<T>): Promise<T> {
    const claim: Claim = { kind, tenant, isHeld: false, loans: 0, ready: [] };
    this.#claims.add(claim);
    this.#shareOut();
    try {
      return await work(claim);
    } finally {
      this.#claims.delete(claim);
      letGoOn(claim);
      this.#shareOut();
    }
  }

  #claimOf(kind: Kind, tenant: Tenant): Claim | undefined {
    return [...this.#claims].find((claim) => claim.kind === kind && claim.tenant === tenant);
  }

  #lend<T>(claim: Claim, wait: Promise<T>): Promise<T> {
    claim.isHeld = false;
    claim.loans++;
    this.#shareOut();
    return wait.finally(() => claim.loans--);
  }

  async #turnOf(claim: Claim, { signal, onWait }: Waiting): Promise<void> {
    this.#shareOut();
    if (!isWaiting(claim) || signal?.aborted) return;
    let listener: Disposable | undefined;
    await new Promise<void>((resolve) => {
      listener = signal && addAbortListener(signal, () => resolve());
      claim.ready.push(resolve);
      onWait(`Waiting for this machine, which is busy with other ${claim.kind}s`);
    });
    listener?.[Symbol.dispose]();
  }

  #shareOut(): void {
    for (const kind of ['job', 'check'] as const) {
      const claims = [...this.#claims].filter((claim) => claim.kind === kind);
      const held = claims.filter(({ isHeld }) => isHeld).length;
      const free = Math.max(this.capacity[kind] - this.#conversations, 1) - held;
      for (const claim of claims.filter(isWaiting).slice(0, Math.max(free, 0))) {
        claim.isHeld = true;
        letGoOn(claim);
      }
    }
  }
}

const isWaiting = ({ isHeld, loans }: Claim) => !isHeld && loans === 0;

function letGoOn({ ready }: Claim): void {
  for (const goOn of ready.splice(0)) goOn();
}
