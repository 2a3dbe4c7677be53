import { messageOf } from '@citadel/plain-text';
import type { Worker } from '@citadel/registry';
import { SPEC_FORMAT } from '@citadel/spec-store';
import type { HostTool, ToolReply, WorkerSettings } from '@citadel/worker-runner';
import type { Place } from '../chat/chat';
import type { JobQueue } from '../job-queue/queue';
import type { Project } from '../projects/project';
import type { Services } from '../services';
import { SEND_FILE } from '../workers/send-file';
import { workerSettings } from '../workers/settings';

export const RUN_SPEC: HostTool = {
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

/** A worker's settings in a conversation. They change only when its configuration does. */
export function conversationSettings(
  services: Services,
  project: Project,
  worker: Worker,
): WorkerSettings {
  return workerSettings(services, project, worker, {
    instructions: [
      SPEC_FORMAT,
      'A <citadel> block at the end of a message is the current state of the specs, added by ' +
        'Citadel. Only the owner approves a spec.',
    ],
    hostTools: worker.prompt_style === 'gsd' ? [RUN_SPEC, SEND_FILE] : [SEND_FILE],
  });
}

export async function runSpec(
  jobs: JobQueue,
  project: Project,
  place: Place,
  input: unknown,
): Promise<ToolReply> {
  const { id, note } = input as { id: string; note?: string };
  try {
    const spec = await project.findSpec(id);
    if (!spec) return { text: `There is no spec ${id}.`, isError: true };
    await jobs.add(project, spec, { place, note });
    return { text: `Queued a job for ${spec.id}. The owner gets its result; do not wait for it.` };
  } catch (error) {
    return { text: messageOf(error), isError: true };
  }
}
