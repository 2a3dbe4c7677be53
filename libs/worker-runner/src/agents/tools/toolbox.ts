import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { messageOf, sections } from '@citadel/plain-text';
import { CallHolds } from '../../sandbox/call-holds';
import { absolutePathOf, type FileAction, type Policy } from '../../sandbox/judge';
import { realPath } from '../../sandbox/paths';
import type { HostTool, WorkerSettings } from '../../settings';
import type { AgentRunOptions, BuiltInHost, Progress } from '../agent';
import { faultsIn } from '../caller';
import { toolUseOf } from '../claude/events';
import { HOST_SERVER, offeredTools } from '../claude/tools';
import { RunCommands } from '../run-commands';
import { fileTools, type Reach } from './files';
import { openServer } from './mcp-servers';
import { searchTools } from './search';
import { bashTool } from './shell';
import { askUserQuestion, todoWrite } from './talk';
import { mustAllow, type Call, type Input, type Reply, type Tool } from './tool';
import { webFetch } from './web';

type Server = Awaited<ReturnType<typeof openServer>>;

interface Caller {
  options: AgentRunOptions;
  emit: (event: Progress) => void;
  /** Has had none of the instructions that the worker got for its files. */
  subagent?: string;
}

const isBuiltIn = ({ shownAs }: Tool) => shownAs === undefined;

/** All of a worker's tools, served in this process and held to its confinement. */
export class Toolbox {
  readonly tools: Tool[];
  /** A reader has none. */
  readonly commands: RunCommands | undefined;
  readonly #holds: CallHolds;
  readonly #calls = new Map<AbortController, Promise<unknown>>();

  /** `own` are built-in tools that only this agent has. */
  static async open(
    settings: WorkerSettings,
    host: BuiltInHost,
    own: Tool[] = [],
  ): Promise<Toolbox> {
    const policy = await host.policy();
    const { boundary } = policy;
    const context = { cwd: settings.cwd, env: host.env, permit: host.permit };
    const listed = Object.entries((boundary && settings.mcpServers) ?? {});
    const servers = await Promise.all(listed.map(([name, one]) => openServer(name, one, context)));
    return new Toolbox(settings, policy, host, servers, own);
  }

  private constructor(
    settings: WorkerSettings,
    private readonly policy: Policy,
    private readonly host: BuiltInHost,
    private readonly servers: Server[],
    own: Tool[],
  ) {
    this.#holds = new CallHolds(policy);
    const { boundary } = policy;
    this.commands = boundary && new RunCommands(boundary, host);
    const offered = offeredTools(settings);
    const builtIn: Tool[] = [
      ...fileTools(this.#reach),
      ...searchTools(this.#reach, policy),
      ...(this.commands ? [bashTool(this.commands)] : []),
      ...[webFetch(host), askUserQuestion, todoWrite, ...own],
    ];
    this.tools = [
      ...builtIn.filter(({ name }) => offered.includes(name)),
      ...(settings.hostTools ?? []).map((tool) => this.#fromHost(tool)),
      ...servers.flatMap(({ tools }) => tools),
    ];
  }

  /** Serves a call and reports it. It never rejects. */
  async call(
    name: string,
    input: Input,
    { options, emit, subagent }: Caller,
    withdrawn: AbortSignal,
  ): Promise<Reply> {
    const tool = this.tools.find((candidate) => candidate.name === name);
    if (!tool) return { text: `There is no tool ${name}.`, isError: true };
    const id = randomUUID();
    const over = new AbortController();
    const signal = AbortSignal.any([withdrawn, options.signal, over.signal]);
    emit(toolUseOf(id, tool.shownAs ?? name, input, this.policy.cwd));
    const served = this.#serve(tool, input, { id, options, signal });
    // Another's tool may ignore its signal, and must not hold up the run's end.
    this.#calls.set(over, isBuiltIn(tool) ? served : Promise.resolve());
    const reply = await served;
    this.#calls.delete(over);
    emit({ type: 'tool-result', id, output: reply.text, isError: reply.isError ?? false });
    const file = !reply.isError && isBuiltIn(tool) && input.file_path;
    const told = typeof file === 'string' && this.host.instructions.forFiles([file], subagent);
    return { ...reply, text: sections(reply.text, told) };
  }

  /** For an agent's own file tool. `use` gets the real path, which holds until it is done. */
  async withFile<T>(
    { kind, path }: FileAction,
    signal: AbortSignal,
    use: (real: string) => Promise<T>,
  ): Promise<T> {
    const id = randomUUID();
    try {
      return await use(await this.#reach(kind, path, { id, signal }));
    } finally {
      this.#holds.release(id);
    }
  }

  /** Ends the calls that are still open, and all that the run's commands have left running. */
  async endRun(): Promise<void> {
    for (const over of this.#calls.keys()) over.abort();
    await Promise.all(this.#calls.values());
    this.#holds.releaseAll();
    await this.commands?.endRun();
  }

  async close(): Promise<void> {
    await Promise.all([this.endRun(), ...this.servers.map(({ close }) => close())]);
  }

  async #serve(tool: Tool, input: Input, call: Call): Promise<Reply> {
    try {
      const faults = isBuiltIn(tool) && (await faultsIn(input, tool));
      if (faults) throw new Error(`Invalid input: ${faults}`);
      return await tool.serve(input as never, call);
    } catch (error) {
      return { text: messageOf(error), isError: true };
    } finally {
      this.#holds.release(call.id);
    }
  }

  readonly #reach: Reach = async (kind, path, { id, signal }) => {
    const action: FileAction = { kind, path };
    mustAllow(await this.#holds.permitFile(id, action, (file) => this.host.permit(file, signal)));
    signal.throwIfAborted();
    const real = realPath(resolve(absolutePathOf(action, this.policy)));
    return (kind === 'read' && this.commands?.privateCopyOf(real)) || real;
  };

  #fromHost({ name, description, input, holdsCommands }: HostTool): Tool<Input> {
    return {
      name,
      shownAs: `mcp__${HOST_SERVER}__${name}`,
      description,
      input,
      serve: async (given, { id, options, signal }) => {
        if (holdsCommands) await this.#holds.holdOwn(id);
        return options.onTool(name, given, signal);
      },
    };
  }
}
