import { dirname } from 'node:path';
import { inspect } from 'node:util';
import { projectRedact } from '@citadel/secrets';
import type { CheckCause, CheckPlan } from '@citadel/spec-store';
import type {
  Confinement,
  HostTool,
  RunEvent,
  Runner,
  RunOptions,
  Steering,
  WorkerSettings,
} from '@citadel/worker-runner';
import type { CheckRequest, ProofReport, ProofRequest } from './check-request';

/**
 * What a job is doing: a `step` in words, the `plan` of commands, or an event of a worker's `run`.
 * A `hindrance` is a check that cannot work on the base. The job goes on. One of the host's
 * `messages` is `heard` once the developer has it, and an `answer` is what the developer says to it.
 */
export type JobEvent =
  | { type: 'step'; text: string }
  | ({ type: 'plan' } & CheckPlan)
  | { type: 'hindrance'; command: string; cause: CheckCause }
  | { type: 'heard'; id: string }
  | { type: 'answer'; text: string }
  | { type: 'run'; worker: string; cwd: string; event: RunEvent };

/** What every call takes from the program that embeds it. */
export interface Host {
  /** Stops the work. What has been done is kept, and nothing lands afterwards. */
  signal?: AbortSignal;
  /**
   * Takes secrets out of all text that is stored, and so also says what a result must not hold. By
   * default it knows those of the project's env files and of this process's variables.
   */
  redact?: (text: string) => string;
  /** Gets each error that is reported with the code `unexpected`. By default its stack is printed. */
  onError?: (error: unknown) => void;
}

/** One request of a job's to check a commit, and what it takes to run that anywhere. */
export interface CheckCall {
  request: CheckRequest | ProofRequest;
  /** The project's folder in the repository that has the request's commits. */
  projectDir: string;
  /** Written for that folder. */
  confinement?: Confinement;
  signal?: AbortSignal;
  onPermission?: RunOptions['onPermission'];
  /** Hears of each command of setup and the checks as it starts. */
  onCommand?: (command: string, purpose: 'setup' | 'check') => void;
  /** Hears of any other step, in words. */
  onStep: (text: string) => void;
  /** Runs the request on this machine. */
  here: () => Promise<ProofReport>;
}

/** What running checks takes, and so merging too. */
export interface CheckHost extends Host {
  runner: Runner;
  emit?: (event: JobEvent) => void;
  /** How workers and commands reach the owner. Without it, every request is denied. */
  options?: Pick<RunOptions, 'onPermission' | 'onQuestion' | 'onCost' | 'pauses' | 'recap'>;
  /**
   * Takes the place of `options.onPermission` for setup, checks and previews. Other jobs may be
   * waiting for the same install or base, so the answer must not wait for one of them.
   */
  onCommandPermission?: RunOptions['onPermission'];
  /** Decides when and where each commit is checked. By default, at once and `here`. */
  dispatch?: (call: CheckCall) => Promise<ProofReport>;
}

export const askForCommands = (host: CheckHost): RunOptions['onPermission'] =>
  host.onCommandPermission ?? host.options?.onPermission;

/** What running a job takes. Only `runner` is required. */
export interface JobHost extends CheckHost {
  /** Awaited before each run: the check of its budget, if it has one. May abort `signal`. */
  allowance?: () => Promise<RunOptions['withinBudget']>;
  /**
   * What the owner has written to the job and is not yet `heard`, oldest first. It is asked at each
   * of the developer's steps, and again before the review and the end.
   */
  messages?: () => Promise<Steering[]>;
  /** The host's own tools for a worker, given the settings with which it works in the job's folder. */
  tools?: (role: 'developer' | 'reviewer', settings: WorkerSettings) => HostTool[];
  /** Asked before each run, for text that ends the system prompt of either worker. */
  notes?: () => string;
}

/** A host with its defaults filled in. */
export type WithDefaults<Given extends Host> = Given & Required<Host>;

export function withDefaults<Given extends Host>(
  host: Given,
  { projectDir, dir }: { projectDir: string; dir?: string },
): WithDefaults<Given> {
  const redact = host.redact ?? projectRedact(projectDir, dir ? [dirname(dir)] : []);
  return {
    ...host,
    redact,
    signal: host.signal ?? new AbortController().signal,
    onError: host.onError ?? ((error) => console.error(redact(inspect(error)))),
  };
}
