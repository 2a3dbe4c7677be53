import type { Effort, Fallback, Price, ToolReply } from './run';

/** What a worker may not touch, on top of the credentials that are always out of reach. */
export interface Confinement {
  /** Absolute paths that no tool or command can read, whatever anyone answers. */
  denyRead?: string[];
  /** Absolute paths that cannot be written. One that holds `cwd` protects all in it but `cwd`. */
  denyWrite?: string[];
  /** Hosts reached without asking, beside the machine's package registry. `*.example.com` works. */
  allowedHosts?: string[];
  /** Ports of this machine's loopback that commands reach, with any protocol over TCP. */
  localPorts?: number[];
  /**
   * The folder is a checkout that nobody else works in. Its `.vscode` and `.idea` can be written.
   * On Linux, commands get a copy of its git folder, and their private folders last as long as it.
   */
  workCopy?: boolean;
}

/** A tool served in this process. Claude Code sees it as `mcp__citadel__<name>`. */
export interface HostTool {
  name: string;
  description: string;
  /** JSON Schema of an object. Input that does not fit goes back to the worker as an error. */
  input: Record<string, unknown>;
  /**
   * Serves a call, with no time limit. What it throws goes to the worker as an error. `signal`
   * aborts when the reply is no longer wanted. Without it, the run's `onTool` serves the call.
   */
  handler?(input: unknown, signal: AbortSignal): Promise<ToolReply>;
  /** Holds the worker's commands still during a call, for a tool that reads their files. Linux only. */
  holdsCommands?: boolean;
}

export type McpServer =
  | { type?: 'stdio'; command: string; args?: string[]; env?: Record<string, string> }
  | { type: 'http' | 'sse'; url: string; headers?: Record<string, string> };

export interface InstructionsSource {
  /** The folder of which `cwd` is a copy. */
  dir: string;
  /** For a path, the file to read instead, which may be absent. Neither has a link before its end. */
  standIns?: Record<string, string>;
}

/** JSON, but for the handlers. When the JSON changes, the thread goes on in a new process. */
export interface WorkerSettings {
  /** Your own name for the worker, which `pauses` gets back. */
  worker?: string;
  cwd: string;
  /** `read-only` can read `cwd` and `readDirs`, and nothing else. */
  access: 'read-only' | 'write';
  /** `claude`, which is the default, `codex`, `gemini`, or one of the runner's `agents`. */
  agent?: string;
  /** Default: the agent's own. */
  model?: string;
  /** What its tokens count for in a budget, where the agent reports no dollars. */
  price?: Price;
  /** How hard the model thinks. A model that lacks a level uses the nearest, or none. */
  effort?: Effort;
  /** Takes over a run while its own agent or model is paused. Its `agent` defaults to the same. */
  fallback?: Fallback;
  /** Counted for each run. */
  maxTurns?: number;
  /** The only built-in tools offered. */
  tools?: string[] | 'all';
  /** Added to the agent's own. */
  systemPrompt?: string;
  /** For a `cwd` that is a copy: where the project's instructions are read in its place. */
  instructions?: InstructionsSource;
  /** Folders outside `cwd` that are readable, and never writable. */
  readDirs?: string[];
  /** Folders that come first on the `PATH` of its commands, such as those of a pinned toolchain. */
  pathFirst?: string[];
  /** Only with `access: 'write'`. */
  mcpServers?: Record<string, McpServer>;
  hostTools?: HostTool[];
  confinement?: Confinement;
}

/** A whole environment, such as `process.env`. */
export type Env = Record<string, string | undefined>;
