import type { Loss, Restored } from '@citadel/job';
import { messageOf, oneLine } from '@citadel/plain-text';
import { button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { lines } from '../text/rich';
import { count } from '../text/units';
import { fileName, fileNames } from './file-names';
import { heading } from './heading';

interface Finding {
  /** The snapshot's. */
  id: string;
  losses: Loss[];
  writers: string[];
  afterCrash: boolean;
}

const HOW = {
  deleted: 'Deleted',
  reverted: 'Put back to what is committed',
  overwritten: 'Overwritten',
  unstaged: 'Staged version dropped',
};

export function lossCard(project: Project, { id, losses, writers, afterCrash }: Finding): Message {
  const canRestore = losses.some((loss) => !('tooLarge' in loss && loss.tooLarge));
  return {
    text: lines(
      heading(project, '⚠️ Work was lost'),
      `While ${writers.join(' and ')} worked${afterCrash ? ', or while Citadel was down' : ''}:`,
      ...grouped(losses.map((loss) => [whatBecameOf(loss), nameOfLoss(loss)])),
      canRestore && 'If that was meant, there is nothing to do.',
    ),
    buttons: canRestore ? [[button(project, 'Restore', { kind: 'restore', id }, 'primary')]] : [],
    about: { project: project.dir },
  };
}

function whatBecameOf(loss: Loss): string {
  switch (loss.kind) {
    case 'file':
      return loss.tooLarge ? 'Deleted, and too large to have been kept' : HOW[loss.how];
    case 'branch':
      return loss.how === 'deleted' ? 'Branch deleted' : 'Branch moved back';
    case 'stash':
      return 'Stash dropped';
    case 'history':
      return 'Deleted or damaged';
  }
}

function nameOfLoss(loss: Loss): string {
  if (loss.kind !== 'history') return loss.kind === 'stash' ? oneLine(loss.name, 60) : loss.name;
  const files = loss.files.length > 0 ? `, with ${count(loss.files.length, 'committed file')}` : '';
  return `the history in .git${files}`;
}

export function restoredCard(project: Project, results: Restored[]): Message {
  const some = (outcome: Restored['outcome']) => results.some((one) => one.outcome === outcome);
  const isPartial = some('refused') || some('put-aside');
  if (!isPartial && !some('restored')) {
    return { text: 'All of that is back already, so nothing was changed.' };
  }
  const isNone = results.every(({ outcome }) => outcome === 'refused');
  const title = isNone ? '⚠️ Not restored' : isPartial ? '↩️ Restored in part' : '↩️ Restored';
  return { text: lines(heading(project, title), ...grouped(results.flatMap(outcomeLines))) };
}

function outcomeLines(result: Restored): [string, string][] {
  const { kind } = result;
  const isPath = kind === 'file' || kind === 'history';
  const name = isPath ? result.name : `${kind} ${oneLine(result.name, 60)}`;
  switch (result.outcome) {
    case 'already-there':
      return [['Back already', name]];
    case 'restored':
      if (!result.replaced) return [['Back', name]];
      return [
        ['Back', name],
        ['What had replaced it is kept as', result.replaced],
      ];
    case 'put-aside':
      return [
        ['Changed since, and left as it is', name],
        [`Your version is ${isPath ? 'at' : 'on the branch'}`, result.at],
      ];
    case 'refused':
      return [[`Not restored (${fileName(oneLine(result.reason, 200)).replace(/\.$/, '')})`, name]];
  }
}

export function uncomparedCard(project: Project, id: string, error: unknown): Message {
  return {
    slot: `snapshot:${id}`,
    text: lines(
      heading(project, '⚠️ Could not tell whether work was lost'),
      oneLine(messageOf(error), 300),
      'The copy from before the run is kept, and Citadel looks again at its next start.',
    ),
  };
}

/** One line for each label, with the first few of its names. */
function grouped(pairs: [label: string, name: string][]): string[] {
  const groups = new Map<string, string[]>();
  for (const [label, name] of pairs) {
    const names = groups.get(label) ?? [];
    groups.set(label, names);
    names.push(name);
  }
  return [...groups].map(([label, names]) => `${label}: ${fileNames(names)}`);
}
