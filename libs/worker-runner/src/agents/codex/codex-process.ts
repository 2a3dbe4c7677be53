import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { messageOf, sections } from '@citadel/plain-text';
import type { Fullness, Prompt } from '../../run';
import type { Policy } from '../../sandbox/judge';
import type { WorkerSettings } from '../../settings';
import type { AgentProcess, AgentRunOptions, BuiltInHost, Progress, RunResult } from '../agent';
import { NO_RUN } from '../caller';
import { serveOnLoopback } from '../loopback';
import { oldAmong } from '../old-threads';
import { toolServer } from '../tool-server';
import { resultOf, type Input } from '../tools/tool';
import type { Toolbox } from '../tools/toolbox';
import { flagsOf, nearestEffort, processConfig, threadConfig, type Model } from './config';
import { limitWindowsOf, type Item, type RateLimits, type TokenUsage } from './events';
import { serveAsExecutor } from './executor';
import { judgeVersion, type Installation } from './installation';
import { inputOf, LiveRun, type Turn } from './live-run';
import type { Login } from './login';
import { failed, type TurnError } from './outcome';
import { readingShell } from './reading-shell';
import { relay, STAND_IN } from './relay';
import type { Renewals } from './renewals';
import { Rpc, type Handlers } from './rpc';
import { noteOn, type Abilities } from './tools';

/** The file of a thread, with its id. */
const ROLLOUT = /rollout-.*([0-9a-f-]{36})\.jsonl$/;

type Emit = (event: Progress) => void;

interface Parts {
  settings: WorkerSettings;
  host: BuiltInHost;
  policy: Policy;
  abilities: Abilities;
  toolbox: Toolbox;
  installation: Installation;
  login: Login;
  renewals: Renewals;
}

/**
 * A live `codex app-server`. It touches no file, starts no command and asks no model by itself:
 * it turns to this process for each, on loopback.
 */
export class CodexProcess implements AgentProcess {
  threadId = '';
  alive = true;
  readonly #servers: { close(): void }[] = [];
  #codex!: Rpc;
  #effort: string | undefined;
  #run: LiveRun | undefined;
  #fullness: Fullness | undefined;

  constructor(private readonly parts: Parts) {}

  async start(): Promise<void> {
    const { settings, host, login, abilities, installation } = this.parts;
    const urls = await this.#listen();
    const rpc = (this.#codex = this.#spawn(urls));
    const { userAgent } = await rpc.request<{ userAgent: string }>('initialize', {
      clientInfo: { name: 'citadel', version: '1' },
      capabilities: { experimentalApi: true },
    });
    const version = judgeVersion(userAgent);
    if (!version.ok) throw new Error(version.text);
    rpc.notify('initialized');

    const common = {
      cwd: installation.emptyDir,
      model: settings.model,
      modelProvider: 'citadel',
      developerInstructions: STAND_IN,
      approvalPolicy: 'on-request',
      config: threadConfig({ login, abilities, urls }),
    };
    const [method, params] = host.resume
      ? ['thread/resume', { ...common, threadId: host.resume, excludeTurns: true }]
      : ['thread/start', { ...common, environments: this.#environments }];
    const opened = await rpc.request<{ thread: { id: string }; model: string }>(method, params);
    this.threadId = opened.thread.id;
    if (!settings.effort) return;
    const { data } = await rpc.request<{ data: Model[] }>('model/list', { includeHidden: true });
    const model = data.find((one) => one.model === opened.model);
    this.#effort = nearestEffort(settings.effort, model);
  }

  run(prompt: Prompt, options: AgentRunOptions, emit: Emit): Promise<RunResult> {
    const turn = { input: inputOf(prompt), effort: this.#effort, environments: this.#environments };
    return this.#serve('turn/start', turn, options, emit);
  }

  compact(options: AgentRunOptions, emit: Emit): Promise<RunResult> {
    return this.#serve('thread/compact/start', {}, options, emit);
  }

  /** Codex would keep them for good. It refuses to delete one that another process has open. */
  async removeOldThreads(): Promise<void> {
    const dir = join(this.parts.installation.home, 'sessions');
    const names = (await readdir(dir, { recursive: true })).filter((name) => ROLLOUT.test(name));
    for (const file of await oldAmong(names.map((name) => join(dir, name)))) {
      const threadId = ROLLOUT.exec(file)?.[1];
      if (threadId === this.threadId) continue;
      await this.#codex.request('thread/delete', { threadId }).catch(() => undefined);
    }
  }

  async close(): Promise<void> {
    for (const server of this.#servers) server.close();
    await this.parts.toolbox.close();
  }

  /** `remote` is Codex's name for the executor. */
  get #environments() {
    return [{ environmentId: 'remote', cwd: this.parts.settings.cwd }];
  }

  readonly #liveRun = (): LiveRun => {
    if (!this.#run || this.#run.signal.aborted) throw new Error(NO_RUN);
    return this.#run;
  };

  async #serve(method: string, params: object, options: AgentRunOptions, emit: Emit) {
    const { settings, host, toolbox } = this.parts;
    const request = (name: string, more: object) =>
      this.#codex.request(name, { threadId: this.threadId, ...more });
    const { instructions } = host;
    const run = new LiveRun(options, { cwd: settings.cwd, instructions, emit, request });
    this.#run = run;
    request(method, params).catch((error: unknown) =>
      run.end(failed(this.alive ? 'api-error' : 'process-died', messageOf(error))),
    );
    const outcome = await run.ended;
    this.#run = undefined;
    await Promise.all([toolbox.endRun(), run.remind()]);
    if (run.leavesWorkBehind) this.alive = false;
    const text = outcome.outcome === 'answered' ? run.answer : '';
    return { ...outcome, text, tokens: run.tokens, fullness: this.#fullness };
  }

  async #listen() {
    const { settings, host, policy, login, abilities, toolbox, installation } = this.parts;
    const instructions = sections(noteOn(abilities), settings.systemPrompt);
    const loopback = await serveOnLoopback({
      model: relay({ login, instructions, host, run: this.#liveRun }),
      renewal: this.parts.renewals.serve,
      tools: toolServer(toolbox.tools, (...call) => this.#callTool(...call)),
    });
    const executor = serveAsExecutor(loopback, {
      policy,
      abilities,
      toolbox,
      shell: (abilities.shell === 'full' && toolbox.commands) || readingShell(this.parts),
      toolsDir: installation.toolsDir,
      run: this.#liveRun,
    });
    this.#servers.push(executor, loopback);
    const [model, tools] = [loopback.urlOf('model'), loopback.urlOf('tools')];
    return { model, tools, renewal: loopback.urlOf('renewal'), executor: executor.url };
  }

  async #callTool(name: string, input: Input, withdrawn: AbortSignal) {
    await this.#liveRun().afterWords();
    const run = this.#liveRun();
    const signal = AbortSignal.any([withdrawn, run.signal]);
    const reply = await run.holdFor(this.parts.toolbox.call(name, input, run, signal));
    await run.beforeResult();
    return resultOf(reply);
  }

  #spawn(urls: { executor: string; renewal: string }): Rpc {
    const { host, login, installation } = this.parts;
    const child = host.spawnUnconfined({
      command: installation.binary,
      args: ['app-server', ...flagsOf(processConfig(login))],
      env: {
        ...installation.env,
        CODEX_EXEC_SERVER_URL: urls.executor,
        CODEX_REFRESH_TOKEN_URL_OVERRIDE: urls.renewal,
      },
      cwd: installation.emptyDir,
    });
    const rpc = new Rpc((text) => child.stdin.write(`${text}\n`), this.#handlers());
    createInterface(child.stdout).on('line', (line) => {
      host.heard();
      rpc.receive(line);
    });
    child.on('close', () => {
      this.alive = false;
      rpc.close(host.lastWords());
      this.#run?.end(failed('process-died', host.lastWords()));
    });
    return rpc;
  }

  #handlers(): Handlers {
    const accept = { decision: 'accept' };
    return {
      'turn/started': ({ turn }: { turn: Turn }) => this.#run?.turnStarted(turn),
      'turn/completed': ({ turn }: { turn: Turn }) => this.#run?.turnCompleted(turn),
      'item/started': ({ item }: { item: Item }) => this.#run?.itemStarted(item),
      'item/completed': ({ item }: { item: Item }) => this.#run?.itemCompleted(item),
      'item/agentMessage/delta': ({ delta }: { delta: string }) =>
        this.#run?.emit({ type: 'delta', text: delta }),
      error: ({ error, willRetry }: { error: TurnError; willRetry: boolean }) =>
        willRetry && this.#run?.retries(error),
      'thread/tokenUsage/updated': ({ tokenUsage }: { tokenUsage: TokenUsage }) => {
        const [tokens, maxTokens] = [tokenUsage.last.totalTokens, tokenUsage.modelContextWindow];
        if (tokens && maxTokens) this.#fullness = { tokens, maxTokens };
      },
      'account/rateLimits/updated': ({ rateLimits }: { rateLimits: RateLimits }) => {
        const windows = limitWindowsOf(rateLimits);
        if (windows.length > 0) this.#run?.emit({ type: 'limits', windows });
      },
      // A yes only lets the call reach the executor, which decides.
      'item/fileChange/requestApproval': () => accept,
      'item/commandExecution/requestApproval': (call: { itemId: string; reason?: string }) => {
        if (call.reason) this.#run?.justifications.set(call.itemId, call.reason);
        return accept;
      },
    };
  }
}
