import { bestCut, oneLine, readable } from '@citadel/plain-text';
import {
  creditsOf,
  stageOfResult,
  STAGES,
  standingOf,
  unpricedTokens,
  whyNotReady,
  type Evidence,
  type SpecFacts,
} from '@citadel/spec-store';
import type { RunFailure } from '@citadel/worker-runner';
import type { Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { rewrite } from '../text/rewrite';
import { bold, code, lines, paragraphs, rich, styled, type Part, type Rich } from '../text/rich';
import { duration, spent } from '../text/units';
import { faultText } from './faults';
import { fileNames } from './file-names';
import { fit, heightOf } from './fit';
import { heading, sheetLink } from './heading';
import { previewLines } from './pictures';
import { pullLink } from './pull-cards';
import { portButtons } from './port-cards';
import {
  amendmentRows,
  changeRows,
  checkRows,
  proofRows,
  reviewRows,
  type Rows,
} from './result-rows';
import { specTitle } from './spec-card';
import { STAGE_ICONS } from './stage-icons';
import { baseName, specsBeneath } from './start-text';
import { jobButtons } from './step-buttons';
import { withCode } from './with-code';

const SCREEN_LINES = 25;
/** What Telegram shows of a quote until it is tapped. */
const FOLDED_LINES = 3;
/** With a screen of text around it, the card is still one message. */
const FOLDED_CHARACTERS = 2800;

export type ResultFacts = SpecFacts & { evidence: Evidence };

/** What the owner needs to judge a job, on one phone screen. What is fine is folded into a quote. */
export function resultCard(project: Project, facts: ResultFacts, failure?: RunFailure): Message {
  const { spec, evidence } = facts;
  const { outcome } = evidence;
  const { title, reason } = verdictOn(facts);
  const top = lines(
    heading(project, title, code(spec.id), sheetLink(project, spec.id)),
    bold(specTitle(spec, 76)),
  );
  const why = failure ? faultText(failure) : (facts.job?.wait?.reason ?? whyRow(evidence, reason));
  const branch = evidence.base && rich` · for ${code(baseName(evidence.base))}`;
  const bottom = lines(
    facts.job?.pull && pullLink(facts.job.pull),
    evidence.base?.stack && `Built on ${specsBeneath(evidence.base)}`,
    creditsOf(evidence),
    rich`${duration(evidence.durationMs)} · ${spent(evidence.costUsd, unpricedTokens(evidence))}${branch}`,
    outcome !== 'passed' && (evidence.commit ?? !evidence.base) && 'The work so far is kept.',
  );

  const subjects = subjectsOf(evidence, reason);
  const all = (kind: keyof Rows) => subjects.flatMap((rows) => rows[kind] ?? []);
  const room = SCREEN_LINES - heightOf(top) - heightOf(bottom) - FOLDED_LINES - 1;
  const { shown, rest } = fit([why, ...all('trouble'), ...all('summary'), ...all('remarks')], room);
  const folded = fold(...rest, ...accountRows(evidence), ...all('details'));
  const text = why
    ? paragraphs(lines(top, shown[0]), lines(...shown.slice(1), folded, bottom))
    : paragraphs(top, lines(...shown, folded, bottom));
  const checks = [...evidence.checks, ...(evidence.combination?.checks ?? [])];
  return { text, buttons: [portButtons(project, spec.id, checks), ...jobButtons(project, facts)] };
}

/** A job can end after its spec has moved on, and its card is still about the work. */
function verdictOn(facts: ResultFacts): { title: string; reason?: string } {
  const { stage, reason, outdatedWork } = standingOf(facts);
  const shown = outdatedWork ? stageOfResult(facts.evidence) : stage;
  const title = `${STAGE_ICONS[shown]} ${STAGES[shown].title}`;
  // Outside git nothing is merged or reviewed, and only what was not checked or proven is left to say.
  const { base, checks } = facts.evidence;
  const isMoot = !base && checks.length > 0;
  return { title, reason: isMoot ? undefined : (reason ?? whyNotReady(facts.evidence)) };
}

function whyRow({ outcome, changes, reason }: Evidence, doubt: string | undefined): Part {
  if (changes?.secrets?.length) return `🔑 It holds a secret, in ${fileNames(changes.secrets)}.`;
  // A developer that is blocked may have more to ask than fits in one line.
  return outcome === 'passed' ? doubt && withCode(doubt) : oneLine(readable(reason ?? ''), 1200);
}

/** The developer's first summary, which describes the work, and its latest. */
function accountRows({ rounds = [], summary, reason }: Evidence): Part[] {
  const said = [...new Set([rounds[0]?.summary, summary])].filter(
    (text) => text && text !== reason,
  );
  return said.map(
    (text = '', at) =>
      `${at ? 'And lastly' : 'The developer says'}: ${oneLine(readable(text), 600)}`,
  );
}

function subjectsOf(evidence: Evidence, reason: string | undefined): Rows[] {
  const { outcome, base, proof, review, changes, setback } = evidence;
  const passed = outcome === 'passed';
  const cameToNothing =
    setback && `↩️ Sent back, with no better result: ${oneLine(readable(setback), 400)}`;
  return [
    amendmentRows(evidence),
    checkRows(evidence),
    passed && proof ? proofRows(proof, reason) : {},
    passed && base ? reviewRows(review, reason) : {},
    changes ? changeRows(changes) : {},
    { trouble: [cameToNothing], remarks: [previewLines(evidence)] },
  ];
}

function fold(...parts: Part[]): Rich {
  const all = lines(...parts);
  const end = all.text.length;
  const start = bestCut(all.text, 0, FOLDED_CHARACTERS);
  const more = [{ start, end, text: '… The dashboard has the rest.' }];
  return styled(rewrite(all, start < end ? more : []), { type: 'expandable_blockquote' });
}
