import type { SessionUpdate } from '@agentclientprotocol/sdk';
import type { Prompt } from '../../run';
import { RunnerError } from '../../runner-error';
import type { WorkerSettings } from '../../settings';
import type {
  AgentProcess,
  AgentRunOptions,
  BuiltInHost,
  Outcome,
  Progress,
  RunResult,
} from '../agent';
import { NO_RUN } from '../caller';
import { HOST_SERVER, offeredTools } from '../claude/tools';
import { failureOf } from '../failures';
import { serveOnLoopback, type Loopback } from '../loopback';
import { toolServer } from '../tool-server';
import { resultOf, type Input, type Reply, type Tool } from '../tools/tool';
import { Toolbox } from '../tools/toolbox';
import { AcpRun } from './acp-run';
import { codeOf, connect, type Connection } from './connection';
import { Conversation } from './conversation';
import { judgeVersion } from './examine';
import { forwarder } from './forwarder';
import { systemPromptFor } from './prompts';
import type { AcpRecipe } from './recipe';
import { agentTool } from './subagents';
import { lost, ThreadFolder, type ThreadState } from './thread-folder';

/** A program holds each of its sessions in memory until it ends. */
const MOST_SESSIONS = 8;

type Emit = (event: Progress) => void;

/** A live program that speaks the Agent Client Protocol, with the model and the tools that it is served. */
export class AcpProcess implements AgentProcess {
  alive = true;
  readonly #folder: ThreadFolder;
  #toolbox: Toolbox | undefined;
  #loopback: Loopback | undefined;
  #connection: Connection | undefined;
  #conversation!: Conversation;
  /** A thread that never had a run leaves nothing behind. */
  #isStored: boolean;
  #run: AcpRun | undefined;

  constructor(
    private readonly recipe: AcpRecipe,
    private readonly host: BuiltInHost,
  ) {
    this.#folder = new ThreadFolder(host.home(), host.resume);
    this.#isStored = host.resume !== undefined;
  }

  get threadId(): string {
    return this.#folder.threadId;
  }

  get outdated(): boolean {
    return (this.#connection?.sessions ?? 0) > MOST_SESSIONS;
  }

  async start(settings: WorkerSettings, key: string): Promise<void> {
    const { recipe, host } = this;
    const folder = this.#folder;
    const stored = this.#isStored ? await folder.read() : undefined;
    const own = recipe.callsOneAtATime ? [this.#agentTool()] : [];
    const { tools } = (this.#toolbox = await Toolbox.open(settings, host, own));
    this.#loopback = await serveOnLoopback({
      model: forwarder(recipe, { key, env: host.env }, () => this.#run),
      tools: toolServer(tools, (name, input, signal) =>
        this.#call(name, input, signal).then(resultOf),
      ),
    });
    const connection = (this.#connection = await this.#launch(settings, tools, this.#loopback));
    const version = judgeVersion(connection.version, recipe);
    if (!version.ok) throw new RunnerError('cannot-start', version.text);
    const state = await this.#open(connection, stored);
    this.#conversation = new Conversation({ name: recipe.name, connection, folder, host }, state);
  }

  run(prompt: Prompt, options: AgentRunOptions, emit: Emit): Promise<RunResult> {
    return this.#serve(new AcpRun(options, emit), (run) => this.#conversation.answer(run, prompt));
  }

  compact(options: AgentRunOptions, emit: Emit): Promise<RunResult> {
    const isEmpty = !this.#isStored || this.#conversation.state.summary !== undefined;
    const nothing = failureOf(this.recipe.name, 'not-compacted', 'it has too little history');
    return this.#serve(new AcpRun(options, emit), async (run) =>
      isEmpty ? nothing : this.#conversation.compact(run),
    );
  }

  async afterRun(): Promise<void> {
    await this.#toolbox?.endRun();
  }

  async close(): Promise<void> {
    this.alive = false;
    this.#loopback?.close();
    await this.#toolbox?.close();
    if (!this.#isStored) await this.#folder.remove();
  }

  async #launch(settings: WorkerSettings, tools: Tool[], { port, urlOf }: Loopback) {
    const { dir } = this.#folder;
    const server = { name: HOST_SERVER, url: urlOf('tools') };
    const launched = this.recipe.launch({
      settings,
      dir,
      systemPrompt: systemPromptFor(settings, tools),
      modelUrl: urlOf('model'),
      tools: server,
      searchesWeb: offeredTools(settings).includes('WebSearch'),
    });
    const { command, args, env, files = {}, hasTools } = launched;
    await this.#folder.writeFiles(files);
    const child = await this.host.spawn({ command, args, env, apart: { dir, ports: [port] } });
    child.once('exit', () => (this.alive = false));
    const mcpServers = hasTools ? [] : [{ type: 'http' as const, headers: [], ...server }];
    return connect(child, { cwd: dir, mcpServers }, (update) => this.#hear(update));
  }

  async #open(connection: Connection, stored: ThreadState | undefined): Promise<ThreadState> {
    // A session that has yet to get its summary is empty, and a program need not keep such a one.
    if (!stored || stored.summary) return { ...stored, sessionId: await connection.begin() };
    await connection.resume(stored.sessionId).catch((error: unknown) => {
      throw codeOf(error) === undefined ? error : lost(this.threadId);
    });
    return stored;
  }

  async #serve(run: AcpRun, work: (run: AcpRun) => Promise<Outcome>): Promise<RunResult> {
    if (!this.#isStored) await this.#folder.save(this.#conversation.state);
    this.#isStored = true;
    this.#run = run;
    // Told to cancel, Gemini drops the whole run from its history. Ended, it keeps what it has saved.
    const cut = run.cut.finally(() => (this.alive = false));
    const outcome = await Promise.race([cut, work(run)]).finally(() => {
      this.#run = undefined;
      run.end();
    });
    const text = outcome.outcome === 'answered' ? run.answer : '';
    return { ...outcome, text, tokens: run.tokens, fullness: this.#conversation.fullness };
  }

  #hear(update: SessionUpdate): void {
    this.host.heard();
    const run = this.#run;
    if (update.sessionUpdate === 'usage_update' && run && !run.aside) {
      this.#conversation.fullness = { tokens: update.used, maxTokens: update.size };
    }
    run?.receive(update);
  }

  #agentTool(): Tool {
    return agentTool(this.host.instructions.subagents, (subagent, task) => {
      if (!this.#run) throw new Error(NO_RUN);
      return this.#conversation.delegate(this.#run, subagent, task);
    });
  }

  async #call(name: string, given: Input, signal: AbortSignal): Promise<Reply> {
    const run = this.#run;
    const toolbox = this.#toolbox;
    if (!run || !toolbox) return asError({ text: NO_RUN });
    run.endPassage();
    const { options, emit, aside } = run;
    const shown = toolbox.tools.find((tool) => tool.name === name)?.shownAs ?? name;
    if (aside && !aside.allows(shown)) return asError({ text: `You cannot use ${name} for this.` });
    const { ownArguments = [] } = this.recipe;
    const input = Object.entries(given).filter(([key]) => !ownArguments.includes(key));
    const caller = { options, emit, subagent: aside?.subagent };
    const reply = await toolbox.call(name, Object.fromEntries(input), caller, signal);
    return reply.isError ? asError(reply) : reply;
  }
}

/** With MCP's own mark for an error, Gemini would repeat the whole call and quote the text as JSON. */
const asError = ({ text, media }: Reply): Reply => ({ text: `<error>${text}</error>`, media });
