import { type Ending, type Evidence, writeEvidence } from '@citadel/spec-store';

/** These name things for Citadel itself, and must come back as they were. */
const VERBATIM = new Set(['specId', 'commit', 'revert', 'branch', 'onto', 'before', 'remote']);

/** A spec's evidence, and the one way in which it changes. */
export class EvidenceRecord {
  constructor(
    private readonly stateDir: string,
    private evidence: Evidence,
    private readonly redact: (text: string) => string,
  ) {}

  get current(): Readonly<Evidence> {
    return this.evidence;
  }

  /** As it is stored, and may be shown. */
  get redacted(): Evidence {
    const clean = (key: string, value: unknown) =>
      typeof value === 'string' && !VERBATIM.has(key) ? this.redact(value) : value;
    const { base } = this.evidence;
    return {
      ...(JSON.parse(JSON.stringify(this.evidence, clean)) as Evidence),
      ...(base && { base }),
    };
  }

  /** Changes it in memory. The next `save` stores that. */
  note(changes: Partial<Evidence> = {}): void {
    this.evidence = { ...this.evidence, updatedAt: new Date().toISOString(), ...changes };
  }

  /** `diff` must be redacted already. */
  save(changes?: Partial<Evidence>, diff?: string): Promise<void> {
    this.note(changes);
    return writeEvidence(this.stateDir, this.redacted, diff);
  }

  /** Records what became of the result. */
  end(ending: Ending, changes?: Partial<Evidence>): Promise<void> {
    return this.save({ ...changes, ending, landing: undefined, updatedAt: ending.at });
  }
}
