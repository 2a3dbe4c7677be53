import type { MergeRequest, MergeResult, Obstacle } from '@citadel/job';
import { oneLine, some, visible } from '@citadel/plain-text';
import { type Evidence, passesSurely, type Spec, type SpecFacts } from '@citadel/spec-store';
import { button, type Button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { code, lines, rich, type Text } from '../text/rich';
import { checkLines } from './checks';
import { fileNames } from './file-names';
import { heading } from './heading';
import { portButtons } from './port-cards';
import { specName, specTitle } from './spec-card';
import { jobButtons, runButton, showButton, stepButton } from './step-buttons';

export function mergedCard(project: Project, spec: Spec, evidence: Evidence): Message {
  const { ending, base, ownerCommits = [] } = evidence;
  const subjects = ownerCommits.map(({ subject }) => `“${oneLine(visible(subject), 60)}”`);
  const title = ending?.how === 'merged-anyway' ? '✅ Merged anyway' : '✅ Merged';
  const commit = ending && 'commit' in ending ? ending.commit : undefined;
  const branch = code(base?.branch ?? '');
  const doubts = evidence.combination?.checks.filter((check) => !passesSurely(check)) ?? [];
  return {
    text: lines(
      heading(project, title, code(spec.id)),
      specTitle(spec),
      commit
        ? rich`It is commit ${code(commit.slice(0, 7))} on ${branch}. Nothing was pushed.`
        : rich`${branch} already held this change.`,
      subjects.length > 0 &&
        rich`It includes what you committed to ${code(evidence.branch ?? '')}: ${some(subjects, 4)}`,
      doubts.length > 0 && lines('With the branch as it had moved:', checkLines(doubts)),
    ),
    buttons: jobButtons(project, { spec: { ...spec, status: 'done' }, specs: [], evidence }),
  };
}

/** With no `revert`, the branch no longer held the change. */
export function undoneCard(
  project: Project,
  { spec, specs }: Pick<SpecFacts, 'spec' | 'specs'>,
  revert: string | undefined,
): Message {
  const dependents = specs
    .filter(
      ({ after, status }) => after?.includes(spec.id) && ['done', 'executing'].includes(status),
    )
    .map(({ id }) => id);
  return {
    text: lines(
      rich`↩️ Undone: ${specName(spec)}`,
      `${revert ? 'A new commit reverts it' : 'The branch no longer held it'}, and the spec is approved again.`,
      dependents.length > 0 && `⚠️ Built on it, and not undone: ${some(dependents, 8)}`,
    ),
    buttons: [[runButton(project, spec, 'Run again')]],
  };
}

/** Why nothing landed, with the way on as a button. */
export function notMergedCard(
  project: Project,
  shown: Pick<SpecFacts, 'spec' | 'evidence'>,
  { commit: seen, anyway }: MergeRequest,
  result: MergeResult,
): Message {
  const { spec } = shown;
  const { id } = spec;
  const card = (why: Text, ...buttons: Button[]): Message => ({
    text: lines(heading(project, '⚠️ Not merged', code(id)), specTitle(spec), why),
    buttons: buttons.map((one) => [one]),
  });
  const again = button(project, 'Merge', { kind: 'merge', id, seen, anyway }, 'success');
  const force = stepButton(project, 'merge-anyway', shown);
  const catchUp = (label: string) => stepButton(project, 'catch-up', shown, label);
  const discard = stepButton(project, 'discard', shown);

  switch (result.outcome) {
    case 'checks-failed': {
      const why =
        'It meets commits or results that it was not built on, and the checks fail on the two together.';
      const ports = portButtons(project, id, result.checks);
      return card(
        lines(why, checkLines(result.checks)),
        ...ports,
        catchUp('Have it mended'),
        force,
        discard,
      );
    }
    case 'conflict':
      return card(obstacleText(result), catchUp('Have it resolved'), discard);
    case 'edits-in-the-way':
    case 'branch-gone':
    case 'failed':
      return card(obstacleText(result), again);
    case 'not-passed': {
      const secrets = shown.evidence?.changes?.secrets ?? [];
      const why =
        secrets.length > 0
          ? `It holds a secret, in ${fileNames(secrets)}. Merging it puts that in your history.`
          : 'This job failed or did not finish. Merging it waives the checks.';
      return card(why, force);
    }
    case 'base-not-merged':
      return card(`It stands on ${some(result.specIds, 5)}, which must be merged first.`, again);
    case 'stopped':
      return card('Stopped before anything changed.', again);
    default:
      return card('The work has changed since that card.', showButton(project, id));
  }
}

export function obstacleText(obstacle: Obstacle): string {
  switch (obstacle.outcome) {
    case 'conflict':
      return `It conflicts with later commits in ${fileNames(obstacle.files)}. Nothing was changed.`;
    case 'edits-in-the-way':
      return `Your uncommitted edits to ${fileNames(obstacle.files)} are in the way. Commit, stash or move them, and try again.`;
    case 'branch-gone':
      return `The branch ${obstacle.branch} no longer exists. If you renamed it, give it that name back. Otherwise create it again.`;
    case 'failed':
      return obstacle.reason;
  }
}
