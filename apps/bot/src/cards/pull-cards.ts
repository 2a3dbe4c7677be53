import type { Comment } from '@citadel/forge';
import type { PushResult } from '@citadel/job';
import { graphemeCut, oneLine, readable, visible } from '@citadel/plain-text';
import type { Evidence, PullRecord, Spec, SpecFacts } from '@citadel/spec-store';
import { button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { code, lines, paragraphs, quote, rich, type Part } from '../text/rich';
import { fileNames } from './file-names';
import { heading } from './heading';
import { standingRow } from './rows';
import { specName, specTitle } from './spec-card';
import { asSeen, jobButtons, pushAllButton } from './step-buttons';

const LONGEST_COMMENT = 1500;
const VERDICTS = { approved: 'Approves.', 'changes-requested': 'Asks for changes.' };

export const pullLink = ({ url, number }: PullRecord): string =>
  number === undefined ? `Pushed to ${visible(url)}` : url;

/** News of a pull request, with the steps that its standing now allows. */
export function pullCard(
  project: Project,
  facts: SpecFacts,
  title: string,
  ...rows: Part[]
): Message {
  const { spec, job } = facts;
  const link = job?.pull && pullLink(job.pull);
  return {
    text: lines(heading(project, title, code(spec.id)), specTitle(spec), ...rows, link),
    buttons: jobButtons(project, facts),
  };
}

export function arrivedCard(
  project: Project,
  spec: Spec,
  pull: PullRecord,
  evidence?: Evidence,
): Message {
  const { ending, base, branch = '' } = evidence ?? {};
  const commit = ending && 'commit' in ending ? ending.commit : undefined;
  const isAhead = evidence && evidence.commit !== pull.result;
  const card = pullCard(
    project,
    { spec: { ...spec, status: 'done' }, specs: [], evidence },
    '✅ Merged',
    commit
      ? rich`It is commit ${code(commit.slice(0, 7))} on ${code(visible(base?.branch ?? ''))}. Your checkout is untouched.`
      : 'It came in with the work beneath it.',
    isAhead && rich`⚠️ Newer work was never pushed. It is kept on your branch ${code(branch)}.`,
    pullLink(pull),
  );
  return commit ? card : { ...card, buttons: [] };
}

/** For a result that cannot be pushed without those beneath it. `all` are lowest first. */
export function stackOfferCard(project: Project, spec: Spec, all: SpecFacts[]): Message {
  return {
    text: lines(
      rich`${specName(spec)} stands on work that is not pushed yet. Open them as a stack?`,
      ...all.map(standingRow),
    ),
    buttons: [[pushAllButton(project, all.map(asSeen))]],
  };
}

/** What one person has said. The button passes on exactly what is shown. */
export function commentsCard(project: Project, facts: SpecFacts, comments: Comment[]): Message {
  const { spec, job } = facts;
  const from = oneLine(visible(comments[0]?.author ?? ''), 60);
  const said = comments.map(({ body, verdict, file, line }) => {
    const end = body.length > LONGEST_COMMENT ? graphemeCut(body, 0, LONGEST_COMMENT) : body.length;
    const words =
      readable(body.slice(0, end).replaceAll('\r\n', '\n')) + (end < body.length ? ' […]' : '');
    const place = file && `${oneLine(visible(file), 200)}${line ? `:${line}` : ''}`;
    return { lead: place ?? (verdict && VERDICTS[verdict]), words };
  });
  const toPass = said
    .filter(({ words }) => words)
    .map(({ lead, words }) => ({ from, text: lines(lead, words).text }));
  const pass = button(project, 'Pass to the developer', {
    kind: 'pass-on',
    id: spec.id,
    said: toPass,
  });
  return {
    text: paragraphs(
      lines(heading(project, `💬 ${from}`, code(spec.id)), specTitle(spec)),
      ...said.map(({ lead, words }) => lines(lead && code(lead), quote(words))),
      comments[0]?.url,
    ),
    buttons: toPass.length > 0 && job?.work ? [[pass]] : [],
    // A message in a slot keeps its buttons when the job's next card comes.
    slot: `comments:${project.dir}:${spec.id}:${comments[0]?.id ?? ''}`,
  };
}

/** Why nothing was pushed, and the mend. */
export function whyNotPushed(
  result: Exclude<PushResult, { outcome: 'pushed' }>,
  remote: string,
): string {
  switch (result.outcome) {
    case 'secret':
      return `It holds a secret, in ${fileNames(result.files)}. Have that taken out.`;
    case 'conflict':
      return `It has a conflict, in ${fileNames(result.files)}.`;
    case 'changes-ci':
      return `It changes the configuration of CI, which runs with your secrets: ${fileNames(result.files)}. Look at the diff first.`;
    case 'unchecked-commits':
      return `${result.where === 'local' ? 'You have committed to' : 'Somebody else has pushed to'} its branch. Have those commits checked first.`;
    case 'base-not-pushed':
      return `It is built on commits of your ${result.branch} that ${remote} lacks, and they would go along. Push ${result.branch} first.`;
    case 'stale':
      return 'The work has changed since.';
    case 'stopped':
      return 'It was stopped.';
    case 'failed':
      return result.reason;
  }
}
