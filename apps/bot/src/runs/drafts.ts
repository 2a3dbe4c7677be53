import { visible } from '@citadel/plain-text';
import { parseSpecBlocks, SpecStoreError, type Segment } from '@citadel/spec-store';
import { specCard } from '../cards/spec-card';
import { specChanges } from '../cards/spec-changes';
import type { Message } from '../outbox/message';
import { FolderGone, type Project } from '../projects/project';
import { lines, pre } from '../text/rich';
import type { Answer, QueuedRun } from './store';

type Block = Exclude<Segment, { kind: 'text' }>;

const isBlock = (segment: Segment): segment is Block => segment.kind !== 'text';

/** What to send back to a worker whose answer holds invalid spec blocks, if it does. */
export function mendRequest(answer: string): string | undefined {
  const problems = parseSpecBlocks(answer).flatMap((segment) =>
    segment.kind === 'invalid' ? segment.problem : [],
  );
  if (!problems.length) return undefined;
  return (
    `Citadel could not read a spec block in your answer:\n${problems.join('\n')}\n\n` +
    'Send each such block again, whole and corrected, and nothing else.'
  );
}

/** The last words' text and blocks, with the second try in place of the invalid ones. */
function mendedSegments({ text, mended }: Answer): Segment[] {
  const first = parseSpecBlocks(text);
  const titles = first.flatMap((one) => (one.kind === 'spec' ? one.content.title : []));
  const second = parseSpecBlocks(mended ?? '')
    .filter(isBlock)
    .filter((block) => block.kind === 'invalid' || !titles.includes(block.content.title));
  const segments = first.map((one) => (one.kind === 'invalid' ? (second.shift() ?? one) : one));
  return [...segments, ...second];
}

/** All of an answer. A block from before a tool call counts, unless the worker wrote it again. */
export function segmentsOf(answer: Answer): Segment[] {
  const replaces = (later: Segment, one: Block) =>
    later.kind === 'spec' && (one.kind === 'invalid' || one.content.title === later.content.title);
  return answer.earlier.reduceRight((rest, passage) => {
    const stands = (one: Segment) => !isBlock(one) || !rest.some((later) => replaces(later, one));
    return [...parseSpecBlocks(passage).filter(stands), ...rest];
  }, mendedSegments(answer));
}

/**
 * Stores a block as a draft and gives its card, or says why not and shows its text. Doing it again
 * for the same run and `index` stores nothing more.
 */
export async function fileDraft(
  project: Project,
  run: QueuedRun,
  block: Block,
  index: number,
): Promise<Message> {
  const refused = (why: string): Message => ({
    text: lines(`⚠️ This spec was not saved. ${why}`, pre(visible(block.source))),
    about: { project: project.dir, worker: run.worker },
  });
  if (block.kind === 'invalid') return refused(block.problem);
  if (project.isGone) return refused(new FolderGone(project).message);

  const { specs, settings } = project;
  const options = {
    by: run.worker,
    thread: run.answer?.threadId,
    key: `${run.id}.${index}`,
    maxDrafts: settings.maxDraftSpecs,
  };
  try {
    const before = block.revises === undefined ? undefined : await project.findSpec(block.revises);
    let spec = await (block.revises === undefined
      ? specs.create(block.content, options)
      : specs.revise(before?.id ?? block.revises, block.content, options));
    if (settings.specAutoApprove && spec.status === 'draft') {
      spec = await specs.transition(spec.id, 'approved', { by: 'auto', from: 'draft' });
    }
    const changes = before && before.revision < spec.revision && (await specChanges(before, spec));
    const auto = spec.changedBy === 'auto' && 'Approved automatically, by specAutoApprove.';
    return specCard(project, spec, { note: lines(auto, changes) });
  } catch (error) {
    if (error instanceof SpecStoreError) return refused(error.message);
    throw error;
  }
}
