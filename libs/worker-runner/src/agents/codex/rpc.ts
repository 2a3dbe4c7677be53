import { messageOf } from '@citadel/plain-text';

/** Each takes the parameters of its own method. */
export type Handlers = Record<string, ((params: never) => unknown) | undefined>;

interface Message {
  id?: number | string;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: { code: number; message: string };
}

const [NO_SUCH_METHOD, REFUSED, NO_SUCH_FILE] = [-32601, -32603, -32004];

/** One end of Codex's JSON-RPC, which leaves out the `jsonrpc` field that libraries insist on. */
export class Rpc {
  readonly #waiting = new Map<Message['id'], (answer: Message) => void>();
  #lastId = 0;
  #closed: Message | undefined;

  constructor(
    private readonly write: (text: string) => void,
    private readonly handlers: Handlers,
  ) {}

  async request<Result>(method: string, params: object): Promise<Result> {
    const id = ++this.#lastId;
    const { result, error } =
      this.#closed ??
      (await new Promise<Message>((resolve) => {
        this.#waiting.set(id, resolve);
        this.#send({ id, method, params });
      }));
    if (error) throw new Error(error.message);
    return result as Result;
  }

  notify(method: string, params?: object): void {
    this.#send({ method, params });
  }

  receive(text: string): void {
    const message = parse(text);
    if (message.method) return void this.#serve(message.method, message);
    this.#waiting.get(message.id)?.(message);
    this.#waiting.delete(message.id);
  }

  /** Fails every request, now and later. */
  close(reason: string): void {
    this.#closed = { error: { code: REFUSED, message: reason } };
    for (const answer of this.#waiting.values()) answer(this.#closed);
    this.#waiting.clear();
  }

  async #serve(method: string, { id, params }: Message): Promise<void> {
    const answer = (reply: Message) => id !== undefined && this.#send({ id, ...reply });
    const handler = this.handlers[method];
    try {
      if (handler) answer({ result: (await handler(params as never)) ?? {} });
      else answer({ error: { code: NO_SUCH_METHOD, message: `${method} is not served.` } });
    } catch (error) {
      const code = (error as NodeJS.ErrnoException).code === 'ENOENT' ? NO_SUCH_FILE : REFUSED;
      answer({ error: { code, message: messageOf(error) } });
    }
  }

  #send(message: Message): void {
    this.write(JSON.stringify(message));
  }
}

function parse(text: string): Message {
  try {
    return JSON.parse(text) as Message;
  } catch {
    return {}; // A wrapper script may print lines of its own.
  }
}
