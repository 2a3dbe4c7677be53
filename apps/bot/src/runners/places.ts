import { addAbortListener } from 'node:events';
import type { Capacity } from './capacity';

type Kind = keyof Capacity;

/** A job, as the machine knows it. */
export interface Tenant {
  project: string;
  specId: string;
}

interface Claim {
  kind: Kind;
  tenant: Tenant;
  /** Set while it waits. */
  start?: () => void;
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
  readonly #rests = new Set<{ tenant: Tenant }>();
  #conversations = 0;

  constructor(private readonly capacity: Capacity) {}

  /** Runs `work` once a place is free. */
  async inPlace<T>(
    kind: Kind,
    tenant: Tenant,
    { signal, onWait }: Waiting,
    work: () => Promise<T>,
  ): Promise<T> {
    const claim: Claim = { kind, tenant };
    let listener: Disposable | undefined;
    try {
      await new Promise<void>((resolve) => {
        claim.start = resolve;
        listener = signal && addAbortListener(signal, () => resolve());
        this.#claims.add(claim);
        this.#shareOut();
        if (isWaiting(claim)) onWait(`Waiting for this machine, which is busy with other ${kind}s`);
      });
      return await work();
    } finally {
      listener?.[Symbol.dispose]();
      this.#claims.delete(claim);
      this.#shareOut();
    }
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

  /**
   * Lends a job's places while it waits for the owner or its account, until the result is called.
   * It then goes on at once, even if that is one too many: the borrower may be waiting for it.
   */
  lend(tenant: Tenant): () => void {
    const rest = { tenant };
    this.#rests.add(rest);
    this.#shareOut();
    return () => void this.#rests.delete(rest);
  }

  /** Whether the job itself, or one of its checks, waits for a place. */
  holdsUp({ project, specId }: Tenant): boolean {
    const isIts = ({ tenant }: Claim) => tenant.project === project && tenant.specId === specId;
    return [...this.#claims].filter(isIts).some(isWaiting);
  }

  #shareOut(): void {
    const resting = new Set([...this.#rests].map(({ tenant }) => tenant));
    for (const kind of ['job', 'check'] as const) {
      const claims = [...this.#claims].filter((claim) => claim.kind === kind);
      const atWork = claims.filter((claim) => !isWaiting(claim) && !resting.has(claim.tenant));
      const free = Math.max(this.capacity[kind] - this.#conversations, 1) - atWork.length;
      for (const claim of claims.filter(isWaiting).slice(0, Math.max(free, 0))) {
        claim.start?.();
        claim.start = undefined;
      }
    }
  }
}

const isWaiting = (claim: Claim) => claim.start !== undefined;
