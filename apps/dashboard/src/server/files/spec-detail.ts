import type { Logs, SpecEntry } from '@citadel/jsonl-logger';
import { messageOf } from '@citadel/plain-text';
import {
  CHECK_VERDICTS,
  describeProof,
  gapsIn,
  readEvidence,
  readEvidenceDiff,
  STAGES,
} from '@citadel/spec-store';
import type { SpecDetail } from '../../api';
import type { Project } from './project';
import { stageOfJob } from './spec-view';

/** All that the files say of one spec, if there is one with this id. */
export async function specDetail(project: Project, id: string): Promise<SpecDetail | undefined> {
  const spec = await project.board.store.get(id);
  if (!spec) return undefined;
  const problems: string[] = [];
  const note = (error: unknown) => void problems.push(messageOf(error));
  const [evidence, diff, timeline, costs] = await Promise.all([
    readEvidence(project.stateDir, id).catch(note),
    readEvidenceDiff(project.stateDir, id).catch(note),
    timelineOf(project.logs, id).catch(note),
    project.ledger.totals().catch(note),
  ]);
  return {
    spec: await project.board.view(spec, note),
    timeline: timeline ?? [],
    costUsd: new Map(Object.entries(costs?.bySpec ?? {})).get(id) ?? evidence?.costUsd ?? 0,
    evidence,
    diff,
    jobTitle: evidence && STAGES[stageOfJob(evidence)].title,
    verdictNames: CHECK_VERDICTS,
    proofWords: evidence?.proof && describeProof(evidence.proof, 20),
    gaps: gapsIn(evidence?.plan),
    problems,
  };
}

/** Reads back to the spec's creation, or to the start of the logs that are kept. */
async function timelineOf(logs: Logs, id: string): Promise<SpecEntry[]> {
  const timeline: SpecEntry[] = [];
  let before: string | undefined;
  do {
    const { records, older } = await logs.read('specs', { before, limit: 1000 });
    const entries = records.map(({ entry }) => entry as SpecEntry);
    timeline.unshift(...entries.filter(({ specId }) => specId === id));
    before = older;
  } while (before && timeline[0]?.event !== 'created');
  return timeline;
}
