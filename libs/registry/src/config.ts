/** An MCP server for a terminal worker: a command to start, or an address to call. */
export type McpServer =
  | { type?: 'stdio'; command: string; args?: string[]; env?: Record<string, string> }
  | { type: 'http' | 'sse'; url: string; headers?: Record<string, string> };

/** How hard a model thinks. */
export type Effort = 'low' | 'medium' | 'high' | 'xhigh' | 'max';

export type AgentId = 'claude' | 'codex' | 'gemini';

/** Who does a worker's thinking. */
export interface Engine {
  agent: AgentId;
  /** `default` leaves the choice to the agent. */
  model: string;
  /** Unset means the model's own. */
  effort?: Effort;
  /** Dollars for a million tokens, by which a budget counts an agent that reports no dollars. */
  price?: { input: number; cached: number; output: number };
}

/** A worker with every default filled in. */
export interface Worker extends Engine {
  /** A lower-case slug. */
  id: string;
  label: string;
  icon: string;
  /** `chat` can only read. `terminal` may write and run commands. */
  type: 'chat' | 'terminal';
  /** Goes on while the worker's own agent or model is paused. */
  fallback?: Engine;
  /** Counted for each run. */
  max_turns: number;
  /** The only tools offered, by Claude Code's names. */
  tools: string[] | 'all';
  /** The prompt file, relative to `skills/`. */
  system_prompt_skill?: string;
  /** `gsd` also gets the approved specs, and can start their jobs. */
  prompt_style: 'history' | 'gsd';
  /** `stream-json` shows tool activity as well as the answer. */
  output_format: 'text' | 'stream-json';
  /** As written: absolute, or relative to the project. */
  focus_dirs: string[];
  log_category: string;
  builtin: boolean;
  mcp_servers: Record<string, McpServer>;
  /** The prompt file's text, or `''`. */
  prompt: string;
}

/** Work that the clock starts: a prompt for a read-only worker, or every approved spec. */
export type Routine = {
  /** A lower-case slug. */
  id: string;
  cron: string;
  /** Unset means the project's. */
  timezone?: string;
} & ({ worker: string; prompt: string } | { run: 'all' });

/** A project's settings with every default filled in. */
export interface Settings {
  /** The worker that gets plain text until the owner picks another. */
  activeRole: string;
  specAutoApprove: boolean;
  maxDraftSpecs: number;
  /** Shell commands that prove a change. Unset means infer them; empty means none. */
  checks?: string[];
  /** Shell commands that prepare a work copy. Unset means infer them; empty means none. */
  setup?: string[];
  /** Lower-case host names. `*.example.com` covers subdomains. */
  allowedHosts: string[];
  /** Ports of this machine's loopback that commands in the sandbox reach. */
  localPorts: number[];
  /** How to serve the project's pages, and which of them to picture before and after a job. */
  preview?: { command: string; port: number; paths?: string[] };
  /** How finished work leaves: merged into the local branch, or as a pull request. */
  delivery: 'merge' | 'pull-request';
  parallelSpecs: number;
  budgetUsd: { spec?: number; day?: number };
  checkTimeoutMinutes: number;
  askTimeoutMinutes: number;
  /** 0 keeps every log. */
  logRetentionDays: number;
  /** The owner's time zone, such as `Europe/Berlin`. Unset means the machine's. */
  timezone?: string;
  /** What the owner wants every worker to know. */
  notes: string[];
  routines: Routine[];
}

/** Frozen throughout, so whoever holds one can keep it while the files change. */
export interface Config {
  workers: readonly Worker[];
  settings: Settings;
}

/** One config folder: relative paths (with `/`) and their text (no BOM, LF line ends). */
export type ConfigFiles = Record<string, string>;

/** Where the configuration lives. */
export interface ConfigLocation {
  /** The project's config folder. It need not exist. */
  dir: string;
  /** The layer beneath it. With one, the four built-in workers always exist. */
  builtinDir?: string;
}
