import type { Forge, OtherRemote, PullRequest } from '@citadel/forge';
import { jobBranch, JobError, pushJob, pushRevert, type PushResult } from '@citadel/job';
import { messageOf, sections } from '@citadel/plain-text';
import { whyNotReady } from '@citadel/spec-store';
import { fileNames } from '../cards/file-names';
import { whyNotPushed } from '../cards/pull-cards';
import { keptButtons, stepButton } from '../cards/step-buttons';
import { withCode } from '../cards/with-code';
import type { Pull } from '../job-queue/pull';
import { BY_BOT } from '../job-queue/states';
import { isExpected, Refusal } from '../refusal';
import { code, rich } from '../text/rich';
import { undone } from './ending';
import {
  asSent,
  describe,
  describeRevert,
  pushMessage,
  resultsBeneath,
  type Description,
} from './description';
import { NotOpened, passesByItself } from './trouble';
import type { Visit } from './visit';

type Pushed = PushResult & { outcome: 'pushed' };
/** The work that a branch has, and the base commit that this is built on. */
type Holds = Pick<Pull, 'result' | 'searched'>;

/** Pushes a result, and opens its pull request if it has none. After a crash it is simply run again. */
export async function push(
  visit: Visit,
  forge: Forge | OtherRemote,
  { commit, unattended }: { commit: string; unattended: boolean },
): Promise<void> {
  const { job, facts, parts, project } = visit;
  const { order, pull } = job;
  const { evidence } = facts;
  if (!order || !evidence) throw new Refusal('Its evidence is lost, so run it again first.');
  const wording = await visit.wording(forge);
  const description = describe(facts, evidence, wording);
  const branch = evidence.branch ?? '';
  const isOpen = pull?.state === 'open';
  const searched = evidence.base?.stack?.onto ?? evidence.base?.commit ?? '';

  // Before the push, so that a bad token pushes nothing, and a merged branch is not made anew.
  const found = isOpen || forge.kind === 'other' ? undefined : await forge.findPullRequest(branch);
  if (found?.state === 'merged' || (found?.state === 'closed' && !pull)) {
    const adopted = pullOf(
      forge,
      found,
      description,
      { result: pull?.result ?? commit, searched },
      found,
    );
    return visit.commit({ pull: adopted, wish: undefined });
  }
  const beneath = resultsBeneath(facts).map(({ specId }) => {
    return [specId, parts.jobs.store.get(project.dir, specId)?.pull?.pushed ?? ''] as const;
  });
  const message = wording.clean(pushMessage(order.spec, evidence, pull));
  const request = { commit, remote: forge.remote, message, unattended };
  // A job that has gone on meanwhile would hold up the push, and all that waits behind it.
  if (visit.job.state !== job.state) return;
  const result = await pushJob(
    order,
    { ...request, beneath: Object.fromEntries(beneath) },
    visit.host,
  );
  if (result.outcome !== 'pushed') return notPushed(visit, forge, commit, result);
  if (isOpen) return pushedAgain(visit, result, { result: commit, searched });

  const opened = await open(forge, description, branch);
  const doubt = whyNotReady(evidence);
  const isTakenUp = job.state === 'kept' && evidence.outcome === 'passed';
  if (isTakenUp)
    await project.specs.transition(job.specId, 'executing', { by: BY_BOT, from: 'approved' });
  const next = pullOf(forge, result, description, { result: commit, searched }, opened);
  const same = pull && pull.number === next.number ? { shown: pull.shown, mends: pull.mends } : {};
  await visit.commit({ pull: { ...next, ...same }, wish: undefined }, () => {
    if (isTakenUp && visit.job.state === 'kept')
      parts.jobs.store.move({ ...visit.job, state: 'passed' });
    const title = opened ? `📬 Opened ${opened.draft ? 'a draft' : 'a pull request'}` : '📬 Pushed';
    visit.post(visit.card(title, doubt && withCode(doubt), !opened && noForge(next)));
  });
}

const noForge = ({ branch, sent }: Pull) =>
  rich`Citadel knows no forge there, so get ${code(branch)} merged your own way. It is done when the change shows up on ${code(sent.base)}.`;

function pushedAgain(visit: Visit, { head }: Pushed, holds: Holds): Promise<void> {
  const { pull, job } = visit;
  const fresh = head === pull.head ? {} : { ci: 'none' as const, hasConflict: false };
  const next = { ...pull, ...fresh, ...holds, head, pushed: head, hasOthersCommits: false };
  const wish = job.wish?.does === 'push' ? undefined : job.wish;
  const title = head === pull.head ? '📬 Checked as it stands' : '📬 Pushed the new work';
  // On its way to a merge, it is the merge that rings.
  const tell = () => visit.post({ ...visit.card(title), silent: wish !== undefined });
  return visit.commit({ pull: next, wish }, tell);
}

async function notPushed(
  visit: Visit,
  { remote }: Forge | OtherRemote,
  commit: string,
  result: Exclude<PushResult, Pushed>,
): Promise<void> {
  visit.signal.throwIfAborted();
  const refusal = await refusalOf(result, remote);
  // Nobody waits for an answer, so the next look tries again.
  if (visit.job.wish?.does !== 'push' && (await passesByItself(refusal))) throw refusal;
  const { project, facts } = visit;
  const { pull } = visit.job;
  await visit.commit({ pull: pull && { ...pull, held: commit }, wish: undefined }, () => {
    const title = result.outcome === 'changes-ci' ? '✋ Waits for your tap' : '⚠️ Not pushed';
    const card = visit.card(title, refusal.message, 'The work is kept.');
    const check = stepButton(project, 'catch-up', facts, 'Have them checked');
    const isToCheck = result.outcome === 'unchecked-commits';
    visit.post(isToCheck ? { ...card, buttons: [[check], keptButtons(project, facts)] } : card);
  });
}

/** Why nothing was pushed, with the code of git's or the forge's refusal if that is the cause. */
async function refusalOf(result: Exclude<PushResult, Pushed>, remote: string): Promise<Error> {
  if (result.outcome === 'failed' && result.code === 'push-refused') {
    const { pushRefusal } = await import('@citadel/forge');
    return pushRefusal(remote, result.reason);
  }
  const why = whyNotPushed(result, remote);
  const code = result.outcome === 'failed' && result.code !== 'unexpected' && result.code;
  return code ? new JobError(code, why) : new Refusal(why);
}

/** Opens the pull request of a branch that has been pushed, where there is a forge. */
async function open(forge: Forge | OtherRemote, description: Description, branch: string) {
  if (forge.kind === 'other') return undefined;
  return forge.openPullRequest({ ...description, branch }).catch((cause: unknown) => {
    throw isExpected(cause) ? new NotOpened(messageOf(cause), { cause }) : cause;
  });
}

/** Opens the pull request that takes back a merge. */
export async function revert(visit: Visit, forge: Forge | OtherRemote): Promise<void> {
  const { project, facts, job } = visit;
  const { spec, evidence } = facts;
  if (job.wish?.does !== 'revert' || !evidence) throw new Refusal('Its evidence is lost.');
  const description = describeRevert(spec, evidence, await visit.wording(forge));
  const { name } = job.wish;
  const found = forge.kind === 'other' ? undefined : await forge.findPullRequest(jobBranch(name));
  const order = { projectDir: project.dir, stateDir: project.stateDir, spec };
  const message = sections(description.title, `Spec: ${spec.id}`);
  const result = found
    ? ({ outcome: 'pushed', branch: found.branch, head: found.head } as const)
    : await pushRevert(order, { name, message }, visit.host);
  if (result.outcome === 'already-undone') return undone(visit);
  if (result.outcome === 'conflict') {
    throw new Refusal(
      `Later commits build on it, in ${fileNames(result.files)}. Revert it by hand.`,
    );
  }
  if (result.outcome !== 'pushed') throw await refusalOf(result, forge.remote);
  const opened = found ?? (await open(forge, description, result.branch));
  const pull = pullOf(
    forge,
    result,
    description,
    { result: result.head, searched: `${result.head}^` },
    opened,
  );
  const then = opened ? 'The spec is approved again once that is merged.' : noForge(pull);
  await visit.commit({ pull, wish: undefined }, () =>
    visit.post(visit.card(opened ? '↩️ Opened a revert' : '↩️ Pushed a revert', then)),
  );
}

function pullOf(
  forge: Forge | OtherRemote,
  { branch, head }: { branch: string; head: string },
  description: Description,
  holds: Holds,
  opened: PullRequest | undefined,
): Pull {
  return {
    state: 'open',
    url: opened?.url ?? forge.branchUrl(branch),
    number: opened?.number,
    draft: opened?.draft ?? false,
    remote: forge.remote,
    branch,
    ...holds,
    head,
    pushed: head,
    sent: asSent(opened ? { ...description, body: opened.body, base: opened.base } : description),
    shown: [],
    ci: 'none',
    mends: 0,
    hasOthersCommits: false,
    hasConflict: false,
  };
}
