import { randomUUID } from 'node:crypto';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { messageOf, sections } from '@citadel/plain-text';
import type { WebSocket } from 'ws';
import type { Fullness, Prompt, ToolReply } from '../../run';
import { Hold } from '../../sandbox/linux/holds';
import type { WorkerSettings } from '../../settings';
import type { AgentProcess, AgentRunOptions, Progress, RunResult } from '../agent';
import { NO_RUN } from '../caller';
import { commandHandlers } from './commands';
import { flagsOf, processConfig, threadConfig } from './config';
import { limitWindowsOf, type Item, type Window } from './events';
import { fileHandlers } from './files';
import { toolServer } from '../tool-server';
import { judgeVersion } from './installation';
import { inputOf, LiveRun, type Turn } from './live-run';
import type { Login } from './login';
import { openLoopback, type Loopback } from './loopback';
import { failed, type TurnError } from './outcome';
import { relay, STAND_IN } from './relay';
import { Rpc, type Handlers } from './rpc';
import { Shell, type ShellParts } from './shell';
import { noteOn } from './tools';

type Emit = (event: Progress) => void;

interface Parts extends ShellParts {
  settings: WorkerSettings;
  login: Login;
}

/** Codex's name for the executor in `CODEX_EXEC_SERVER_URL`. With it, Codex has no other. */
const EXECUTOR = 'remote';

/**
 * A live `codex app-server`. It touches no file and starts no command by itself: it asks this
 * process, as its executor, which judges and confines each as it does for Claude Code.
 */
export class CodexProcess implements AgentProcess {
  threadId = '';
  alive = true;
  readonly #shell: Shell;
  #loopback: Loopback | undefined;
  #codex: Rpc | undefined;
  #run: LiveRun | undefined;
  #emit: Emit | undefined;
  #fullness: Fullness | undefined;

  constructor(private readonly parts: Parts) {
    this.#shell = new Shell(parts);
  }

  async open(): Promise<void> {
    const { settings, host, login, abilities, codex } = this.parts;
    const instructions = sections(noteOn(abilities), settings.systemPrompt);
    const { urls } = (this.#loopback = await openLoopback({
      model: async (incoming, response) =>
        relay(incoming, response, {
          login,
          instructions,
          env: host.env,
          run: this.#liveRun(),
          heard: host.heard,
        }),
      tools: toolServer(settings.hostTools ?? [], async (name, input) => {
        const { text, isError } = await this.#callTool(name, input);
        return { content: [{ type: 'text', text }], isError };
      }),
      executor: (socket) => this.#serveAsExecutor(socket),
    }));
    const rpc = (this.#codex = this.#spawn(urls.executor));
    const { userAgent } = await rpc.request<{ userAgent: string }>('initialize', {
      clientInfo: { name: 'citadel', version: '1' },
      capabilities: { experimentalApi: true },
    });
    const version = judgeVersion(userAgent);
    if (!version.ok) throw new Error(version.text);
    rpc.notify('initialized');

    const common = {
      cwd: codex.emptyDir,
      model: settings.model,
      modelProvider: 'citadel',
      developerInstructions: STAND_IN,
      approvalPolicy: 'on-request',
      config: threadConfig(settings, { login, abilities, urls }),
    };
    const { thread } = await rpc.request<{ thread: { id: string } }>(
      host.resume ? 'thread/resume' : 'thread/start',
      host.resume
        ? { ...common, threadId: host.resume, excludeTurns: true }
        : { ...common, environments: this.#environments },
    );
    this.threadId = thread.id;
  }

  run(prompt: Prompt, options: AgentRunOptions, emit: Emit): Promise<RunResult> {
    const params = { input: inputOf(prompt), environments: this.#environments };
    return this.#serve('turn/start', params, options, emit);
  }

  async compact(options: AgentRunOptions, emit: Emit): Promise<RunResult> {
    return this.#serve('thread/compact/start', {}, options, emit);
  }

  async afterRun(): Promise<void> {
    await this.#shell.commands?.endRun();
  }

  async close(): Promise<void> {
    this.#loopback?.close();
    await this.#shell.commands?.endRun();
  }

  get #environments() {
    return [{ environmentId: EXECUTOR, cwd: this.parts.settings.cwd }];
  }

  #liveRun(): LiveRun {
    if (!this.#run || this.#run.signal.aborted) throw new Error(NO_RUN);
    return this.#run;
  }

  async #serve(method: string, params: object, options: AgentRunOptions, emit: Emit) {
    const { settings, host } = this.parts;
    const request = async (name: string, more?: object) =>
      this.#codex?.request(name, { threadId: this.threadId, ...more });
    const run = new LiveRun(options, {
      cwd: settings.cwd,
      instructions: host.instructions,
      emit,
      request,
    });
    [this.#run, this.#emit] = [run, emit];
    request(method, params).catch((error: unknown) =>
      run.end(failed(this.alive ? 'api-error' : 'process-died', messageOf(error))),
    );
    const outcome = await run.ended;
    [this.#run, this.#emit] = [undefined, undefined];
    if (run.leavesSteerings) this.alive = false;
    const text = outcome.outcome === 'answered' ? run.answer : '';
    return { ...outcome, text, tokens: run.tokens, fullness: this.#fullness };
  }

  #spawn(executorUrl: string): Rpc {
    const { host, login, codex } = this.parts;
    const child = host.spawnUnconfined({
      command: codex.binary,
      args: ['app-server', ...flagsOf(processConfig(login))],
      env: { ...codex.env, CODEX_EXEC_SERVER_URL: executorUrl },
      cwd: codex.emptyDir,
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
        this.#emit?.({ type: 'delta', text: delta }),
      error: ({ error, willRetry }: { error: TurnError; willRetry: boolean }) =>
        willRetry && this.#run?.retries(error),
      'thread/tokenUsage/updated': ({ tokenUsage: { last, modelContextWindow } }: TokenUsage) => {
        if (!modelContextWindow || !last.totalTokens) return;
        this.#fullness = { tokens: last.totalTokens, maxTokens: modelContextWindow };
      },
      'account/rateLimits/updated': ({ rateLimits }: RateLimits) => {
        const windows = limitWindowsOf([rateLimits.primary, rateLimits.secondary]);
        if (windows.length > 0) this.#emit?.({ type: 'limits', windows });
      },
      // A yes only lets the call reach the executor, which decides.
      'item/fileChange/requestApproval': () => accept,
      'item/commandExecution/requestApproval': (call: { itemId: string; reason?: string }) => {
        this.#run?.justifications.set(call.itemId, call.reason ?? undefined);
        return accept;
      },
    };
  }

  #serveAsExecutor(socket: WebSocket): void {
    const [shell, run] = [this.#shell, () => this.#liveRun()];
    const environmentInfo = {
      shell: { name: 'bash', path: '/bin/bash' },
      cwd: pathToFileURL(this.parts.settings.cwd).href,
      platformOs: process.platform === 'darwin' ? 'macos' : 'linux',
    };
    const rpc: Rpc = new Rpc((text) => socket.send(text), {
      initialize: () => ({ sessionId: randomUUID(), environmentInfo }),
      'environment/info': () => environmentInfo,
      ...commandHandlers({ shell, run, notify: (method, params) => rpc.notify(method, params) }),
      ...fileHandlers({ ...this.parts, shell, run }),
    });
    socket.on('message', (data: Buffer) => rpc.receive(data.toString()));
  }

  async #callTool(name: string, input: unknown): Promise<ToolReply> {
    const { settings, policy } = this.parts;
    const run = this.#liveRun();
    const holds = settings.hostTools?.find((tool) => tool.name === name)?.holdsCommands === true;
    const hold = new Hold(({ boundary }) => holds && boundary === policy.boundary);
    const reply = await run
      .waitFor(hold.take().then(() => run.options.onTool(name, input, run.signal)))
      .catch((error: unknown) => ({ text: messageOf(error), isError: true }))
      .finally(() => hold.release());
    await run.beforeResult();
    return reply;
  }
}

interface TokenUsage {
  tokenUsage: { last: { totalTokens: number }; modelContextWindow: number | null };
}

interface RateLimits {
  rateLimits: { primary: Window; secondary: Window };
}
