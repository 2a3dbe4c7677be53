import type { Engine, Worker } from '../config';

/** A worker as it is written. A new one needs `type` as well as `id`. */
export interface WorkerEntry extends Partial<Omit<Worker, 'id' | 'prompt' | 'fallback'>> {
  id: string;
  /** With no `agent`, it is the worker's own. */
  fallback?: Partial<Engine>;
}

/** The content of `workers_registry.json`. */
export interface WorkersFile {
  $schema?: string;
  version?: 1;
  workers?: WorkerEntry[];
}

export const SLUG = '[a-z0-9][a-z0-9_-]{0,31}';
export const SLUG_RULE = 'must be up to 32 lower-case letters, digits, "-" or "_"';

/** From the least to the most. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;

export const AGENTS = ['claude', 'codex', 'gemini'] as const;

/** The aliases that Claude Code keeps current, from the weakest to the strongest. */
export const CLAUDE_MODELS: readonly string[] = ['haiku', 'sonnet', 'opus', 'fable'];

const dollars = { type: 'number', minimum: 0 } as const;

const engine = {
  agent: { description: 'The coding agent that does the work. Default: claude.', enum: AGENTS },
  model: {
    description: "One of the agent's models. Default: sonnet for claude, else the agent's own.",
    errorMessage: 'must name a model, such as "sonnet" or "claude-sonnet-4-5"',
    type: 'string',
    pattern: '^[^\\s-]\\S*$',
  },
  effort: { description: "How hard the model thinks. Default: the model's own.", enum: EFFORTS },
  price: {
    description: 'Dollars for a million tokens, by which a budget counts Codex and Gemini.',
    type: 'object',
    required: ['input', 'cached', 'output'],
    additionalProperties: false,
    properties: { input: dollars, cached: dollars, output: dollars },
  },
} as const;

const strings = { type: 'object', additionalProperties: { type: 'string' } } as const;

const mcpServer = {
  errorMessage:
    'must be {"command": "…", "args": […], "env": {…}} or {"type": "http", "url": "https://…", "headers": {…}}',
  anyOf: [
    {
      type: 'object',
      required: ['command'],
      additionalProperties: false,
      properties: {
        type: { const: 'stdio' },
        command: { type: 'string', minLength: 1 },
        args: { type: 'array', items: { type: 'string' } },
        env: strings,
      },
    },
    {
      type: 'object',
      required: ['type', 'url'],
      additionalProperties: false,
      properties: {
        type: { enum: ['http', 'sse'] },
        url: { type: 'string', pattern: '^https?://' },
        headers: strings,
      },
    },
  ],
} as const;

const worker = {
  type: 'object',
  required: ['id'],
  additionalProperties: false,
  properties: {
    id: {
      description: "Addresses the worker, as in /w:<id>. A built-in's id overrides that worker.",
      errorMessage: `${SLUG_RULE}, such as "docs-writer", and not "ceo"`,
      type: 'string',
      pattern: `^(?!ceo$)${SLUG}$`,
    },
    label: { description: 'The name shown. Default: the id.', type: 'string', minLength: 1 },
    icon: { description: 'An emoji shown before the label.', type: 'string' },
    type: {
      description: 'A chat worker can only read. A terminal worker may write and run commands.',
      enum: ['chat', 'terminal'],
    },
    ...engine,
    fallback: {
      description: "Goes on while the worker's own agent or model is at a usage limit.",
      errorMessage: 'must name an agent, a model or both, such as {"agent": "codex"}',
      type: 'object',
      minProperties: 1,
      additionalProperties: false,
      properties: engine,
    },
    max_turns: {
      description: 'Model turns for each run. Default: 40.',
      type: 'integer',
      minimum: 1,
    },
    tools: {
      description: 'The only tools offered. Default: Read, Glob and Grep.',
      errorMessage: 'must be "all" or a list of plain tool names, such as ["Read", "Grep"]',
      anyOf: [
        { const: 'all' },
        { type: 'array', items: { type: 'string', pattern: '^[A-Za-z][\\w-]*$' } },
      ],
    },
    system_prompt_skill: {
      description: "A prompt file in the project's config/skills/, else the built-in of that name.",
      errorMessage: 'must name a .md or .txt file inside skills/, such as "auditor.md"',
      type: 'string',
      pattern: '^(?:[^./\\\\][^/\\\\]*/)*[^./\\\\][^/\\\\]*\\.(?:md|txt)$',
    },
    prompt_style: {
      description: 'history (default) is a conversation. gsd can also start approved specs.',
      enum: ['history', 'gsd'],
    },
    output_format: {
      description: 'text (default) shows the answer. stream-json shows tool activity too.',
      enum: ['text', 'stream-json'],
    },
    focus_dirs: {
      description: 'Folders named in the prompt. Those outside the project become readable.',
      type: 'array',
      items: { type: 'string', minLength: 1 },
    },
    log_category: {
      description: 'Names the files state/logs/<category>-YYYY-MM-DD.log. Default: the id.',
      errorMessage: `${SLUG_RULE}, and not "specs"`,
      type: 'string',
      pattern: `^(?!specs$)${SLUG}$`,
    },
    builtin: { description: 'Marks a worker that Citadel ships.', type: 'boolean' },
    mcp_servers: {
      description: 'MCP servers by name, for terminal workers only.',
      type: 'object',
      additionalProperties: mcpServer,
    },
  },
} as const;

export const workersSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'Citadel workers',
  type: 'object',
  additionalProperties: false,
  properties: {
    $schema: { type: 'string' },
    version: { const: 1 },
    workers: { type: 'array', items: worker },
  },
} as const;
