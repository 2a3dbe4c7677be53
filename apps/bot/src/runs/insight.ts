import { recentHistory, reportJob } from '@citadel/job';
import { sections } from '@citadel/plain-text';
import { readEvidenceDiff, type SpecFacts, standingOf } from '@citadel/spec-store';
import type { HostTool, ToolReply } from '@citadel/worker-runner';
import type { JobQueue } from '../job-queue/queue';
import type { Project } from '../projects/project';

const MOST_LISTED = 40;

export const READ_SPEC: HostTool = {
  name: 'read_spec',
  description:
    "Gives a spec, where it stands, and its job's result: the checks, the proof, the review and " +
    'the diff. Your folder lacks a result until it is merged, so read this before you speak of ' +
    'one. Without an id, it lists the latest specs.',
  input: {
    type: 'object',
    properties: {
      id: { type: 'string' },
      file: { type: 'string', description: "Gives only this file's part of the diff." },
    },
  },
};

export const GIT_HISTORY: HostTool = {
  name: 'git_history',
  description: "Gives the latest commits of the project's current branch, with their files.",
  input: {
    type: 'object',
    properties: {
      path: { type: 'string', description: 'Only those that touch this file or folder.' },
      count: { type: 'integer', minimum: 1, maximum: 100 },
    },
  },
};

/** Serves `READ_SPEC`. */
export async function readSpec(
  jobs: Pick<JobQueue, 'facts' | 'factsOfEach'>,
  project: Project,
  input: unknown,
): Promise<ToolReply> {
  const { id, file } = input as { id?: string; file?: string };
  if (!id) {
    const latest = await jobs.factsOfEach(
      project,
      (await project.specs.list()).slice(-MOST_LISTED),
    );
    const rows = latest.map(
      (facts) => `${facts.spec.id}, "${facts.spec.title}": ${standing(facts)}`,
    );
    return { text: rows.join('\n') || 'There are no specs.' };
  }
  const spec = await project.findSpec(id);
  if (!spec) return { text: `There is no spec ${id}. Leave out the id for a list.`, isError: true };
  const facts = await jobs.facts(project, spec);
  const diff = (await readEvidenceDiff(project.stateDir, spec.id)) ?? '';
  if (!file) {
    return {
      text: sections(`Spec ${spec.id}: ${standing(facts)}`, reportJob(spec, facts.evidence, diff)),
    };
  }
  const parts = diff
    .split(/^(?=diff --git )/m)
    .filter((part) => part.split('\n', 1)[0]?.includes(`/${file}`));
  return { text: parts.join('') || `The stored diff has nothing on ${file}.` };
}

function standing(facts: SpecFacts): string {
  const { title, reason } = standingOf(facts);
  return reason ? `${title}. ${reason}` : title;
}

/** Serves `GIT_HISTORY`. */
export async function gitHistory(
  project: Project,
  redact: (text: string) => string,
  input: unknown,
): Promise<ToolReply> {
  const history = await recentHistory(project.dir, input as { path?: string; count?: number });
  if (history === undefined) return { text: 'The project has no git history.' };
  return { text: redact(history) || 'No commit touches that path.' };
}
