import { basename, join } from 'node:path';
import { jobBranch } from '@citadel/job';
import { some } from '@citadel/plain-text';
import { notMergedCard } from '../cards/landing-cards';
import { keptButtons } from '../cards/result-card';
import { BUILTIN_CONFIG_DIR } from '../home/home';
import { awaited } from '../job-queue/schedule';
import { changesConfig } from '../projects/config-gate';
import { Refusal } from '../refusal';
import { findKeptWork, whyOutdated } from './kept-work';
import type { Handler } from './request';

export const merge: Handler<'merge'> = async ({ id, seen, anyway }, request) => {
  const { bot } = request;
  const { project, spec, job, evidence } = await findKeptWork(request, id, seen);
  if (!evidence && job.order?.base) {
    throw new Refusal(
      `The evidence of ${spec.id} is lost, so Citadel cannot tell what was reviewed. Merge ` +
        `${jobBranch(basename(job.order.dir))} by hand, or: /discard ${spec.id}`,
    );
  }
  const commit = evidence?.commit;
  if (!commit) throw new Refusal(`The job of ${spec.id} has no change to merge.`);
  const notMerged = (why: string) =>
    new Refusal(`Not merged: ${why}.`, keptButtons(project, evidence));

  const outdated = whyOutdated(spec, job);
  if (outdated) throw notMerged(outdated);
  const undone = awaited(spec, await project.specs.list());
  if (undone.length > 0) throw notMerged(`${some(undone, 5)} must be done again before ${spec.id}`);
  // The built-in config lies beneath every project's, where no gate holds a change back.
  const paths = evidence.changes?.files.map(({ path }) => join(project.dir, path));
  if (paths?.some((path) => changesConfig(BUILTIN_CONFIG_DIR, path))) {
    throw notMerged(`it changes Citadel's built-in config. Merge ${evidence.branch ?? ''} by hand`);
  }
  if (evidence.outcome !== 'passed' && !anyway) {
    return notMergedCard(bot, project, spec, { commit }, { outcome: 'not-passed' });
  }
  bot.jobs.land(project, { ...job, state: 'merging', merge: { commit, anyway } });
  return undefined;
};
