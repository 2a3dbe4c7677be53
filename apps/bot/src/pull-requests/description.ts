import { commitMessage } from '@citadel/job';
import { fingerprint } from '@citadel/paths';
import { graphemeCut, oneLine, sections, spent } from '@citadel/plain-text';
import {
  accountOf,
  creditsOf,
  unpricedTokens,
  CHECK_VERDICTS,
  describeProof,
  passesSurely,
  wasMerged,
  whyNotReady,
  type Evidence,
  type PullRecord,
  type Spec,
  type SpecFacts,
} from '@citadel/spec-store';
import { closesIssue, type Pull } from '../job-queue/pull';

/** Together these keep a body below GitHub's 65,536 characters. */
const LONGEST = { text: 8000, row: 600, rows: 9000 };
const VERDICTS = {
  met: '✅ Met',
  unmet: '❌ Unmet',
  unclear: '❔ Unclear',
  withdrawn: '➖ Withdrawn',
};
const TONES = { good: '✅', bad: '❌', note: '▫️' };

/** All that a pull request says. */
export interface Description {
  title: string;
  body: string;
  base: string;
  draft: boolean;
}

/** What goes to a forge passes through `clean`, which redacts it and makes it harmless. */
export interface Wording {
  clean: (text: string) => string;
  /** The number of the spec's issue in this repository. */
  issue?: number;
}

export const asSent = ({ body, ...rest }: Description): Pull['sent'] => ({
  ...rest,
  bodyDigest: fingerprint(body, 16),
});

/** The unmerged results that a result is built on, lowest first, each with its pull request. */
export function resultsBeneath({ evidence, others }: SpecFacts) {
  return (evidence?.base?.stack?.results ?? [])
    .filter(({ specId }) => !wasMerged(others?.get(specId)?.evidence))
    .map(({ specId, commit }) => {
      const job = others?.get(specId)?.job;
      const pull = job?.pull?.state === 'open' ? job.pull : undefined;
      return { specId, branch: job?.work?.branch, pull, isPushed: pull?.result === commit };
    });
}

export function describe(
  facts: SpecFacts,
  evidence: Evidence,
  { clean, issue }: Wording,
): Description {
  const { spec } = facts;
  const text = (whole: string) => clean(cut(whole, LONGEST.text));
  const list = (rows: string[]) =>
    cut(rows.map((row) => `- ${clean(oneLine(row, LONGEST.row))}`).join('\n'), LONGEST.rows);
  const section = (title: string, body: string) => body && `## ${title}\n\n${body}`;
  const doubt = whyNotReady(evidence);
  const account = accountOf(evidence);
  const [credits, tokens] = [creditsOf(evidence), unpricedTokens(evidence)];
  const beneath = resultsBeneath(facts);
  const stack = beneath.flatMap(({ pull }) => (pull?.number ? `#${pull.number}` : []));
  const body = sections(
    doubt && `**This is a draft, since it is not ready.** ${clean(doubt)}`,
    stack.length > 0 && `Built on ${stack.join(', ')}, to be merged first.`,
    issue !== undefined && `${closesIssue(facts) ? 'Closes' : 'Part of'} #${issue}`,
    section('Problem', text(spec.problem)),
    // Quoted, so that no heading or tick of the developer's passes for one of Citadel's.
    section('Change', account && `The developer says:\n\n${text(account).replace(/^/gm, '> ')}`),
    section('Criteria', list(criteriaRows(spec, evidence))),
    section('Review', list(findingRows(evidence))),
    section('Checks', list(checkRows(evidence))),
    section('Proof', list(proofRows(evidence))),
    section('Agents', credits && clean(`${credits}${tokens > 0 ? ` ${spent(0, tokens)}.` : ''}`)),
    `---\nOpened by Citadel for spec ${clean(spec.id)}. A model wrote the change, and another gave the verdicts. Citadel ran the checks and the proof.`,
  );
  const base = beneath.findLast(({ pull }) => pull)?.branch ?? evidence.base?.branch ?? '';
  return { title: clean(oneLine(spec.title, 200)), body, base, draft: doubt !== undefined };
}

export function describeRevert(
  spec: Spec,
  { base, ending }: Evidence,
  { clean }: Wording,
): Description {
  const merged = ending && 'upstream' in ending ? ending.upstream?.url : undefined;
  return {
    title: `Revert "${clean(oneLine(spec.title, 190))}"`,
    body: `This takes back ${merged ?? 'the merge'}. Citadel has run no check on it.\n\nSpec: ${clean(spec.id)}`,
    base: base?.branch ?? '',
    draft: false,
  };
}

/** The message of the next commit on the job's branch. A later one tells only of what is new. */
export function pushMessage(spec: Spec, evidence: Evidence, pull: PullRecord | undefined): string {
  if (!pull) return commitMessage(spec, evidence);
  const { rounds = [], summary = '' } = evidence;
  const isNew = rounds.at(-1)?.commit === evidence.commit || evidence.outcome !== 'passed';
  const subject =
    isNew && summary ? oneLine(summary, 72) : `Bring in ${evidence.base?.branch ?? ''}`;
  return sections(subject, isNew && summary !== subject && summary, `Spec: ${spec.id}`);
}

function cut(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, graphemeCut(text, 0, most))} […]` : text;
}

const placeOf = ({ file, line }: { file?: string; line?: number }) =>
  file ? ` (${file}${line ? `:${line}` : ''})` : '';

function criteriaRows({ acceptance }: Spec, { review }: Evidence): string[] {
  return acceptance.map((criterion, at) => {
    const found = review?.outcome === 'reviewed' ? review.verdicts[at] : undefined;
    if (!found) return `❔ Not reviewed: ${criterion}`;
    return `${VERDICTS[found.verdict]}: ${criterion}${placeOf(found)}${found.note && ` · ${found.note}`}`;
  });
}

function findingRows({ review }: Evidence): string[] {
  const findings = review?.outcome === 'reviewed' ? (review.findings ?? []) : [];
  return findings.map(
    (one) => `${one.severity === 'blocker' ? '❌' : '▫️'} ${one.text}${placeOf(one)}`,
  );
}

function checkRows({ checks }: Evidence): string[] {
  if (checks.length === 0) return ['Nothing was checked.'];
  return checks.map((check) => {
    const icon = passesSurely(check) ? '✅' : check.blocks ? '❌' : '⚠️';
    return `${icon} \`${oneLine(check.command, 200).replaceAll('`', "'")}\`: ${CHECK_VERDICTS[check.verdict]}`;
  });
}

function proofRows({ proof }: Evidence): string[] {
  if (!proof) return ['Its tests have not been put to the proof.'];
  const { reason, lines } = describeProof(proof, 5);
  return [
    ...(reason ? [`❌ ${reason}`] : []),
    ...lines.map(({ tone, text }) => `${TONES[tone]} ${text}`),
  ];
}
