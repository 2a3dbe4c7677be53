import { uncommittedDiff } from '@citadel/job';
import { visible } from '@citadel/plain-text';
import { readEvidenceDiff, type FileChange } from '@citadel/spec-store';
import { heading } from '../cards/heading';
import { diffstat } from '../cards/diffstat';
import { pictureMessages } from '../cards/pictures';
import { specTitle } from '../cards/spec-card';
import { jobButtons } from '../cards/step-buttons';
import { button, type Message } from '../outbox/message';
import { code, lines, pre, type Rich } from '../text/rich';
import { findSpec } from './find-spec';
import { resultsAmong } from './kept-work';
import { refusal, type Handler } from './request';

const INLINE_LIMIT = 3000;

export const diff: Handler<'diff', 'jobs'> = async ({ id }, request, { jobs }) => {
  if (id === undefined) {
    const { name, dir } = request.project;
    const edits = await uncommittedDiff(dir);
    if (!edits) return refusal(`${name} is not in git, so there is nothing to compare it with.`);
    // Telegram's menu sends the command bare, also when the owner means a job's result.
    const specs = await request.project.specs.list().catch(() => []);
    const buttons = resultsAmong(jobs, request.project, specs).map((spec) => [
      button(request.project, `Diff: ${specTitle(spec, 34)}`, { kind: 'diff', id: spec.id }),
    ]);
    if (!edits.files.length) return { text: `${name} has no uncommitted changes.`, buttons };
    const title = heading(request.project, 'Uncommitted changes');
    return { ...diffMessage(title, 'uncommitted', edits), buttons };
  }
  const { project, spec } = await findSpec(request, id);
  const facts = await jobs.facts(project, spec);
  const { evidence } = facts;
  const text = await readEvidenceDiff(project.stateDir, spec.id);
  if (!evidence?.changes || !text) return refusal(`No job has a diff for ${spec.id}.`);
  const { files, diffCut: cut } = evidence.changes;
  const message = {
    ...diffMessage(heading(project, 'Diff', code(spec.id)), spec.id, { text, files, cut }),
    // The decision is taken here, without scrolling back to the card.
    buttons: jobButtons(project, facts).map((row) =>
      row.filter(({ action }) => action.intent.kind !== 'diff'),
    ),
    about: { project: project.dir, worker: 'developer', job: spec.id },
  };
  return [...(await pictureMessages(project, evidence)), message];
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
