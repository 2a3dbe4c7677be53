import type { MergeResult } from '@citadel/job';
import { some } from '@citadel/plain-text';
import { passesSurely, type Spec, type SpecFacts } from '@citadel/spec-store';
import type { Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { code, lines, paragraphs, rich, type Rich } from '../text/rich';
import { count } from '../text/units';
import { checkLines } from './checks';
import { obstacleText } from './delivery-cards';
import { fileNames } from './file-names';
import { heading } from './heading';
import { section, standingRow } from './rows';
import { specName, specTitle } from './spec-card';
import { asSeen, mergeAllButton } from './step-buttons';
import { withCode } from './with-code';

const MOST_ROWS = 30;

/** A spec that a merge of several leaves out. In `why`, code stands between backticks. */
export interface LeftOut {
  id: string;
  title: string;
  why: string;
}

export const leftOutAs = (spec: Spec, why: string): LeftOut => ({
  id: spec.id,
  title: specTitle(spec),
  why,
});

export const leftOutSection = (leftOut: LeftOut[]): Rich | undefined =>
  section(
    'Left out',
    leftOut.map(({ id, title, why }) => rich`${code(id)} ${title}: ${withCode(why)}`),
    MOST_ROWS,
  );

/** For a result that cannot land without those beneath it. `all` are lowest first, and end with it. */
export function mergeOfferCard(project: Project, spec: Spec, all: SpecFacts[]): Message {
  return {
    text: lines(
      rich`${specName(spec)} stands on work that is not merged yet. Merge them together?`,
      ...all.map(standingRow),
    ),
    buttons: [[mergeAllButton(project, `Merge these ${all.length}`, all.map(asSeen))]],
  };
}

/** What came of merging one of several. `commit` is the result that the owner named. */
export interface Tried {
  spec: Spec;
  commit: string;
  result: MergeResult;
}

/** What landed, what did not and why, and a button for what may land at another try. */
export function mergedTogetherCard(project: Project, tried: Tried[], leftOut: LeftOut[]): Message {
  const landed = tried.flatMap(({ spec, result }) =>
    'evidence' in result ? { spec, evidence: result.evidence } : [],
  );
  const rows = landed.map(({ spec, evidence: { ending } }) => {
    const commit = ending && 'commit' in ending && ending.commit;
    return rich`${specName(spec)} · ${commit ? code(commit.slice(0, 7)) : 'was there already'}`;
  });
  const rest = tried.filter(({ result }) => result.outcome === 'held-back');
  const refused = tried.flatMap(({ spec, result }) =>
    'evidence' in result || result.outcome === 'held-back' ? [] : leftOutAs(spec, whyNot(result)),
  );
  const branches = new Set(landed.map(({ evidence }) => evidence.base?.branch ?? ''));
  const doubts = landed.at(-1)?.evidence.combination?.checks.filter((one) => !passesSurely(one));
  const title =
    landed.length > 0 ? `✅ Merged ${count(landed.length, 'spec')}` : '⚠️ Nothing was merged';
  const again = rest.length > 0 ? rest : worthAnotherTry(tried);
  const label = `${rest.length > 0 ? 'Merge the rest' : 'Try again'} (${again.length})`;
  const results = again.map(({ spec, commit }) => ({ id: spec.id, seen: commit }));
  return {
    text: paragraphs(
      heading(project, title),
      section(`On ${[...branches].join(', ')}, one commit each`, rows, MOST_ROWS),
      !!doubts?.length && lines('Checked together:', checkLines(doubts)),
      leftOutSection([...refused, ...leftOut]),
      section(
        'The rest',
        rest.map(({ spec }) => specName(spec)),
        MOST_ROWS,
      ),
      landed.length > 0 && 'Nothing was pushed. To take one back: /undo <id>',
    ),
    buttons: again.length > 0 ? [[mergeAllButton(project, label, results)]] : [],
    about: { project: project.dir },
  };
}

/** Those that nothing in their own work kept out, and what stands on them alone. */
function worthAnotherTry(tried: Tried[]): Tried[] {
  const found: Tried[] = [];
  const isFound = (id: string) => found.some(({ spec }) => spec.id === id);
  for (const one of tried) {
    const { result } = one;
    const mayPass = ['edits-in-the-way', 'branch-gone', 'failed', 'stopped'].includes(
      result.outcome,
    );
    if (mayPass || (result.outcome === 'base-not-merged' && result.specIds.every(isFound))) {
      found.push(one);
    }
  }
  return found;
}

function whyNot(result: MergeResult): string {
  switch (result.outcome) {
    case 'checks-failed':
      return 'The checks fail once it is added.';
    case 'conflict':
      return `It conflicts with the branch or another result, in ${fileNames(result.files)}.`;
    case 'base-not-merged':
      return `It stands on ${some(result.specIds, 5)}.`;
    case 'edits-in-the-way':
    case 'branch-gone':
    case 'failed':
      return obstacleText(result);
    case 'stopped':
      return 'The merge was stopped.';
    case 'not-passed':
      return 'It has not passed.';
    default:
      return 'Its work has changed.';
  }
}
