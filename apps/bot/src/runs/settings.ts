import type { Worker } from '@citadel/registry';
import { SPEC_FORMAT } from '@citadel/spec-store';
import type { HostTool, WorkerSettings } from '@citadel/worker-runner';
import type { Project } from '../projects/project';
import type { Activity } from '../workers/activity';
import { noteTool, notesOf, routineTool } from '../workers/proposals';
import { SEND_FILE } from '../workers/send-file';
import type { Workers } from '../workers/workers';
import { GIT_HISTORY, READ_SPEC } from './insight';
import { ROUTINE_INSTRUCTIONS } from './routine-report';

const RUN_SPEC: HostTool = {
  name: 'run_spec',
  description:
    'Queues a job for an approved spec, when the owner asks for it to be built. The job runs in a ' +
    'thread of its own and the owner gets its result, so say that it has started and do not wait. ' +
    'Only a job is checked and reviewed: never implement a spec yourself. If it is unclear which ' +
    'spec is meant, ask.',
  input: {
    type: 'object',
    properties: {
      id: { type: 'string', description: 'The id of an approved spec.' },
      note: { type: 'string', description: 'What the owner said here that the job should know.' },
    },
    required: ['id'],
  },
};

const ABOUT_SPECS =
  'A spec is shown as a card, so do not repeat it in prose. Its developer and its reviewer never ' +
  'see this conversation or its pictures, so it must stand alone. Only the owner approves one. A ' +
  '<citadel> block at the end of a message is the current state of the specs, added by Citadel.';

const FOR_A_WRITER =
  'Answer questions, and make small, direct changes yourself. For large or risky work, propose a ' +
  "spec. This is the owner's own folder: leave their uncommitted work alone, and commit, push or " +
  'deploy only when asked.';

function aboutChecks(project: Project): string {
  const { checks } = project;
  return checks.length > 0
    ? `Citadel runs the project's checks on every job:\n${checks.map((line) => `- ${line}`).join('\n')}`
    : 'Citadel knows of no check for this project, so a job runs only those that its spec names or its work adds.';
}

/** The input of `run_spec`. */
export interface SpecOrder {
  id: string;
  note?: string;
}

/** What serves a worker's tools during a run. */
interface Handlers {
  runSpec?: HostTool['handler'];
  sendFile?: HostTool['handler'];
  readSpec?: HostTool['handler'];
  gitHistory?: HostTool['handler'];
  propose?: Activity['propose'];
}

/** The tools with which a worker looks at specs and history. One with a shell has git itself. */
function insightTools({ type }: Worker, handlers: Handlers): HostTool[] {
  return [
    { ...READ_SPEC, handler: handlers.readSpec },
    ...(type === 'terminal' ? [] : [{ ...GIT_HISTORY, handler: handlers.gitHistory }]),
  ];
}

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
    instructions: [
      '# This is a conversation with the owner',
      ...(worker.type === 'terminal' ? [FOR_A_WRITER] : []),
      SPEC_FORMAT,
      ABOUT_SPECS,
      aboutChecks(project),
      notesOf(project),
    ],
    hostTools: [
      ...(worker.prompt_style === 'gsd' ? [{ ...RUN_SPEC, handler: handlers.runSpec }] : []),
      { ...SEND_FILE, handler: handlers.sendFile },
      ...insightTools(worker, handlers),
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
      instructions: [
        SPEC_FORMAT,
        ABOUT_SPECS,
        aboutChecks(project),
        ROUTINE_INSTRUCTIONS,
        notesOf(project),
      ],
      hostTools: [{ ...SEND_FILE, handler: handlers.sendFile }, ...insightTools(worker, handlers)],
    },
  );
}
