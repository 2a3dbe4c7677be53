import type { ProofKind } from './evidence/proof';

/** Every status that a spec can have. */
export const SPEC_STATUSES = ['draft', 'approved', 'rejected', 'executing', 'done'] as const;

/** Where a spec stands in its life cycle. */
export type SpecStatus = (typeof SPEC_STATUSES)[number];

/** What an author proposes and the owner approves. */
export interface SpecContent {
  readonly title: string;
  /** What is wrong or missing. */
  readonly problem: string;
  /** How to solve it. */
  readonly approach: string;
  /** Criteria by which the result is judged. */
  readonly acceptance: readonly string[];
  /** Paths that the work is expected to touch. */
  readonly files: readonly string[];
  readonly complexity: 'low' | 'medium' | 'high';
  /** Ids of the specs that must be done first. */
  readonly after?: readonly string[];
  /** Shell commands that prove the work. */
  readonly checks?: readonly string[];
  /** How the work is proven. Read it with `proofKindOf`. */
  readonly proof?: ProofKind;
}

/** A spec as the store hands it out: frozen, and with any unknown fields that the file has. */
export interface Spec extends SpecContent {
  readonly id: string;
  readonly status: SpecStatus;
  /** Starts at 1 and rises with each revision. */
  readonly revision: number;
  /** ISO 8601, like the other times. */
  readonly createdAt: string;
  readonly updatedAt: string;
  /** When this revision was approved. Sort by it for the order of approval. */
  readonly approvedAt?: string;
  /** The thread in which it was written. */
  readonly consultantThread?: string;
  /** The link of the issue that it was drafted from. It is no content, so no author can set it. */
  readonly issue?: string;
  /** Who created or last revised it. */
  readonly author?: string;
  /** Who made the last change. */
  readonly changedBy?: string;
  /** Why it last moved. */
  readonly reason?: string;
  /** The idempotency keys of the calls that created and revised it. */
  readonly keys?: readonly string[];
}

/** A spec as the file holds it, where a missing revision means 1. */
export type StoredSpec = Omit<Spec, 'revision'> & { readonly revision?: number };

/** Picks the content, in a fixed order. An optional field that is absent comes out undefined. */
export function contentOf(source: SpecContent): SpecContent {
  const { title, problem, approach, acceptance, files, complexity, after, checks, proof } = source;
  return { title, problem, approach, acceptance, files, complexity, after, checks, proof };
}

/** How a spec is to be proven: by `new-tests`, unless it says otherwise. */
export const proofKindOf = ({ proof }: Pick<SpecContent, 'proof'>): ProofKind =>
  proof ?? 'new-tests';
