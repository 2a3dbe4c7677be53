import { addAbortListener } from 'node:events';
import { messageOf, sections } from '@citadel/plain-text';
import { Instructions } from '../instructions/instructions';
import { RunnerError } from '../runner-error';
import { unshareHardLinks } from '../sandbox/hard-links';
import { judge, mayChangeFiles, policyOf, type Action, type Policy } from '../sandbox/judge';
import { settle, type Ask } from '../sandbox/permissions';
import type { SandboxStatus } from '../sandbox/probe';
import { spawnUnconfined, type Child } from '../sandbox/processes/child';
import type { Marks } from '../sandbox/processes/marks';
import { spawnSandboxed } from '../sandbox/processes/sandboxed-child';
import { refuse, type FinalRuling } from '../sandbox/ruling';
import type { Env, WorkerSettings } from '../settings';
import { within } from '../within';
import type { Agent, AgentProcess, BuiltInHost, RunResult } from './agent';
import { DEFAULT_AGENT, nameOf, type Agents } from './agents';
import { NO_RUN } from './caller';
import { causeOf } from './failures';
import { REPORT_MS, SupervisedRun, type RunRequest } from './supervised-run';

const START_LIMIT_MS = 120_000;

/** What the processes of one runner share. */
export interface AgentContext {
  agents: Agents;
  env: Env;
  marks: Marks;
  silenceMs: number;
  sandbox: () => Promise<SandboxStatus>;
}

/** The runner's side of one process of an agent: what it spawns, what it may do, and its end. */
export class Supervisor {
  readonly #children = new Set<Child>();
  readonly #over = new AbortController();
  readonly #agent: Agent<BuiltInHost>;
  /** The worker's, with the logins closed. */
  #settings: WorkerSettings;
  readonly #instructions: Instructions;
  #policy: Promise<Policy> | undefined;
  #process: AgentProcess | undefined;
  #run: SupervisedRun | undefined;
  #closed: Promise<void> | undefined;
  /** The first of the agent's own processes to have ended. */
  #dead: Child | undefined;
  #onDeath: (child: Child) => void = () => undefined;

  constructor(
    settings: WorkerSettings,
    private readonly context: AgentContext,
  ) {
    const { agent = DEFAULT_AGENT } = settings;
    this.#agent = context.agents.get(agent);
    this.#settings = context.agents.hidingLogins(settings, agent);
    this.#instructions = new Instructions(this.#settings, context.env);
  }

  get usable(): boolean {
    const isLive = !this.#closed && this.#process?.alive === true;
    return isLive && !this.#process?.outdated && !this.#instructions.hasChanged;
  }

  /** Resolves to the thread's id. A start that fails leaves nothing running. */
  async start(resume: string | undefined, signal: AbortSignal): Promise<string> {
    const { text, tools } = this.#instructions;
    const settings = {
      ...this.#settings,
      systemPrompt: sections(this.#settings.systemPrompt, text) || undefined,
      hostTools: [...(this.#settings.hostTools ?? []), ...tools],
    };
    const starting = (async () => this.#agent.start(settings, this.#host(resume, signal)))();
    let giveUp: Disposable | undefined;
    const hopeless = new Promise<undefined>((resolve) => {
      giveUp = addAbortListener(signal, () => resolve(undefined));
      // The agent gets a moment to name the cause itself, such as a thread that is lost.
      this.#onDeath = () => setTimeout(resolve, REPORT_MS, undefined).unref();
    });
    try {
      const process = await within(START_LIMIT_MS, Promise.race([starting, hopeless]));
      if (!process) throw this.#cannotStart(this.#dead?.lastWords ?? 'it did not get ready');
      this.#process = process;
      for (const child of this.#children) child.keepBetweenRuns();
      return process.threadId;
    } catch (error) {
      starting.then((late) => late.close()).catch(() => undefined);
      await this.close();
      throw error;
    } finally {
      giveUp?.[Symbol.dispose]();
    }
  }

  async run(request: RunRequest): Promise<RunResult> {
    const process = this.#process;
    if (!process) throw this.#cannotStart('it is not ready');
    await Promise.all([...this.#children].map((child) => child.beginRun(request.options.signal)));
    const { silenceMs } = this.context;
    const { maxTurns, price } = this.#settings;
    const endProcess = () => this.close();
    const task = request.task === 'compact' ? 'compact' : this.#instructions.complete(request.task);
    const hostTools = [...request.hostTools, ...this.#instructions.tools];
    const steer = async () =>
      ((await request.options.steer?.()) ?? []).map(({ id, ...message }) => ({
        id,
        ...this.#instructions.complete(message),
      }));
    const mayWriteUnasked = this.#settings.access === 'write' && !this.#agent.permitsEachCall;
    const run = new SupervisedRun(
      { ...request, task, hostTools, options: { ...request.options, steer } },
      { agentName: this.#name, silenceMs, endProcess, maxTurns, price, mayWriteUnasked },
    );
    this.#run = run;
    this.#onDeath = (child) => run.processDied(child.lastWords);
    if (this.#dead) this.#onDeath(this.#dead);
    this.#reportSkipped(request);
    const result = await run.follow(process);
    // A subfolder's instructions are read only once the worker gets there.
    this.#reportSkipped(request);
    this.#run = undefined;
    this.#onDeath = () => undefined;
    if (result.outcome === 'failed') request.onFailure(result.failure);

    // An interrupt lets a command that ignores SIGTERM live on. And after a failure, only a new
    // process finds a login that was mended meanwhile.
    const spoilt = result.outcome === 'cancelled' ? run.usedTools : result.outcome === 'failed';
    if (spoilt || this.#closed || !process.alive) await this.close();
    else await Promise.all([...this.#children].map((child) => child.endLeftovers(run.usedTools)));
    await process.afterRun?.();
    return result;
  }

  #reportSkipped({ emit }: RunRequest): void {
    const files = this.#instructions.takeSkipped();
    if (files.length > 0) emit({ type: 'instructions-skipped', files });
  }

  close(): Promise<void> {
    return (this.#closed ??= this.#close());
  }

  async #close(): Promise<void> {
    this.#over.abort();
    await this.#agent.beforeEnd?.().catch(() => undefined);
    await Promise.all([...this.#children].map((child) => child.end()));
    await this.#process?.close().catch(() => undefined);
  }

  get #name(): string {
    return nameOf(this.#agent);
  }

  #cannotStart(detail: string): RunnerError {
    return new RunnerError('cannot-start', causeOf(this.#name, 'cannot-start', detail));
  }

  #host(resume: string | undefined, signal: AbortSignal): BuiltInHost {
    const { agents, env, marks, sandbox } = this.context;
    const over = this.#over.signal;
    // The agent's own process is the last to start before it is ready. Later ones are commands.
    let own: Child | undefined;
    const adopt = (child: Child) => {
      this.#adopt(child);
      if (!this.#process) own = child;
    };
    return {
      resume,
      instructions: this.#instructions,
      home: () => agents.home(this.#settings.agent),
      signal,
      env,
      recordsDir: marks.dir,
      closeHome: () => void (this.#settings = agents.hidingLogins(this.#settings)),
      policy: () => this.#policyOnce(),
      permit: (action, withdrawn) => this.#permit(action, withdrawn ?? over),
      heard: () => this.#run?.watchdog.heard(),
      stderr: () => own?.stderr ?? '',
      lastWords: () => own?.lastWords ?? '',
      spawnUnconfined: (program) => {
        over.throwIfAborted();
        const child = spawnUnconfined({ env, ...program }, this.#settings.cwd, marks.create());
        adopt(child);
        return child.process;
      },
      spawn: async (program) => {
        const status = await sandbox();
        if (!status.works)
          throw this.#cannotStart(`it needs the sandbox. ${status.reason} ${status.mend}`);
        const allowsHost = async (host: string) =>
          (await this.#permit({ kind: 'connect', host }, over)).is === 'allowed';
        return spawnSandboxed(program, this.#settings, {
          env,
          marks,
          allowsHost,
          adopt,
          signal: over,
        });
      },
    };
  }

  #adopt(child: Child): void {
    this.#children.add(child);
    void child.exited.then(async (exitCode) => {
      // While it starts, an agent may also run a program to its end, as for its version.
      if (child.isKept || (!this.#process && exitCode !== 0)) {
        this.#dead ??= child;
        this.#onDeath(child);
        if (this.#process) void this.close();
      }
      await child.end();
      this.#children.delete(child);
    });
  }

  #policyOnce(): Promise<Policy> {
    const { env, sandbox } = this.context;
    return (this.#policy ??= policyOf(this.#settings, env, sandbox));
  }

  async #permit(action: Action, signal: AbortSignal): Promise<FinalRuling> {
    const caller = this.#run?.caller;
    if (!caller) return refuse(NO_RUN);
    try {
      const policy = await this.#policyOnce();
      const reason = action.reason ?? this.#run?.lead;
      const ask: Ask = (request) => caller.onPermission({ ...request, reason }, signal);
      const settled = await settle(judge(action, policy), ask, signal);
      if (settled.is === 'refused' || !mayChangeFiles(action)) return settled;
      const prepared = await caller.prepareWrite();
      if (prepared.is === 'allowed' && action.kind === 'command' && policy.boundary) {
        await unshareHardLinks(policy.boundary, signal);
      }
      return signal.aborted || caller !== this.#run?.caller ? refuse(NO_RUN) : prepared;
    } catch (error) {
      return refuse(`This call could not be checked: ${messageOf(error)}`);
    }
  }
}
