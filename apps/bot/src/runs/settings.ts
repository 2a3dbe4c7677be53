import type { Worker } from '@citadel/registry';
import { SPEC_FORMAT } from '@citadel/spec-store';
import type { HostTool, WorkerSettings } from '@citadel/worker-runner';
import type { Project } from '../projects/project';
import type { Activity } from '../workers/activity';
import { noteTool, notesOf, routineTool } from '../workers/proposals';
import { SEND_FILE } from '../workers/send-file';
import type { Workers } from '../workers/workers';
import { ROUTINE_INSTRUCTIONS } from './routine-report';

const RUN_SPEC: HostTool = {
  name: 'run_spec',
  description:
    'Queues a job for an approved spec and returns at once. The job runs in a thread of its own, ' +
    'and the owner gets its result. This is the only way for a spec to become done, so never ' +
    'implement an approved spec yourself.',
  input: {
    type: 'object',
    properties: {
      id: { type: 'string', description: 'The id of an approved spec.' },
      note: { type: 'string', description: 'What the owner said here that the job should know.' },
    },
    required: ['id'],
  },
};

/** The input of `run_spec`. */
export interface SpecOrder {
  id: string;
  note?: string;
}

/** What serves a worker's tools during a run. */
interface Handlers {
  runSpec?: HostTool['handler'];
  sendFile?: HostTool['handler'];
  propose?: Activity['propose'];
}

const SPECS = [
  SPEC_FORMAT,
  'A <citadel> block at the end of a message is the current state of the specs, added by ' +
    'Citadel. Only the owner approves a spec.',
];

/**
 * A worker's settings in a conversation. But for the handlers they change only with its
 * configuration, so a process that was started ahead, with none, serves the next run.
 */
export function conversationSettings(
  workers: Workers,
  project: Project,
  worker: Worker,
  handlers: Handlers = {},
): WorkerSettings {
  return workers.settings(project, worker, {
    instructions: [...SPECS, notesOf(project)],
    hostTools: [
      ...(worker.prompt_style === 'gsd' ? [{ ...RUN_SPEC, handler: handlers.runSpec }] : []),
      { ...SEND_FILE, handler: handlers.sendFile },
      noteTool(handlers.propose),
      routineTool(handlers.propose),
    ],
  });
}

/** A worker's settings in a routine, where nobody is there to answer a question or to ask for anything. */
export function routineSettings(
  workers: Workers,
  project: Project,
  worker: Worker,
  handlers: Handlers,
): WorkerSettings {
  const asks = (tool: string) => tool === 'AskUserQuestion';
  const tools = worker.tools === 'all' ? 'all' : worker.tools.filter((tool) => !asks(tool));
  return workers.settings(
    project,
    { ...worker, tools },
    {
      instructions: [...SPECS, ROUTINE_INSTRUCTIONS, notesOf(project)],
      hostTools: [{ ...SEND_FILE, handler: handlers.sendFile }],
    },
  );
}
