import type { StopReason } from '@agentclientprotocol/sdk';
import { messageOf } from '@citadel/plain-text';
import type { Subagent } from '../../instructions/subagents';
import type { Fullness, Prompt, Steering } from '../../run';
import type { BuiltInHost, Outcome } from '../agent';
import { failureOf, temporaryFailure } from '../failures';
import type { Reply } from '../tools/tool';
import type { AcpRun, Aside } from './acp-run';
import { codeOf, type Connection } from './connection';
import { afterSummary, GO_ON, SUMMARISE } from './prompts';
import { briefFor, mayUse } from './subagents';
import type { ThreadFolder, ThreadState } from './thread-folder';

/** The share of the model's context at which a thread is compacted unasked. */
const NEARLY_FULL = 0.6;
const ANSWERED: Outcome = { outcome: 'answered' };

interface Parts {
  name: string;
  connection: Connection;
  folder: ThreadFolder;
  host: Pick<BuiltInHost, 'instructions' | 'lastWords'>;
}

/** One prompt to a session. */
interface Exchange {
  sessionId: string;
  messages: Prompt[];
  /** With its first turn, the prompt is in the session's history. */
  onTaken?: () => Promise<void>;
  /** Asked before each further turn. */
  goesOn: () => Promise<boolean>;
}

/** What a thread says to its program. The protocol knows only prompts, so all else is made of those. */
export class Conversation {
  fullness: Fullness | undefined;

  constructor(
    private readonly parts: Parts,
    public state: ThreadState,
  ) {}

  /** There is no way into a prompt. For a message in mid-run, one is ended between two turns. */
  async answer(run: AcpRun, prompt: Prompt): Promise<Outcome> {
    let messages: (Prompt | Steering)[] = [prompt];
    for (;;) {
      if (this.#isNearlyFull) {
        const compacted = await this.compact(run);
        if (compacted.outcome !== 'answered') return compacted;
      }
      const { sessionId, summary } = this.state;
      const ids = messages.flatMap((message) => ('id' in message ? message.id : []));
      let instead: Outcome | Steering[] | undefined;
      const outcome = await this.#send(run, {
        sessionId,
        messages: summary ? [{ text: summary }, ...messages] : messages,
        onTaken: async () => {
          if (summary) await this.#save({ sessionId });
          for (const id of ids) run.emit({ type: 'steered', id });
        },
        goesOn: async () => (instead = await this.#betweenTurns(run)) === undefined,
      });
      run.endPassage();
      if (!Array.isArray(instead)) return instead ?? outcome;
      messages = instead.length > 0 ? instead : [{ text: GO_ON }];
    }
  }

  /** Goes on in a new session, whose first prompt will bring a summary of this one. */
  async compact(run: AcpRun): Promise<Outcome> {
    const { name, connection, host } = this.parts;
    let turns = 0;
    const { outcome, text } = await this.#sendAside(
      run,
      { allows: () => false },
      {
        sessionId: this.state.sessionId,
        messages: [{ text: SUMMARISE }],
        // A model that calls a tool all the same gets one more chance.
        goesOn: () => Promise.resolve(++turns < 2),
      },
    );
    if (outcome.outcome !== 'answered' || !text) {
      return failureOf(name, 'not-compacted', 'it got no summary');
    }
    const summary = afterSummary(text, run.options.reminder?.());
    await this.#save({ sessionId: await connection.begin(), summary });
    host.instructions.forget();
    // A token is about four characters. The next turn brings the true figure.
    this.fullness &&= { ...this.fullness, tokens: Math.ceil(summary.length / 4) };
    return ANSWERED;
  }

  /** Has a subagent do a task in a session of its own, while the worker's turn waits. */
  async delegate(run: AcpRun, subagent: Subagent, task: string): Promise<Reply> {
    const sessionId = await this.parts.connection.begin();
    const { outcome, text } = await this.#sendAside(
      run,
      { subagent: sessionId, allows: (tool) => mayUse(subagent, tool) },
      {
        sessionId,
        messages: [{ text: briefFor(subagent) }, { text: task }],
        async goesOn() {
          const ending = await run.options.afterTurn({ tokens: run.tokens });
          if (ending) run.cutAs(ending);
          return !ending;
        },
      },
    );
    if (outcome.outcome === 'failed') return { text: outcome.failure.message, isError: true };
    return { text: text || 'The subagent gave no report.' };
  }

  get #isNearlyFull(): boolean {
    const { tokens = 0, maxTokens = Infinity } = this.fullness ?? {};
    return tokens > maxTokens * NEARLY_FULL;
  }

  /** What takes the next turn's place: the run's end, or a new prompt with these messages. */
  async #betweenTurns({ options, tokens }: AcpRun): Promise<Outcome | Steering[] | undefined> {
    const ending = await options.afterTurn({ tokens });
    if (ending) return ending;
    const waiting = await options.steer();
    return waiting.length > 0 || this.#isNearlyFull ? waiting : undefined;
  }

  #save(state: ThreadState): Promise<void> {
    this.state = state;
    return this.parts.folder.save(state);
  }

  async #sendAside(run: AcpRun, aside: Aside, exchange: Exchange) {
    const { admitsTurn } = run;
    run.aside = aside;
    const outcome = await this.#send(run, exchange);
    const text = run.endPassage().trim();
    run.aside = undefined;
    run.admitsTurn = admitsTurn;
    return { outcome, text };
  }

  async #send(run: AcpRun, { sessionId, messages, onTaken, goesOn }: Exchange): Promise<Outcome> {
    const { name, connection, host } = this.parts;
    run.admitsTurn = async () => {
      run.admitsTurn = goesOn;
      await onTaken?.();
      return true;
    };
    try {
      return outcomeOf(await connection.prompt(sessionId, messages), name);
    } catch (error) {
      const code = codeOf(error);
      if (code === undefined) return failureOf(name, 'process-died', host.lastWords());
      // The forwarder deals with refusals. A 500 is an answer that the program could not read.
      const failure = code === 500 ? temporaryFailure : failureOf;
      return failure(name, 'api-error', messageOf(error));
    }
  }
}

function outcomeOf(reason: StopReason, name: string): Outcome {
  if (reason === 'end_turn') return ANSWERED;
  if (reason === 'max_turn_requests') return { outcome: 'max-turns' };
  if (reason === 'max_tokens') return failureOf(name, 'context-too-long');
  return failureOf(name, 'api-error', `it stopped with "${reason}"`);
}
