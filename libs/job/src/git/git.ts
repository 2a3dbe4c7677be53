import { spawn } from 'node:child_process';
import { addAbortListener, once } from 'node:events';
import { delimiter } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { searchPathOutside } from '@citadel/paths';
import { messageOf } from '@citadel/plain-text';
import { JobError, type JobErrorCode } from '../error';
import { decodeNames, encodeNames } from './names';

/** Git could not start, refused, or is busy. */
export class GitError extends JobError {
  override readonly name = 'GitError';

  constructor(message: string, options: ErrorOptions & { code?: JobErrorCode } = {}) {
    super(options.code ?? 'git-failed', message, options);
  }
}

export interface CallOptions {
  input?: string | Buffer | AsyncIterable<Buffer>;
  /** Gets the output as it comes, in place of the result. It is not ended. */
  output?: Writable;
  /** Exit codes beside 0 that are an answer and not a fault. */
  allow?: number[];
  /** Output past this is dropped, and the command ended. */
  maxBytes?: number;
  /** Kills git, and whatever it has started. */
  signal?: AbortSignal;
  onSpawn?: (pid: number) => void;
  /** The answer cannot change, as when all objects are named by their ids, so git is asked once. */
  lasting?: boolean;
}

export interface Output {
  text: string;
  exitCode: number;
  cut: boolean;
}

type RawOutput = Omit<Output, 'text'> & { bytes: Buffer };

/** Whether each name is an object's id, and not a ref that may move. */
export const areIds = (...names: string[]): boolean =>
  names.every((name) => /^([\da-f]{40}|[\da-f]{64})$/.test(name));

/** These hold in every call. A hook may live in a file that a worker can write, as in `.husky`. */
const SETTINGS: [string, string][] = [
  ['core.hooksPath', '/dev/null'],
  ['core.fsmonitor', 'false'],
  ['core.quotePath', 'false'],
  ['core.splitIndex', 'false'],
  ['core.ignoreStat', 'false'],
  ['core.safecrlf', 'false'],
  ['diff.autoRefreshIndex', 'true'],
  ['diff.relative', 'false'],
  ['safe.bareRepository', 'explicit'],
  ['submodule.recurse', 'false'],
  ['user.useConfigOnly', 'true'],
];

/** Other `GIT_` variables, such as those that a hook inherits, would point git elsewhere. */
const INHERITED =
  /^(?!GIT_)|^GIT_(AUTHOR_|COMMITTER_|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_|SSH|SSL)/;

function killGroup(pid: number): void {
  try {
    process.kill(-pid, 'SIGKILL');
  } catch {
    // It has just ended.
  }
}

/** Git in one folder, with fixed variables and settings. */
export class Git {
  constructor(
    readonly cwd: string,
    private readonly env: Record<string, string> = {
      PATH: searchPathOutside([cwd], process.env.PATH),
    },
    private readonly settings = SETTINGS,
    private readonly answers = new Map<string, Promise<RawOutput>>(),
  ) {}

  /** The folders in which git looks for programs. */
  get searchPath(): string[] {
    return (this.env.PATH ?? '').split(delimiter);
  }

  with(more: { cwd?: string; env?: Record<string, string>; settings?: [string, string][] }): Git {
    const settings = [...this.settings, ...(more.settings ?? [])];
    return new Git(more.cwd ?? this.cwd, { ...this.env, ...more.env }, settings, this.answers);
  }

  /** The output without its last newline. */
  async line(args: string[], options?: CallOptions): Promise<string> {
    return (await this.run(args, options)).text.replace(/\n$/, '');
  }

  /** The output of a command that was given `-z`. */
  async list(args: string[], options?: CallOptions): Promise<string[]> {
    return (await this.run(args, options)).text.split('\0').filter(Boolean);
  }

  async succeeds(args: string[], options?: CallOptions): Promise<boolean> {
    return (await this.run(args, { ...options, allow: [1, 128] })).exitCode === 0;
  }

  /** Gives `records` to a command that reads them with `-z`. With none, nothing is run. */
  async feed(args: string[], records: string[]): Promise<void> {
    if (records.length > 0) await this.run(args, { input: encodeNames(`${records.join('\0')}\0`) });
  }

  async run(args: string[], options?: CallOptions): Promise<Output> {
    const { bytes, exitCode, cut } = await this.runForBytes(args, options);
    return { text: args.includes('-z') ? decodeNames(bytes) : bytes.toString(), exitCode, cut };
  }

  runForBytes(args: string[], options: CallOptions = {}): Promise<RawOutput> {
    if (!options.lasting) return this.spawn(args, options);
    const question = JSON.stringify([args, options.input]);
    const answer = this.answers.get(question) ?? this.spawn(args, options);
    this.answers.set(question, answer);
    answer.catch(() => this.answers.delete(question));
    return answer;
  }

  private async spawn(
    args: string[],
    { input, output, allow, maxBytes = Infinity, signal, onSpawn }: CallOptions,
  ): Promise<RawOutput> {
    // Detached, so that Ctrl-C on this process cannot cut a write to the owner's checkout in two.
    const child = spawn('git', args, { cwd: this.cwd, env: this.environment(), detached: true });
    await once(child, 'spawn').catch((cause: unknown) => {
      const message = `git could not start in ${this.cwd}: ${messageOf(cause)}`;
      throw new GitError(message, { code: 'git-cannot-start', cause });
    });
    const pid = Number(child.pid);
    onSpawn?.(pid);
    const listener = signal && addAbortListener(signal, () => killGroup(pid));
    const chunks: Buffer[] = [];
    let size = 0;
    let complaint = '';
    const collect = (chunk: Buffer) => {
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) child.kill();
    };
    if (output) pipeline(child.stdout, output, { end: false }).catch(() => child.kill());
    else child.stdout.on('data', collect);
    child.stderr.setEncoding('utf8').on('data', (text: string) => (complaint += text));
    // When git stops reading, its exit code says why.
    child.stdin.on('error', () => undefined);
    if (typeof input === 'object' && Symbol.asyncIterator in input) {
      pipeline(input, child.stdin).catch(() => undefined);
    } else child.stdin.end(input);

    const [code] = (await once(child, 'close')) as [number | null];
    listener?.[Symbol.dispose]();
    const exitCode = code ?? -1;
    const cut = size > maxBytes;
    if (code === null && !cut) {
      throw new GitError(`git ${args[0] ?? ''} was killed.`, { code: 'git-killed' });
    }
    if (exitCode !== 0 && !cut && !allow?.includes(exitCode)) {
      throw new GitError(`git ${args[0] ?? ''} failed: ${complaint.trim().slice(0, 2000)}`);
    }
    return { bytes: Buffer.concat(chunks, Math.min(size, maxBytes)), exitCode, cut };
  }

  private environment(): NodeJS.ProcessEnv {
    const settings = this.settings.flatMap(([key, value], index): [string, string][] => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]);
    return {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name))),
      ...Object.fromEntries(settings),
      GIT_CONFIG_COUNT: String(this.settings.length),
      GIT_LITERAL_PATHSPECS: '1',
      GIT_OPTIONAL_LOCKS: '0',
      GIT_TERMINAL_PROMPT: '0',
      LANGUAGE: 'en',
      LC_ALL: 'C',
      ...this.env,
    };
  }
}
