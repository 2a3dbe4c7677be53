import { sections, visible } from '@citadel/plain-text';
import {
  faultInPlan,
  inBuildOrder,
  parseSpecBlocks,
  SpecStoreError,
  type Segment,
  type Spec,
} from '@citadel/spec-store';
import { planCard } from '../cards/plan-card';
import { specCard } from '../cards/spec-card';
import { specChanges } from '../cards/spec-changes';
import type { Message } from '../outbox/message';
import { FolderGone, type Project } from '../projects/project';
import { lines, pre } from '../text/rich';
import { issueBehind } from './issue-behind';
import type { Answer, QueuedRun } from './store';

type Block = Exclude<Segment, { kind: 'text' }>;

export const isBlock = (segment: Segment): segment is Block => segment.kind !== 'text';

const isValid = (segment: Segment) => segment.kind === 'spec';

/** Whether the blocks of an answer name each other, so that they are filed together or not at all. */
export function isPlan(blocks: Block[]): boolean {
  const hasKey = (block: Block) => (isValid(block) ? block.key : /"key"\s*:/.test(block.source));
  return blocks.length > 1 && blocks.some(hasKey);
}

/** What to send back to a worker whose answer holds spec blocks that cannot be filed, if it does. */
export async function mendRequest(project: Project, answer: Answer): Promise<string | undefined> {
  const problems = parseSpecBlocks(answer.text).flatMap((segment) =>
    segment.kind === 'invalid' ? segment.problem : [],
  );
  if (problems.length > 0) {
    return (
      `Citadel could not read a spec block in your answer:\n${problems.join('\n')}\n\n` +
      'Send each such block again, whole and corrected, and nothing else.'
    );
  }
  const blocks = segmentsOf(answer).filter(isValid);
  // A spec queue that cannot be read is reported when the plan is filed.
  const specs = isPlan(blocks) && (await project.specs.list().catch(() => undefined));
  const fault = specs && faultInPlan(blocks, specs);
  if (!fault) return undefined;
  return (
    `Citadel could not file the plan in your answer:\n${fault.message}\n\n` +
    'Send each block that must change again, whole and with the same title, and nothing else.'
  );
}

/** The last words' text and blocks, with the second try in place of those that it mends. */
function mendedSegments({ text, mended }: Answer): Segment[] {
  const first = parseSpecBlocks(text);
  const titleOf = (one: Segment) => (isValid(one) ? one.content.title : undefined);
  const second = parseSpecBlocks(mended ?? '').filter(isBlock);
  const again = (one: Segment) =>
    isValid(one) ? second.find((block) => titleOf(block) === titleOf(one)) : undefined;
  const fresh = second.filter((block) => !first.some((one) => again(one) === block));
  const segments = first.map((one) => (one.kind === 'invalid' ? fresh.shift() : again(one)) ?? one);
  return [...segments, ...fresh];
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

  const { specs } = project;
  try {
    const before = block.revises === undefined ? undefined : await project.findSpec(block.revises);
    const options = {
      ...draftOptions(project, run, index),
      issue: issueBehind(run, block.content, before),
    };
    const draft = await (block.revises === undefined
      ? specs.create(block.content, options)
      : specs.revise(before?.id ?? block.revises, block.content, options));
    const spec = await autoApproved(project, draft);
    const changes = before && before.revision < spec.revision && (await specChanges(before, spec));
    return specCard(project, spec, { note: lines(autoNote(spec), changes) });
  } catch (error) {
    if (error instanceof SpecStoreError) return refused(error.message);
    throw error;
  }
}

/** As `fileDraft`, for blocks that are stored together or not at all, and share one card. */
export async function filePlan(
  project: Project,
  run: QueuedRun,
  blocks: Block[],
): Promise<Message> {
  const refused = (why: string): Message => ({
    text: `⚠️ None of this plan's ${blocks.length} specs was saved. ${visible(why)}`,
    file: { name: 'plan.md', bytes: Buffer.from(sections(...blocks.map(({ source }) => source))) },
    about: { project: project.dir, worker: run.worker },
  });
  const invalid = blocks.find((block) => block.kind === 'invalid');
  if (invalid) return refused(invalid.problem);
  if (project.isGone) return refused(new FolderGone(project).message);
  try {
    const parts = blocks.filter(isValid);
    const problem = sections(...parts.map(({ content }) => content.problem));
    const issue = issueBehind(run, { problem }) ?? undefined;
    const drafts = await project.specs.filePlan(parts, {
      ...draftOptions(project, run, 'plan'),
      issue,
    });
    const specs: Spec[] = [];
    for (const draft of inBuildOrder(drafts)) specs.push(await autoApproved(project, draft));
    const card = planCard(project, specs, specs.map(autoNote).find(Boolean));
    return { ...card, about: { project: project.dir, worker: run.worker } };
  } catch (error) {
    if (error instanceof SpecStoreError) return refused(error.message);
    throw error;
  }
}

const draftOptions = (project: Project, run: QueuedRun, part: number | 'plan') => ({
  by: run.worker,
  thread: run.answer?.threadId,
  key: `${run.id}.${part}`,
  maxDrafts: project.settings.maxDraftSpecs,
});

async function autoApproved({ specs, settings }: Project, spec: Spec): Promise<Spec> {
  if (!settings.specAutoApprove || spec.status !== 'draft') return spec;
  return specs.transition(spec.id, 'approved', { by: 'auto', from: 'draft' });
}

const autoNote = ({ changedBy }: Spec) =>
  changedBy === 'auto' && 'Approved automatically, by specAutoApprove.';
