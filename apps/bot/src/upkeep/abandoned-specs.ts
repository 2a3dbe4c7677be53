import { specName } from '../cards/spec-card';
import { runButton } from '../cards/step-buttons';
import { BY_BOT, isClaimedByBot, STATES } from '../job-queue/states';
import type { JobStore } from '../job-queue/store';
import type { Outbox } from '../outbox/outbox';
import type { Project } from '../projects/project';
import { rich } from '../text/rich';

/**
 * Hands back the specs that the bot claimed and has no job for, as when the home was lost or an
 * older spec queue was restored. Another program's claim is left alone.
 */
export async function releaseAbandoned(
  jobs: JobStore,
  outbox: Outbox,
  project: Project,
): Promise<void> {
  for (const { id } of (await project.specs.list()).filter(isClaimedByBot)) {
    const job = jobs.get(project.dir, id);
    if (job && STATES[job.state].spec !== 'approved') continue;
    const options = { by: BY_BOT, from: 'executing', reason: 'The job was interrupted.' } as const;
    const spec = await project.specs.transition(id, 'approved', options);
    outbox.tell({
      text: rich`⚡ ${specName(spec)} has no job running, so it is approved again.`,
      buttons: [[runButton(project, spec)]],
      about: { project: project.dir },
    });
  }
}
