import type { PageView, PullRecord, SpecStatus, Standing } from '@citadel/spec-store';

export type Tone = 'good' | 'warn' | 'bad' | 'note';

/** One thing that was found. In `text`, code stands between backticks. */
export interface Remark {
  tone: Tone;
  text: string;
  /** What kind of thing it is, such as "Blocker". */
  label?: string;
  /** From the project folder. */
  file?: string;
  /** In the result's version of the file. */
  line?: number;
}

/** What speaks for and against a result on one subject. */
export interface Reasons {
  subject: string;
  remarks: Remark[];
}

/** A spec's latest job, in the words of its card. */
export interface WorkView {
  /** Why it is not about where the spec stands now. */
  past?: string;
  reasons: Reasons[];
  /** The pages that look different. */
  views: PageView[];
  account: string;
  /** The agents and models that did it, such as "Codex (gpt-5), as fallback". */
  builtBy: string[];
  reviewedBy: string[];
}

/** One file of a result's diff. */
export interface ChangedFile {
  /** From the project folder. */
  path: string;
  renamedFrom?: string;
  added: number;
  removed: number;
  /** Such as "deleted", "binary" and "now executable". */
  labels: string[];
  warnings: string[];
  /** Findings, doubts about criteria, and deliberate faults that the tests missed. */
  remarks: Remark[];
  /** Git's hunks. Absent if the stored diff ends before this file. */
  hunks?: string;
}

export interface ChangesView {
  total: string;
  /** The stored diff is only the start of a larger one. */
  isCut: boolean;
  files: ChangedFile[];
}

/** A step of a spec's history. */
export interface Moment {
  at: string;
  what: string;
  /** Such as "by you". */
  who?: string;
  why?: string;
}

/** A spec as a plan shows it. */
export interface PlanMember {
  id: string;
  title: string;
  status: SpecStatus;
  standing: Standing;
  pull?: PullRecord;
  /** Its `after`, and the specs that its job was moved onto. */
  buildsOn: string[];
}
