import { messageOf } from '@citadel/plain-text';
import type { Permission, PermissionRequest, Question, RunOptions, ToolReply } from '../../run';
import { NOBODY_TO_ASK, rememberAnswers, type Ask } from '../../sandbox/permissions';
import type { Watchdog } from './watchdog';

/** A run's callbacks, made safe: one that is missing, throws or comes too late gives a refusal. */
export class Caller {
  readonly #over = new AbortController();
  readonly #onPermission: Ask;
  #readyToWrite: Promise<string | undefined> | undefined;
  #questions: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly options: RunOptions,
    private readonly watchdog: Watchdog,
  ) {
    this.#onPermission = rememberAnswers(options.onPermission);
  }

  permit(request: PermissionRequest, signal: AbortSignal): Promise<Permission> {
    return this.#call(this.#onPermission.bind(null, request), signal, (deny) => ({ deny }));
  }

  /** Resolves once files may change, or to the reason why they may not. */
  async prepareWrite(): Promise<string | undefined> {
    const { beforeWrite } = this.options;
    if (!beforeWrite) return undefined;
    this.#readyToWrite ??= this.watchdog.during(beforeWrite).then(
      () => undefined,
      (error: unknown) => {
        this.#readyToWrite = undefined;
        return messageOf(error);
      },
    );
    return (
      (await this.#readyToWrite) ?? (this.#over.signal.aborted ? 'The run has ended.' : undefined)
    );
  }

  /** One question at a time, even when the worker asks from parallel tool calls. */
  ask(question: Question, signal: AbortSignal): Promise<string | undefined> {
    const { onQuestion } = this.options;
    const answer = this.#questions.then(() =>
      this.#call(onQuestion?.bind(null, question), signal, () => undefined),
    );
    this.#questions = answer;
    return answer;
  }

  useTool(name: string, input: unknown, signal: AbortSignal): Promise<ToolReply> {
    const { onTool } = this.options;
    return this.#call(onTool?.bind(null, name, input), signal, (text) => ({ text, isError: true }));
  }

  /** Withdraws what is still open. */
  hangUp(): void {
    this.#over.abort();
  }

  async #call<T>(
    callback: ((signal: AbortSignal) => Promise<T>) | undefined,
    withdrawn: AbortSignal,
    refusal: (reason: string) => T,
  ): Promise<T> {
    if (!callback) return refusal(NOBODY_TO_ASK);
    const signal = AbortSignal.any([withdrawn, this.#over.signal]);
    try {
      signal.throwIfAborted();
      return await this.watchdog.during(() => callback(signal));
    } catch (error) {
      return refusal(messageOf(error));
    }
  }
}
