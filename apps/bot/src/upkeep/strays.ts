import { runButton, specName } from '../cards/spec-card';
import type { Bot } from '../commands/request';
import { isOurs } from '../job-queue/schedule';
import { BY_BOT } from '../job-queue/store';
import { rich } from '../text/rich';
import type { Project } from '../projects/project';

/**
 * Hands back the specs that the bot claimed and has no job for, as when the home was lost or an
 * older spec queue was restored. Another program's claim is left alone.
 */
export async function releaseStrays({ jobs, outbox }: Bot, project: Project): Promise<void> {
  for (const { id } of (await project.specs.list()).filter(isOurs)) {
    const job = jobs.store.get(project.dir, id);
    if (job && job.state !== 'kept') continue;
    const options = { by: BY_BOT, from: 'executing', reason: 'The job was interrupted.' } as const;
    const spec = await project.specs.transition(id, 'approved', options);
    outbox.tell({
      text: rich`⚡ ${specName(spec)} has no job running, so it is approved again.`,
      buttons: [[runButton(project, spec)]],
      about: { project: project.dir },
    });
  }
}
