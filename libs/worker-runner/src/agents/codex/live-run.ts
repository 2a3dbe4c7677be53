import { addAbortListener } from 'node:events';
import type { Prompt, Tokens, ToolUse } from '../../run';
import { within } from '../../within';
import type { AgentHost, AgentRunOptions, Outcome, Progress } from '../agent';
import { addTokens, NO_TOKENS } from '../spending';
import { usesIn, type Item } from './events';
import { failed, outcomeOf, waitFor, type Refusal, type TurnError } from './outcome';

export interface Turn {
  id: string;
  status: 'completed' | 'interrupted' | 'failed' | 'inProgress';
  error: TurnError | null;
}

interface Parts {
  cwd: string;
  emit: (event: Progress) => void;
  instructions: AgentHost['instructions'];
  /** A request to Codex about this thread. */
  request: (method: string, params: object) => Promise<unknown>;
}

/** About how long Codex waits before it tries again. It does not say. */
const RETRY_MS = 500;
const WORDS_MS = 2000;

export function inputOf({ text, images = [] }: Prompt): object[] {
  const pictures = images.map(({ mediaType, base64 }) => ({
    type: 'image',
    url: `data:${mediaType};base64,${base64}`,
  }));
  return pictures.length > 0 && !text.trim() ? pictures : [...pictures, { type: 'text', text }];
}

/** Follows one run, which is one turn to Codex, and decides how it ended. */
export class LiveRun {
  readonly ended: Promise<Outcome>;
  tokens = NO_TOKENS;
  /** Why the model wants a command to leave the sandbox, by the id of its call. */
  readonly justifications = new Map<string, string | undefined>();
  /** The API's answer to the last request, if it was an error. */
  refusal: Refusal | undefined;
  /** Due since a compaction. Until the thread can take it, it goes with each request. */
  reminder = '';
  answer = '';
  readonly #over = new AbortController();
  readonly #openTools = new Set<string>();
  readonly #awaited = new Set<Promise<unknown>>();
  readonly #commands: Promise<void>[] = [];
  readonly #steerings = new Set<string>();
  #resolve: (outcome: Outcome) => void = () => undefined;
  /** Our own reason to end the run, which counts for more than what Codex then reports. */
  #stoppedAs: Outcome | undefined;
  #turnId: string | undefined;
  #wordsDue: (() => void)[] = [];
  #wordsShown = Promise.resolve();
  #patchFailure = '';
  #leftScripts = Infinity;
  #hasLeftAScript = false;
  #hasEnded = false;
  #hasTurnEnded = false;

  constructor(
    readonly options: AgentRunOptions,
    private readonly parts: Parts,
  ) {
    const cancel = addAbortListener(options.signal, () => this.stopAs({ outcome: 'cancelled' }));
    this.ended = new Promise<Outcome>((resolve) => (this.#resolve = resolve)).finally(() =>
      cancel[Symbol.dispose](),
    );
  }

  get cwd(): string {
    return this.parts.cwd;
  }

  /** Aborts once no more is to be done for this run. */
  get signal(): AbortSignal {
    return this.#over.signal;
  }

  /** A message that is still queued, or a script that may still run, would act in the next run. */
  get leavesWorkBehind(): boolean {
    return this.#steerings.size > 0 || this.#hasLeftAScript;
  }

  /** Hears with each request how often in the thread the model went on while a script was running. */
  countLeftScripts(count: number): void {
    this.#hasLeftAScript ||= count > this.#leftScripts;
    this.#leftScripts = count;
  }

  /** Whether a request may go to the model now. */
  async mayAsk(): Promise<boolean> {
    // A script hands control back to the model after 30 s, even if its call waits for the owner.
    await Promise.allSettled(this.#awaited);
    if (this.#hasTurnEnded && !this.signal.aborted) {
      this.#hasTurnEnded = false;
      const outcome = await this.options.afterTurn({ tokens: this.tokens });
      if (outcome) this.stopAs(outcome);
    }
    return !this.signal.aborted;
  }

  /** The model has answered one request in full. */
  modelAnswered(tokens: Tokens): void {
    this.#hasTurnEnded = true;
    this.tokens = addTokens(this.tokens, tokens);
  }

  /** The model has ended a message, which Codex is yet to report. */
  expectWords(): void {
    this.#wordsShown = new Promise((shown) => this.#wordsDue.push(shown));
  }

  /** A tool call comes by another way than the words before it, and must not overtake them. */
  async afterWords(): Promise<void> {
    if (this.#wordsDue.length > 0) await within(WORDS_MS, this.#wordsShown);
  }

  /** Keeps the model from being asked until `work` is done. */
  holdFor<T>(work: Promise<T>): Promise<T> {
    this.#awaited.add(work);
    return work.finally(() => this.#awaited.delete(work));
  }

  /** Keeps the run from ending until `work`, which heeds `signal`, is done. */
  endsWith(work: Promise<void>): void {
    this.#commands.push(work);
  }

  readonly emit = (event: Progress): void => {
    if (!this.#hasEnded) this.parts.emit(event);
  };

  toolBegan(use: ToolUse): void {
    if (this.signal.aborted || this.#openTools.has(use.id)) return;
    this.#openTools.add(use.id);
    this.parts.emit(use);
  }

  toolEnded(id: string, output: string, isError: boolean): void {
    if (this.#openTools.delete(id)) this.parts.emit({ type: 'tool-result', id, output, isError });
  }

  /** Hands Codex what must go with its next request, while it still waits for a tool. */
  async beforeResult(files: string[] = []): Promise<void> {
    if (this.signal.aborted) return;
    await this.remind();
    await this.#tell(files.length > 0 ? this.parts.instructions.forFiles(files) : '');
    for (const steering of await this.options.steer()) {
      const { id } = steering;
      this.#steerings.add(id);
      const input = inputOf(steering);
      await this.parts
        .request('turn/steer', { expectedTurnId: this.#turnId, clientUserMessageId: id, input })
        .catch(() => this.#steerings.delete(id));
    }
  }

  /** While the model answers, this would earn the run one more turn. */
  async remind(): Promise<void> {
    const { reminder } = this;
    this.reminder = '';
    await this.#tell(reminder);
  }

  /** Codex tells neither the model nor us why a patch has failed. */
  patchFailed(reason: string): Promise<void> {
    this.#patchFailure = reason;
    return this.#tell(`Why apply_patch failed: ${reason}`);
  }

  turnStarted({ id }: Turn): void {
    this.#turnId = id;
    if (this.#stoppedAs) this.#interrupt();
  }

  itemStarted(item: Item): void {
    if (item.type === 'contextCompaction') {
      this.parts.instructions.forget();
      this.reminder = this.options.reminder?.() ?? '';
    }
    // A search has its query only at its end.
    if (item.type === 'webSearch') return;
    for (const use of usesIn(item, this.cwd)) this.toolBegan(use);
  }

  itemCompleted(item: Item): void {
    if (item.type === 'userMessage' && item.clientId && this.#steerings.delete(item.clientId)) {
      this.parts.emit({ type: 'steered', id: item.clientId });
    }
    if (item.type === 'agentMessage' && item.text) {
      this.answer = item.text;
      this.parts.emit({ type: 'text', text: item.text });
    }
    if (item.type === 'agentMessage') this.#wordsDue.shift()?.();
    // Codex does not report a summary.
    if (item.type === 'contextCompaction') this.#wordsDue = [];
    const isError = 'status' in item && item.status !== 'completed';
    const output = isError ? this.#patchFailure : '';
    for (const use of usesIn(item, this.cwd)) {
      this.toolBegan(use);
      this.toolEnded(use.id, output, isError);
    }
  }

  retries(error: TurnError): void {
    const reason = waitFor(error, this.refusal) ?? 'api-error';
    if (this.refusal?.status !== 401) this.parts.emit({ type: 'retry', reason, delayMs: RETRY_MS });
  }

  turnCompleted({ status, error }: Turn): void {
    if (error) this.end(outcomeOf(error, this.refusal));
    else if (status === 'completed') this.end({ outcome: 'answered' });
    else this.end(failed('api-error', 'Codex broke the turn off'));
  }

  stopAs(outcome: Outcome): void {
    this.#stoppedAs ??= outcome;
    this.#over.abort();
    this.#interrupt();
  }

  end(outcome: Outcome): void {
    this.#over.abort();
    void Promise.allSettled(this.#commands).then(() => {
      this.#hasEnded = true;
      this.#resolve(this.#stoppedAs ?? outcome);
    });
  }

  #interrupt(): void {
    if (!this.#turnId) return;
    this.parts.request('turn/interrupt', { turnId: this.#turnId }).catch(() => undefined);
  }

  async #tell(text: string): Promise<void> {
    if (!text) return;
    const items = [{ type: 'message', role: 'developer', content: [{ type: 'input_text', text }] }];
    await this.parts.request('thread/inject_items', { items }).catch(() => undefined);
  }
}
