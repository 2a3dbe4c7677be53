import { readFile } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { messageOf, readable, some } from '@citadel/plain-text';
import {
  accountOf,
  agentName,
  CHECK_VERDICTS,
  describeProof,
  evidenceDir,
  gapsIn,
  hasResult,
  picturesOf,
  previewOf,
  PROOF_DEMANDS,
  proofKindOf,
  readEvidence,
  readEvidenceDiff,
  STAGES,
  unpricedTokens,
  whyEvidenceIsPast,
  type Evidence,
  type SpecFacts,
  type Standing,
  type WorkShare,
} from '@citadel/spec-store';
import type { SpecDetail } from '../../api';
import { plansIn } from '../../plans';
import type { Project } from '../files/project';
import { stageOfJob } from '../files/spec-view';
import { withAllRenames } from './changes';
import { historyOf, readTimeline } from './history';
import { reasonsFor } from './reasons';

/** All that the files say of one spec, if there is one with this id. */
export async function specDetail(
  project: Project,
  wanted: string,
  { withDiff }: { withDiff: boolean },
): Promise<SpecDetail | undefined> {
  const board = await project.board.read();
  const { id } = (await project.board.store.get(wanted)) ?? {};
  const view = board.specs.find((spec) => spec.id === id);
  if (id === undefined || !view) return undefined;
  const problems: string[] = [];
  const note = (error: unknown) => void problems.push(messageOf(error));
  const [stored, diff, timeline = [], costs] = await Promise.all([
    readEvidence(project.stateDir, id).catch(note),
    withDiff ? readEvidenceDiff(project.stateDir, id).catch(note) : undefined,
    readTimeline(project.logs, id).catch(note),
    project.ledger.totals().catch(note),
  ]);
  // The standing was judged by the board's evidence, which a draft's is not part of.
  const { job, evidence = stored } = board.work.get(id) ?? {};
  const facts = { spec: view, specs: board.specs, job, evidence, others: board.work };
  const past = whyEvidenceIsPast(facts);
  const sumFor = (sums?: { bySpec: Record<string, number> }) =>
    sums && Object.hasOwn(sums.bySpec, id) ? sums.bySpec[id] : undefined;
  return {
    spec: view,
    reason: reasonOf(facts, view.standing, past),
    proofDemand: PROOF_DEMANDS[proofKindOf(view)],
    plan: plansIn(board.specs).find((plan) => plan.some((member) => member.id === id)),
    work: evidence && {
      past,
      reasons: reasonsFor((await withAllRenames(project, evidence).catch(note)) ?? evidence),
      views: previewOf(evidence)?.views.filter(({ after }) => after) ?? [],
      account: readable(accountOf(evidence)),
      builtBy: agentsIn(evidence, 'developer'),
      reviewedBy: agentsIn(evidence, 'reviewer'),
    },
    timeline,
    history: historyOf(view, timeline, evidence),
    costUsd: sumFor(costs) ?? evidence?.costUsd ?? 0,
    tokens: sumFor(costs?.tokens) ?? unpricedTokens(evidence ?? {}),
    evidence,
    diff,
    jobTitle: evidence && STAGES[stageOfJob(evidence)].title,
    verdictNames: CHECK_VERDICTS,
    proofWords: evidence?.proof && describeProof(evidence.proof, 20),
    gaps: gapsIn(evidence?.plan),
    problems,
  };
}

const agentsIn = ({ shares = [] }: Evidence, role: WorkShare['role']) =>
  shares
    .filter((share) => share.role === role && !share.superseded)
    .map((share) => agentName(share) + (share.fallback ? ', as fallback' : ''));

function reasonOf({ spec, job, evidence }: SpecFacts, standing: Standing, past?: string) {
  if (standing.stage === 'queued' && standing.waitsFor.length > 0) {
    return standing.reason ?? `It comes after ${some(standing.waitsFor, 5)}.`;
  }
  // The standing has one line of it, and a developer that is blocked may have more to ask.
  const isUnfinished = hasResult(job) && !job.wait && !past && evidence?.outcome !== 'passed';
  if (isUnfinished) return evidence?.reason ?? standing.reason;
  // The spec keeps the note of its last move, which a later order or a discard has outdated.
  const isNoteCurrent = spec.status === 'rejected' || (!job && standing.stage !== 'discarded');
  return standing.reason ?? (isNoteCurrent ? spec.reason : undefined);
}

/** One of the pictures that the spec's evidence names, and no other file. */
export async function specPicture({ stateDir }: Project, id: string, file: string) {
  const evidence = await readEvidence(stateDir, id);
  if (!evidence || !picturesOf(evidence).some((picture) => picture.file === file)) return undefined;
  const path = join(evidenceDir(stateDir, id), basename(file));
  const bytes = await readFile(path).catch(() => undefined);
  return bytes && { bytes, type: file.endsWith('.png') ? 'image/png' : 'image/jpeg' };
}
