import type { RunFailure, Tokens } from '../../run';
import type { WorkerSettings } from '../../settings';

/** An error that the model's API answered with. */
export interface ApiRefusal {
  status: number;
  body: string;
  /** From `retry-after`, in milliseconds since 1970. */
  retryAt?: number;
}

/** The API that an agent asks its model through. */
export interface ModelApi {
  url: string;
  /** Without one, the agent is not logged in. The program never gets it. */
  key: string | undefined;
  /** The headers that carry the key. */
  headersFor(key: string): Record<string, string>;
  /** The paths, without their query, of a turn of the conversation. */
  turns: RegExp;
  /** Those of its other calls to the model. Nothing else is forwarded. */
  asides?: RegExp;
  /** What a call has used, from the last few thousand characters of its answer. */
  tokensIn(end: string): Tokens | undefined;
  /** What a refusal means, where its status does not say it all. */
  explain?(refusal: ApiRefusal): (Partial<RunFailure> & { detail?: string }) | undefined;
}

/** What a recipe starts one process from. */
export interface Launch {
  settings: WorkerSettings;
  /** The thread's own folder, which is the program's `HOME`, its working folder, and all that it can write. */
  dir: string;
  /** The whole system prompt. */
  systemPrompt: string;
  /** Stands in for the API's `url`, and needs no key. */
  modelUrl: string;
  /** The MCP server that has all of the worker's tools. */
  tools: { name: string; url: string };
  /** Whether the worker may use a web search that runs at the model's API. */
  searchesWeb: boolean;
}

/** How to start a program that speaks the Agent Client Protocol, with its own tools switched off. */
export interface AcpRecipe {
  /** For messages. */
  name: string;
  api: ModelApi;
  /** What to tell a user who has no key. */
  keyAdvice?: string;
  /** The first version whose own tools the recipe is known to switch off. An older one is refused. */
  oldest?: string;
  /** For a doctor: the installed version. The program may write in `dir`. */
  version?(dir: string): Promise<string>;
  launch(launch: Launch): {
    command: string;
    args?: string[];
    /** It gets little else: `PATH`, `HOME`, `TMPDIR`, the locale and the time zone. */
    env?: Record<string, string>;
    /** Written anew for each process, by their paths from `dir`. */
    files?: Record<string, string>;
    /** Its configuration names the server of the tools, so a session need not. */
    hasTools?: boolean;
  };
  /** Arguments that the program adds to every tool, for its own use. */
  ownArguments?: string[];
  /** It waits for each tool before it calls the next. Only then can a worker have subagents. */
  callsOneAtATime?: boolean;
}
