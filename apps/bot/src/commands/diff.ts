import { uncommittedDiff } from '@citadel/job';
import { visible } from '@citadel/plain-text';
import { readEvidence, readEvidenceDiff, type FileChange } from '@citadel/spec-store';
import { heading } from '../cards/heading';
import { diffstat, resultButtons } from '../cards/result-card';
import { specTitle } from '../cards/spec-card';
import { button, type Message } from '../outbox/message';
import { Refusal } from '../refusal';
import { code, lines, pre, type Rich } from '../text/rich';
import { resultsAmong } from './kept-work';
import { findSpec, type Handler } from './request';

const INLINE_LIMIT = 3000;

export const diff: Handler<'diff'> = async ({ id }, request) => {
  const { bot } = request;
  if (id === undefined) {
    const { name, dir } = request.project;
    const edits = await uncommittedDiff(dir);
    if (!edits) throw new Refusal(`${name} is not in git, so there is nothing to compare it with.`);
    // Telegram's menu sends the command bare, also when the owner means a job's result.
    const specs = await request.project.specs.list().catch(() => []);
    const buttons = resultsAmong(request, specs).map((spec) => [
      button(request.project, `Diff: ${specTitle(spec, 34)}`, { kind: 'diff', id: spec.id }),
    ]);
    if (!edits.files.length) return { text: `${name} has no uncommitted changes.`, buttons };
    const title = heading(bot, request.project, 'Uncommitted changes');
    return { ...diffMessage(title, 'uncommitted', edits), buttons };
  }
  const { project, spec } = await findSpec(request, id);
  const evidence = await readEvidence(project.stateDir, spec.id);
  const text = await readEvidenceDiff(project.stateDir, spec.id);
  if (!evidence?.changes || !text) throw new Refusal(`No job has a diff for ${spec.id}.`);
  const { files, diffCut: cut } = evidence.changes;
  return {
    ...diffMessage(heading(bot, project, 'Diff', code(spec.id)), spec.id, { text, files, cut }),
    // The decision is taken here, without scrolling back to the card.
    buttons: resultButtons(project, spec, evidence).map((row) =>
      row.filter(({ action }) => action.intent.kind !== 'diff'),
    ),
    about: { project: project.dir, worker: 'developer', job: spec.id },
  };
};

function diffMessage(
  title: Rich,
  name: string,
  { text, files, cut }: { text: string; files: FileChange[]; cut: boolean },
): Message {
  if (text.length <= INLINE_LIMIT) {
    const shown = visible(text.replaceAll('\r\n', '\n'));
    return { text: lines(title, diffstat(files)[0], pre(shown, 'diff')) };
  }
  const remark = cut && 'The diff is very large, and this is only its start.';
  return {
    text: lines(title, ...diffstat(files), remark),
    file: { name: `${name}.diff`, bytes: Buffer.from(text) },
  };
}
