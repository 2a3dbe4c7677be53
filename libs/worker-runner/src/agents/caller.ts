import { messageOf } from '@citadel/plain-text';
import type {
  Permission,
  PermissionRequest,
  Question,
  RunOptions,
  Steering,
  ToolReply,
} from '../run';
import { NOBODY_TO_ASK, rememberAnswers, type Ask } from '../sandbox/permissions';
import { ALLOW, refuse, type FinalRuling } from '../sandbox/ruling';
import type { HostTool } from '../settings';
import type { Watchdog } from './watchdog';

export const NO_RUN = 'No run is under way.';

export async function faultsIn(
  input: unknown,
  tool: Pick<HostTool, 'input'>,
): Promise<string | undefined> {
  const { Ajv } = await import('ajv');
  const ajv = new Ajv({ allErrors: true, strict: false, validateSchema: false, logger: false });
  return ajv.validate(tool.input, input)
    ? undefined
    : ajv.errorsText(ajv.errors, { dataVar: 'input' });
}

/** A run's callbacks, made safe: one that is missing, throws or comes too late gives a refusal. */
export class Caller {
  readonly #over = new AbortController();
  readonly #remembering: Ask;
  readonly #passedOn = new Set<string>();
  #questions: Promise<unknown> = Promise.resolve();
  #readyToWrite: Promise<FinalRuling> | undefined;

  constructor(
    private readonly options: RunOptions,
    private readonly hostTools: HostTool[],
    private readonly watchdog: Watchdog,
  ) {
    this.#remembering = rememberAnswers(async (request, signal) => {
      const answer = (await options.onPermission?.(request, signal)) ?? { deny: NOBODY_TO_ASK };
      return answer === 'once' && request.lastsTheRun ? 'run' : answer;
    });
  }

  readonly onPermission = (request: PermissionRequest, signal: AbortSignal): Promise<Permission> =>
    this.#call(this.#remembering.bind(null, request), signal, (deny) => ({ deny }));

  /** One question at a time, even when the worker asks from parallel tool calls. */
  readonly onQuestion = (question: Question, signal: AbortSignal): Promise<string | undefined> => {
    const ask = this.options.onQuestion?.bind(null, question);
    const answer = this.#questions.then(() => this.#call(ask, signal, () => undefined));
    this.#questions = answer;
    return answer;
  };

  readonly onTool = (name: string, input: unknown, withdrawn: AbortSignal): Promise<ToolReply> => {
    const serve = async (signal: AbortSignal) => {
      const tool = this.hostTools.find((candidate) => candidate.name === name);
      if (!tool) throw new Error(`There is no tool ${name}.`);
      const faults = await faultsIn(input, tool);
      if (faults) throw new Error(`Invalid input: ${faults}`);
      signal.throwIfAborted();
      if (tool.handler) return tool.handler(input, signal);
      if (!this.options.onTool) throw new Error(NOBODY_TO_ASK);
      return this.options.onTool(name, input, signal);
    };
    return this.#call(serve, withdrawn, (text) => ({ text, isError: true }));
  };

  /** Only the messages that the agent has not had yet in this run. */
  readonly steer = async (): Promise<Steering[]> => {
    const waiting = await this.#call(this.options.steer, this.#over.signal, () => []);
    const fresh = this.#over.signal.aborted
      ? []
      : waiting.filter(({ id }) => !this.#passedOn.has(id));
    for (const { id } of fresh) this.#passedOn.add(id);
    return fresh;
  };

  /** Calls that come while `beforeWrite` is pending share it. After a failure, it is tried again. */
  async prepareWrite(): Promise<FinalRuling> {
    const { beforeWrite } = this.options;
    if (!beforeWrite) return ALLOW;
    this.#readyToWrite ??= this.watchdog.during(beforeWrite).then(
      () => ALLOW,
      (error: unknown) => {
        this.#readyToWrite = undefined;
        return refuse(messageOf(error));
      },
    );
    const ready = await this.#readyToWrite;
    return this.#over.signal.aborted ? refuse(NO_RUN) : ready;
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
