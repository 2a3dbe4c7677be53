import type { SessionUpdate, StopReason } from '@agentclientprotocol/sdk';
import { messageOf } from '@citadel/plain-text';
import type { Fullness, Prompt, Steering } from '../../run';
import { RunnerError } from '../../runner-error';
import type { WorkerSettings } from '../../settings';
import type { AgentProcess, AgentRunOptions, BuiltInHost } from '../agent';
import type { Outcome, Progress, RunResult } from '../agent';
import { NO_RUN } from '../caller';
import { HOST_SERVER, offeredTools } from '../claude/tools';
import { failureOf, temporaryFailure } from '../failures';
import { serveOnLoopback, type Loopback } from '../loopback';
import { toolServer } from '../tool-server';
import { AcpRun } from './acp-run';
import { connect, type Connection } from './connection';
import { judgeVersion } from './examine';
import { forwarder } from './forwarder';
import { afterSummary, GO_ON, SUMMARISE, systemPromptFor } from './prompts';
import type { AcpRecipe } from './recipe';
import { lost, ThreadFolder, type ThreadState } from './thread-folder';
import { resultOf, type Input, type Reply } from '../tools/tool';
import { Toolbox } from '../tools/toolbox';

/** The share of the model's context at which a thread is compacted unasked. */
const NEARLY_FULL = 0.6;
const ANSWERED: Outcome = { outcome: 'answered' };

type Emit = (event: Progress) => void;

/** A live program that speaks the Agent Client Protocol, with the model and the tools that it is served. */
export class AcpProcess implements AgentProcess {
  alive = true;
  readonly #folder: ThreadFolder;
  #toolbox: Toolbox | undefined;
  #loopback: Loopback | undefined;
  #connection!: Connection;
  #state!: ThreadState;
  #isStored: boolean;
  #fullness: Fullness | undefined;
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

  async start(settings: WorkerSettings, key: string): Promise<void> {
    const { recipe, host } = this;
    const { dir } = this.#folder;
    const stored = host.resume ? await this.#folder.read() : undefined;
    const { tools } = (this.#toolbox = await Toolbox.open(settings, host));
    const loopback = (this.#loopback = await serveOnLoopback({
      model: forwarder(recipe, { key, env: host.env }, () => this.#run),
      tools: toolServer(tools, (name, input, signal) =>
        this.#call(name, input, signal).then(resultOf),
      ),
    }));
    const server = { name: HOST_SERVER, url: loopback.urlOf('tools') };
    const {
      files = {},
      hasTools,
      ...program
    } = recipe.launch({
      settings,
      dir,
      systemPrompt: systemPromptFor(settings, tools),
      modelUrl: loopback.urlOf('model'),
      tools: server,
      searchesWeb: offeredTools(settings).includes('WebSearch'),
    });
    await this.#folder.writeFiles(files);
    const child = await host.spawn({ ...program, apart: { dir, ports: [loopback.port] } });
    child.once('exit', () => (this.alive = false));
    const mcpServers = hasTools ? [] : [{ type: 'http' as const, headers: [], ...server }];
    this.#connection = await connect(child, { cwd: dir, mcpServers }, (update) =>
      this.#hear(update),
    );
    const version = judgeVersion(this.#connection.version, recipe);
    if (!version.ok) throw new RunnerError('cannot-start', version.text);
    this.#state = stored ?? { sessionId: await this.#connection.begin() };
    if (!stored) return;
    await this.#connection.resume(stored.sessionId).catch((error: unknown) => {
      // An error with a code is the program's own answer. Any other says that it has ended.
      throw error instanceof Error && 'code' in error ? lost(this.threadId) : error;
    });
  }

  run(prompt: Prompt, options: AgentRunOptions, emit: Emit): Promise<RunResult> {
    return this.#serve(new AcpRun(options, emit), (run) => this.#converse(run, prompt));
  }

  compact(options: AgentRunOptions, emit: Emit): Promise<RunResult> {
    const isEmpty = !this.#isStored || this.#state.summary !== undefined;
    const nothing = failureOf(this.recipe.name, 'not-compacted', 'it has too little history');
    return this.#serve(new AcpRun(options, emit), async (run) =>
      isEmpty ? nothing : this.#compact(run),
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

  async #serve(run: AcpRun, work: (run: AcpRun) => Promise<Outcome>): Promise<RunResult> {
    if (!this.#isStored) await this.#folder.save(this.#state);
    this.#isStored = true;
    this.#run = run;
    // Told to cancel, Gemini drops the whole run from its history. Ended, it keeps what it has saved.
    const cut = run.cut.finally(() => (this.alive = false));
    const outcome = await Promise.race([cut, work(run)]).finally(() => {
      this.#run = undefined;
      run.end();
    });
    const text = outcome.outcome === 'answered' ? run.answer : '';
    return { ...outcome, text, tokens: run.tokens, fullness: this.#fullness };
  }

  get #isNearlyFull(): boolean {
    const { tokens = 0, maxTokens = Infinity } = this.#fullness ?? {};
    return tokens > maxTokens * NEARLY_FULL;
  }

  /** The protocol has no way into a prompt. So one is ended between two turns, and another sent. */
  async #converse(run: AcpRun, prompt: Prompt): Promise<Outcome> {
    let messages: (Prompt | Steering)[] = [prompt];
    for (;;) {
      if (this.#isNearlyFull) {
        const compacted = await this.#compact(run);
        if (compacted.outcome !== 'answered') return compacted;
      }
      let instead: Outcome | Steering[] | undefined;
      const outcome = await this.#prompt(run, messages, async () => {
        instead = await this.#betweenTurns(run);
        return instead === undefined;
      });
      run.endPassage();
      if (!Array.isArray(instead)) return instead ?? outcome;
      messages = instead.length > 0 ? instead : [{ text: GO_ON }];
    }
  }

  /** What takes the next turn's place: the run's end, or a new prompt with these messages. */
  async #betweenTurns({ options, tokens }: AcpRun): Promise<Outcome | Steering[] | undefined> {
    const ending = await options.afterTurn({ tokens });
    if (ending) return ending;
    const waiting = await options.steer();
    return waiting.length > 0 || this.#isNearlyFull ? waiting : undefined;
  }

  async #compact(run: AcpRun): Promise<Outcome> {
    run.isSummarising = true;
    let turns = 0;
    // A model that calls a tool all the same gets one more chance.
    const outcome = await this.#prompt(run, [{ text: SUMMARISE }], () =>
      Promise.resolve(++turns < 2),
    );
    const summary = run.endPassage().trim();
    run.isSummarising = false;
    if (outcome.outcome !== 'answered' || !summary) {
      return failureOf(this.recipe.name, 'not-compacted', 'it got no summary');
    }
    const told = afterSummary(summary, run.options.reminder?.());
    this.#state = { sessionId: await this.#connection.begin(), summary: told };
    await this.#folder.save(this.#state);
    this.host.instructions.forget();
    // A token is about four characters. The next turn brings the true figure.
    this.#fullness &&= { ...this.#fullness, tokens: Math.ceil(told.length / 4) };
    return ANSWERED;
  }

  async #prompt(run: AcpRun, messages: (Prompt | Steering)[], goesOn: () => Promise<boolean>) {
    const { sessionId, summary } = this.#state;
    run.admitsTurn = async () => {
      run.admitsTurn = goesOn;
      // With its first turn, the prompt is in the history.
      if (summary) await this.#folder.save((this.#state = { sessionId }));
      for (const message of messages)
        if ('id' in message) run.emit({ type: 'steered', id: message.id });
      return true;
    };
    try {
      const all = summary ? [{ text: summary }, ...messages] : messages;
      return this.#outcomeOf(await this.#connection.prompt(sessionId, all));
    } catch (error) {
      const { name } = this.recipe;
      if (!(error instanceof Error && 'code' in error))
        return failureOf(name, 'process-died', this.host.lastWords());
      // The forwarder deals with refusals, so this is an answer that broke off, or one that was turned away.
      return (error.code === 500 ? temporaryFailure : failureOf)(
        name,
        'api-error',
        messageOf(error),
      );
    }
  }

  #outcomeOf(reason: StopReason): Outcome {
    if (reason === 'end_turn') return ANSWERED;
    if (reason === 'max_turn_requests') return { outcome: 'max-turns' };
    if (reason === 'max_tokens') return failureOf(this.recipe.name, 'context-too-long');
    return failureOf(this.recipe.name, 'api-error', `it stopped with "${reason}"`);
  }

  #hear(update: SessionUpdate): void {
    this.host.heard();
    if (update.sessionUpdate === 'usage_update') {
      this.#fullness = { tokens: update.used, maxTokens: update.size };
    }
    this.#run?.receive(update);
  }

  async #call(name: string, given: Input, signal: AbortSignal): Promise<Reply> {
    const run = this.#run;
    if (!run || !this.#toolbox) return { text: NO_RUN, isError: true };
    run.endPassage();
    if (run.isSummarising) return { text: 'Use no tool now. Write the summary.', isError: true };
    const { ownArguments = [] } = this.recipe;
    const input = Object.entries(given).filter(([key]) => !ownArguments.includes(key));
    const reply = await this.#toolbox.call(name, Object.fromEntries(input), run, signal);
    // With MCP's own mark for an error, Gemini would repeat the whole call and quote the text as JSON.
    return reply.isError ? { text: `<error>${reply.text}</error>`, media: reply.media } : reply;
  }
}
