import { some } from '@citadel/plain-text';
import { inBuildOrder, specDigest } from '@citadel/spec-store';
import { MOST_ON_A_PLAN, planCard } from '../cards/plan-card';
import { decidePlanApproval } from '../decisions/approve';
import { button } from '../outbox/message';
import type { Project } from '../projects/project';
import { lines } from '../text/rich';
import { count } from '../text/units';
import { refusal, type Handler, type Reply } from './request';
import { runAll } from './run';

/** `/approve all` approves nothing by itself, since it names no text. It shows a card that does. */
export async function offerAllDrafts(project: Project): Promise<Reply> {
  const drafts = (await project.specs.list()).filter(({ status }) => status === 'draft');
  if (drafts.length === 0) return refusal('There is nothing to approve.');
  const more = drafts.length - MOST_ON_A_PLAN;
  const shown = inBuildOrder(drafts).slice(0, MOST_ON_A_PLAN);
  return planCard(project, shown, more > 0 && `${count(more, 'later draft')} did not fit.`);
}

/** After a crash the same press is handled again, and does only what is left. */
export const approveAll: Handler<'approve-all', 'jobs'> = async (intent, request, { jobs }) => {
  const { project } = request;
  const ids = new Set(intent.specs.map(({ id }) => id));
  const members = async () => (await project.specs.list()).filter(({ id }) => ids.has(id));
  const before = await members();
  const decision = decidePlanApproval(before, intent.specs);
  if (decision.outcome === 'revised') {
    const note = `⚠️ Revised since that card, so nothing was approved: ${some(decision.ids, 8)}. This is the plan as it is now.`;
    return { ...planCard(project, inBuildOrder(before), note), refused: true };
  }

  const { approve, closed } = decision;
  await project.specs.transitionAll(
    approve.map((spec) => ({
      id: spec.id,
      to: 'approved',
      by: 'ceo',
      from: 'draft',
      digest: specDigest(spec),
    })),
  );
  const runIt = button(project, 'Run all', { ...intent, run: true }, 'primary');
  const approved: Reply = {
    text: lines(
      approve.length > 0
        ? `👍 Approved ${count(approve.length, 'spec')}`
        : 'None of it is a draft any more.',
      closed.length > 0 && `Left out, as rejected or gone: ${some(closed, 8)}`,
    ),
    buttons: intent.run ? [] : [[runIt]],
  };
  if (!intent.run) return approved;
  const started = await runAll(jobs, request, await members());
  return approve.length + closed.length > 0 ? [approved, ...started] : started;
};
