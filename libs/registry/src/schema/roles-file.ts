import type { Settings } from '../config';
import { SLUG, SLUG_RULE } from './workers-file';

type Defaults = Pick<Settings, 'activeRole' | 'specAutoApprove' | 'maxDraftSpecs'>;

/** A routine as it is written: with `worker` and `prompt`, or with `run`. */
export interface RoutineEntry {
  id: string;
  cron: string;
  timezone?: string;
  worker?: string;
  prompt?: string;
  run?: 'all';
}

/** The content of `project_roles.json`. */
export interface RolesFile extends Partial<
  Omit<Settings, keyof Defaults | 'checks' | 'setup' | 'routines'>
> {
  $schema?: string;
  version?: 1;
  defaults?: Partial<Defaults>;
  checks?: string | string[];
  setup?: string | string[];
  routines?: RoutineEntry[];
}

const command = { type: 'string', pattern: '\\S' } as const;

const commands = {
  errorMessage: 'must be a shell command or a list of them, such as ["npm test"], or [] for none',
  anyOf: [command, { type: 'array', items: command }],
} as const;

// A week at most, which also keeps them within what a timer can hold.
const minutes = { type: 'number', exclusiveMinimum: 0, maximum: 10_080 } as const;

const timezone = {
  errorMessage: 'must name a time zone, such as "Europe/Berlin"',
  type: 'string',
} as const;

const words = {
  errorMessage: 'must be text, and not blank',
  type: 'string',
  pattern: '\\S',
} as const;

const routine = {
  type: 'object',
  required: ['id', 'cron'],
  additionalProperties: false,
  properties: {
    id: {
      description: 'Names the routine in the chat.',
      errorMessage: `${SLUG_RULE}, such as "flaky-tests"`,
      type: 'string',
      pattern: `^${SLUG}$`,
    },
    cron: {
      description: 'Minute, hour, day, month and weekday. "0 9 * * MON" is Monday at 9:00.',
      type: 'string',
    },
    timezone: { description: "The zone of its times. Default: the project's.", ...timezone },
    worker: { description: 'The chat worker that gets the prompt.', type: 'string' },
    prompt: { description: 'What the worker is asked each time.', ...words },
    run: { description: 'In place of worker and prompt: starts the approved specs.', const: 'all' },
  },
} as const;

export const rolesSchema = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  title: 'Citadel project settings',
  type: 'object',
  additionalProperties: false,
  properties: {
    $schema: { type: 'string' },
    version: { const: 1 },
    defaults: {
      type: 'object',
      additionalProperties: false,
      properties: {
        activeRole: {
          description: 'The worker that gets plain text at first. Default: developer.',
          type: 'string',
        },
        specAutoApprove: {
          description: 'Approves new specs unasked. It never runs or merges them. Default: false.',
          type: 'boolean',
        },
        maxDraftSpecs: {
          description: 'A draft past this many is refused. Default: 20.',
          type: 'integer',
          minimum: 1,
        },
      },
    },
    checks: { description: 'Commands that prove a change. Default: inferred.', ...commands },
    setup: { description: 'Commands that prepare a work copy. Default: inferred.', ...commands },
    allowedHosts: {
      description: 'Hosts that terminal workers and checks reach without asking.',
      type: 'array',
      items: {
        errorMessage: 'must be a bare host name, such as "example.com" or "*.example.com"',
        type: 'string',
        pattern: '^(?:\\*\\.)?[\\w-]+(?:\\.[\\w-]+)*$',
      },
    },
    localPorts: {
      description: "Ports of this machine's 127.0.0.1 that terminal workers and checks reach.",
      type: 'array',
      items: {
        errorMessage: 'must be a port number from 1 to 65535, without quotes, such as 5432',
        type: 'integer',
        minimum: 1,
        maximum: 65_535,
      },
    },
    preview: {
      description: 'Pictures pages before and after each job, at phone and laptop width.',
      type: 'object',
      required: ['command', 'port'],
      additionalProperties: false,
      properties: {
        command: {
          description: 'Serves the pages until it is ended.',
          errorMessage: 'must be a shell command, such as "npm run dev"',
          ...command,
        },
        port: {
          description: 'Where the command listens.',
          type: 'integer',
          minimum: 1,
          maximum: 65_535,
        },
        paths: {
          description: 'The pages. Default: ["/"].',
          errorMessage: 'must be a list of one to five paths, such as ["/", "/cart"]',
          type: 'array',
          minItems: 1,
          maxItems: 5,
          items: {
            errorMessage: 'must be a path that starts with "/", such as "/cart"',
            type: 'string',
            pattern: '^/',
          },
        },
      },
    },
    delivery: {
      description: 'How finished work leaves: merged here, or as a pull request. Default: "merge".',
      enum: ['merge', 'pull-request'],
    },
    parallelSpecs: {
      description: 'Jobs that run at once. Default: 2.',
      type: 'integer',
      minimum: 1,
    },
    budgetUsd: {
      description: 'Work pauses and asks at these amounts. Default: no limit.',
      type: 'object',
      additionalProperties: false,
      properties: {
        spec: { description: 'US dollars for one spec.', type: 'number', minimum: 0 },
        day: { description: 'US dollars for one day.', type: 'number', minimum: 0 },
      },
    },
    checkTimeoutMinutes: { description: 'The time limit of a check. Default: 15.', ...minutes },
    askTimeoutMinutes: {
      description: "How long a request, or a job's question, waits for you. Default: 15.",
      ...minutes,
    },
    logRetentionDays: {
      description: 'Older logs are deleted; 0 keeps all. Default: 90.',
      type: 'integer',
      minimum: 0,
    },
    timezone: { description: "Your time zone. Default: the machine's.", ...timezone },
    notes: { description: 'What every worker is told.', type: 'array', items: words },
    routines: { description: 'Work that starts by the clock.', type: 'array', items: routine },
  },
} as const;
