import type { ChatAddress, WaitingCard } from '@citadel/bot-status';
import type { LogRecord, SpecEntry, WorkerEntry } from '@citadel/jsonl-logger';
import type { Worker } from '@citadel/registry';
import type {
  CheckVerdict,
  Evidence,
  Need,
  PauseRecord,
  RunnersRecord,
  ProofWords,
  PullRecord,
  Spec,
  Standing,
} from '@citadel/spec-store';
import type { Moment, PlanMember, WorkView } from './sheet-api';

/** All that leaves the server of a worker. Its MCP servers hold secrets. */
export type WorkerView = Pick<
  Worker,
  'id' | 'label' | 'icon' | 'type' | 'agent' | 'model' | 'tools' | 'log_category'
> & {
  /** Its agent and model in words, such as "Codex" or "Claude Code (opus)". */
  engine: string;
  /** The same of its fallback. */
  fallback?: string;
};

export type WorkerState = 'waiting' | 'busy' | 'paused' | 'idle';

/** An entry of `state/routines.json`. Its times are in ISO 8601. */
export interface RoutineView {
  id: string;
  worker?: string;
  /** Absent if it runs all approved specs. */
  prompt?: string;
  /** Its cron line, in words. */
  schedule: string;
  timezone: string;
  paused: boolean;
  lastAt?: string;
  nextAt?: string;
}

/** A run that the logs show as started and not ended. */
export interface OpenRun {
  worker: string;
  runId?: string;
  specId?: string;
  since: string;
}

/** A question or a request for permission that the owner has not answered. */
export interface OpenWait extends OpenRun {
  waitId: string;
  text: string;
}

export interface ProjectView {
  /** Differs when the name comes to mean another folder. */
  id: string;
  name: string;
  /** Where its links to Telegram lead. Absent with the terminal chat. */
  chat?: ChatAddress;
  workers: (WorkerView & { state: WorkerState })[];
  /** `messageCount` is that of the worker's thread, and 0 for a new one. */
  activeRole: { role: string; since?: string; messageCount: number };
  runs: OpenRun[];
  /** The questions among `waiting`. */
  waits: OpenWait[];
  /** What waits for the owner besides specs. */
  waiting: WaitingCard[];
  pauses: PauseRecord[];
  routines: RoutineView[];
  /** Absent without Redis. */
  runners?: RunnersRecord;
  /** Changes with any spec or its evidence. */
  specsVersion: string;
  specsWaiting: number;
  /** `today` is the date in UTC, by which costs are filed. Tokens are of agents that report no dollars. */
  cost: {
    today: string;
    todayUsd: number;
    totalUsd: number;
    todayTokens: number;
    totalTokens: number;
  };
  /** What is wrong with the project's files. */
  problems: string[];
}

/** The data of the stream's `projects` event. */
export interface Overview {
  projects: ProjectView[];
  /** What is wrong with `projects.json`. */
  problem?: string;
  /** The bot has ended, so nothing runs and nobody waits, whatever the files say. */
  botStopped: boolean;
}

/** The data of the stream's `entry` event. */
export interface EntryEvent extends LogRecord<WorkerEntry> {
  project: string;
}

export interface SpecView extends Spec {
  /** Where it stands and what can be done next, as on its card in the chat. */
  standing: Standing;
  /** Whether it is listed under Waiting for you. */
  isWaiting: boolean;
  waitsFor?: Need;
  /** The state of its latest job, until that is merged or discarded. */
  job?: Evidence['outcome'];
  /** With `waitsFor: 'merge'`: whether nothing in the evidence speaks against it. */
  ready?: boolean;
  /** Its `after`, and the specs that its job was moved onto. */
  buildsOn: string[];
  /** Tells the plan that its job runs in from any other. */
  plan?: string;
  pull?: PullRecord;
}

export interface SpecDetail {
  spec: SpecView;
  /** Why it stands where it does. Code stands between backticks. */
  reason?: string;
  /** What its kind of proof asks for. */
  proofDemand: string;
  /** The specs that it belongs with, lowest first. */
  plan?: PlanMember[];
  work?: WorkView;
  /** Its entries in the log. */
  timeline: SpecEntry[];
  /** The same in words, with the end of its latest job. */
  history: Moment[];
  costUsd: number;
  /** What `costUsd` leaves out, since their agents report no dollars. */
  tokens: number;
  evidence?: Evidence;
  diff?: string;
  /** What its latest job came to. */
  jobTitle?: string;
  /** What each check's verdict is called. */
  verdictNames: Record<CheckVerdict, string>;
  /** What the checks leave open. */
  gaps: string[];
  /** The evidence's proof, in words. */
  proofWords?: ProofWords;
  problems: string[];
}
