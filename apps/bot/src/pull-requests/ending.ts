import type { Forge, OtherRemote } from '@citadel/forge';
import { commitMessage, recordRevert } from '@citadel/job';
import { messageOf, oneLine, sections } from '@citadel/plain-text';
import { hasResult } from '@citadel/spec-store';
import { undoneCard } from '../cards/delivery-cards';
import { closesIssue } from '../job-queue/pull';
import { BY_BOT, isClaimedByBot } from '../job-queue/states';
import { Refusal } from '../refusal';
import type { Sighting } from './decide';
import type { Visit } from './visit';

/** Merges through the forge, which has the last word. The next look finds it merged. */
export async function merge(visit: Visit, forge: Forge | OtherRemote): Promise<void> {
  const { pull, job, facts } = visit;
  const { number, head, draft, sent } = pull;
  if (forge.kind === 'other' || number === undefined) {
    throw new Refusal(`Citadel knows no forge at ${pull.remote}, so merge ${pull.branch} there.`);
  }
  const { clean } = await visit.wording(forge);
  const { spec, evidence } = facts;
  const whole = job.order && evidence ? commitMessage(spec, evidence) : `\nSpec: ${spec.id}`;
  const order = {
    head,
    title: `${sent.title} (#${number})`,
    message: clean(whole.replace(/^.*/, '').trim()),
  };
  // A draft of Citadel's own making waited only for this word. One that a person marked stays one.
  const isOwnDraft = draft && sent.draft;
  if (isOwnDraft) await forge.updatePullRequest(number, { draft: false });
  try {
    await forge.merge(number, order);
  } catch (error) {
    if (isOwnDraft) await forge.updatePullRequest(number, { draft: true }).catch(() => undefined);
    throw error;
  }
  await visit.commit({ wish: undefined });
}

/** Ends the job of a pull request that was merged, which makes its spec done. */
export async function arrive(
  visit: Visit,
  forge: Forge | OtherRemote,
  seen?: Sighting,
): Promise<void> {
  const { parts, project, job } = visit;
  const merged = seen?.state === 'merged' ? seen : undefined;
  if (job.state === 'reverting') return undone(visit, merged?.commit);
  if (merged) {
    const pull = {
      ...visit.pull,
      state: 'merged',
      head: merged.head,
      mergeCommit: merged.commit,
    } as const;
    const then = 'It is done when the pull request beneath it is merged.';
    const tell = () =>
      merged.commit ?? visit.post(visit.card('⛓ Merged into the work beneath it', then));
    await visit.commit({ pull, wish: undefined }, tell);
    if (!merged.commit) return;
  }
  await closeIssue(visit, forge);
  if (hasResult(visit.job)) await parts.jobs.arrive(project, job.specId);
}

/** A forge does that by itself only on its default branch, and only if the body said so by then. */
async function closeIssue(visit: Visit, forge: Forge | OtherRemote): Promise<void> {
  const { issue } = await visit.wording(forge);
  if (forge.kind === 'other' || issue === undefined || !closesIssue(visit.facts)) return;
  try {
    if ((await forge.issue(issue)).state === 'open') await forge.closeIssue(issue);
  } catch (error) {
    const text = sections(`⚠️ Issue #${issue} may still be open.`, oneLine(messageOf(error), 600));
    visit.post({ text, silent: true });
  }
}

/** A pull request was closed unmerged. The work is kept, and its spec is approved again. */
export async function release(visit: Visit): Promise<void> {
  const { parts, project, job, facts } = visit;
  const { store } = parts.jobs;
  if (isClaimedByBot(facts.spec)) {
    const reason = 'Its pull request was closed.';
    await project.specs.transition(job.specId, 'approved', {
      by: BY_BOT,
      from: 'executing',
      reason,
    });
    await visit.refresh();
  }
  await visit.commit({ pull: { ...visit.pull, state: 'closed' }, wish: undefined }, () => {
    if (job.state === 'reverting') {
      visit.post({
        ...visit.card('📪 Its revert was closed', 'The spec stays done.'),
        buttons: [],
      });
      return store.remove(job);
    }
    if (visit.job.state === 'passed') store.move({ ...visit.job, state: 'kept' });
    visit.post(
      visit.card('📪 Pull request closed', 'The spec is approved again, and the work is kept.'),
    );
  });
}

/** The commit `revert` has taken the merge back. With none, the branch no longer held it. */
export async function undone(visit: Visit, revert?: string): Promise<void> {
  const { parts, project, job } = visit;
  const { spec, specs } = visit.facts;
  await recordRevert({ projectDir: project.dir, stateDir: project.stateDir, spec }, revert);
  if (spec.status === 'done') {
    const reason = 'The merge was undone.';
    await project.specs.transition(spec.id, 'approved', { by: 'ceo', from: 'done', reason });
  }
  await visit.commit({}, () => {
    visit.post(undoneCard(project, { spec, specs }, revert));
    parts.jobs.store.remove(job);
  });
}
