import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { some } from '@citadel/plain-text';
import { type Base, type CheckPlan, type Proof, proofKindOf } from '@citadel/spec-store';
import type { CommandRun } from '../checks/commands';
import { failedSetup, hindrances } from '../checks/compare';
import { type Plans, plansFor } from '../checks/infer/plans';
import type { Baseline, JobChecks, Prover } from '../checks/job-checks';
import { JobError } from '../error';
import { findByproducts, holderOf, joinByproducts, NO_BYPRODUCTS } from '../git/byproducts';
import { restoreTree } from '../git/capture';
import { type Combination, combine, commitTree, withConflictMarkers } from '../git/commits';
import type { Additions } from '../git/job-branch';
import { fromProject, type Repository, treeOf } from '../git/repository';
import { throwAway } from '../git/trash';
import { checkOut, type WorkCopy } from '../git/work-copy';
import { needsSetUp, onlyInstalls, type SetupRequest } from '../installs/set-up';
import type { CheckHost, WithDefaults } from '../order/host';
import { allChecks, branchOf, planOf } from '../order/order';
import { isSameBase, specsIn, stackOrThrow } from '../order/stack';
import { proveCommit } from '../proof/prove-commit';
import type { JobSoFar, Update } from '../record/stored-job';
import { type Progress, startingOverFrom } from '../record/progress';
import { withOwnerCommits } from '../record/describe';
import { captureResult, commitsOf, currentWork, workCopyOf } from './result';
import { isFirstStart, type Milestone, noProof, type Workplace } from './workplace';

type BaseProgress = Pick<Progress, 'before' | 'byproducts'>;

/** The workplace of a project in git. */
export class InWorkCopy implements Workplace {
  readonly cwd: string;
  private readonly copy: WorkCopy;

  constructor(
    private readonly state: JobSoFar,
    private readonly checks: JobChecks,
    private readonly host: Pick<WithDefaults<CheckHost>, 'emit' | 'redact'>,
    readonly repository: Repository,
  ) {
    this.copy = workCopyOf(state.order, repository);
    this.cwd = this.copy.cwd;
  }

  async *prepare(): AsyncIterable<Update | Milestone> {
    const { state } = this;
    if (state.progress.phase !== 'new' && !existsSync(this.copy.root)) {
      yield { progress: startingOverFrom(commitsOf(state).result) };
    }
    const { order } = state;
    const { base } = commitsOf(state);
    yield* this.bringInOwnerCommits();
    yield* this.bringInOthersCommits();
    // The owner may have rebased the job's branch, and so taken it off the results beneath it.
    const hasLeftStack = base.stack && !commitsOf(state).base.stack;
    if (order.moveTo) yield* this.bringIn(order.moveTo);
    else if (order.catchUp || hasLeftStack) {
      const place = { ...order, remote: base.remote };
      yield* this.bringIn(await stackOrThrow(place, base.branch, specsIn(base)));
    }
    const setup = state.progress.phase === 'new' ? yield* this.makeCopy() : undefined;
    if (!setup) yield this.announcePlan(state.progress.inferred);
    yield* this.setUpAndCheckBase(setup);
  }

  async capture(): Promise<Update> {
    if (!existsSync(this.copy.root)) {
      throw new JobError('work-copy-gone', 'The work copy was deleted while the job ran.');
    }
    const update = await this.captureResult();
    const result = update.evidence?.commit ?? commitsOf(this.state).base.commit;
    const conflicts = await withConflictMarkers(
      this.repository,
      result,
      this.state.progress.conflicts,
    );
    return { ...update, progress: { conflicts } };
  }

  async check(signal: AbortSignal): Promise<Update> {
    const { repository } = this;
    const { order } = this.state;
    const { base, result } = commitsOf(this.state);
    const plans = await plansFor(order, repository, { base: base.commit, result });
    // The work may have reached packages that the spec did not list.
    const baseline = await this.checkBase(plans.onBase);
    const update = await this.checkResult(plans, baseline, signal);
    return {
      progress: { inferred: plans.onBase, ...baseline, ...update.progress },
      evidence: update.evidence,
    };
  }

  private async checkResult(
    plans: Plans,
    progress: BaseProgress,
    signal: AbortSignal,
  ): Promise<Update> {
    const { evidence } = this.state;
    const { changes } = evidence;
    const { base, result } = commitsOf(this.state);
    const known = this.knownProof(plans.onResult);
    const report = await this.checks.onResult(result, plans.onResult, {
      signal,
      hasBlocked: evidence.checks.some(({ blocks }) => blocks),
      prover:
        known || !evidence.commit ? undefined : this.prover(plans.asOnResult(progress.before)),
    });
    const { unmetPins } = (report.outcome === 'ran' ? report.runs.at(-1) : report.failed) ?? {};
    const plan = { ...plans.onResult, unmetPins };
    if (report.outcome === 'setup-failed')
      return { evidence: { plan, checks: [failedSetup(report.failed)], proof: undefined } };
    const runs = { before: progress.before, after: report.runs, earlier: evidence.checks };
    const { checks, before } = await this.checks.compare(base.commit, plans, runs, signal);
    const proof = checks.some(({ blocks }) => blocks) ? undefined : (known ?? report.proof);
    const sourceLike = report.runs.at(-1)?.byproducts?.sourceLike;
    if (!changes?.leftOut?.length || !sourceLike)
      return { progress: { before }, evidence: { plan, checks, proof } };

    // What the checks have just made again from the new code is no loss.
    const remade = new Set(sourceLike.map((path) => fromProject(this.repository, path)));
    const leftOut = changes.leftOut.filter((path) => !holderOf(remade, path));
    return {
      progress: {
        before,
        byproducts: joinByproducts(progress.byproducts, { ...NO_BYPRODUCTS, sourceLike }),
      },
      evidence: { plan, checks, proof, changes: { ...changes, leftOut } },
    };
  }

  /** Checks the result and proves it, given the same checks' runs on the base. */
  private prover(before: CommandRun[]): Prover {
    const { spec } = this.state.order;
    const base = commitsOf(this.state).base.commit;
    const demands = { base, before, kind: proofKindOf(spec), ownChecks: [...(spec.checks ?? [])] };
    return { demands, prove: proveCommit };
  }

  /** The proof of the result, if it needs no run: the same checks have given it, or there are none. */
  private knownProof(plan: CheckPlan): Proof | undefined {
    const { order, evidence } = this.state;
    const commands = allChecks(order, plan);
    if (commands.length === 0) return noProof(order.spec, 'Without a check, no test can be tried.');
    const earlier = evidence.checks.map(({ command }) => command);
    return isDeepStrictEqual(commands, earlier) ? evidence.proof : undefined;
  }

  async settle(): Promise<undefined> {
    const { result } = commitsOf(this.state);
    const { tree } = await currentWork(this.state, this.repository);
    if (tree !== (await treeOf(this.repository, result)))
      await restoreTree(this.copy, tree, result);
  }

  private captureResult(): Promise<Update> {
    return captureResult(this.state, this.repository, this.host.redact);
  }

  private async *bringInOwnerCommits(): AsyncIterable<Update> {
    const { state } = this;
    const branch = branchOf(state.order, this.repository);
    const { base } = commitsOf(state);
    const additions = await branch.additions(base);
    if (!additions) return;
    this.host.emit?.({
      type: 'step',
      text: `Bringing in your commits to ${state.evidence.branch ?? ''}`,
    });
    yield { evidence: { ownerCommits: withOwnerCommits(state.evidence, additions.commits) } };
    yield* this.takeIn(additions, 'owner-commits');
    await branch.markKnown(additions.to);
  }

  private async *bringInOthersCommits(): AsyncIterable<Update> {
    const { order } = this.state;
    if (!order.pushed) return;
    const { remote, head } = order.pushed;
    const branch = branchOf(order, this.repository);
    const additions = await branch.additionsOnRemote(
      { ...commitsOf(this.state).base, remote },
      head,
    );
    if (additions) {
      this.host.emit?.({ type: 'step', text: 'Bringing in what others have pushed' });
      yield* this.takeIn(additions, 'others-commits');
    }
    await branch.markPushed(head);
  }

  private async *takeIn(
    additions: Additions,
    broughtIn: Progress['broughtIn'][number],
  ): AsyncIterable<Update> {
    yield await this.captureResult();
    const { base, result } = commitsOf(this.state);
    const combination = await combine(this.repository, { ...additions, onto: result });
    const rebased = { branch: base.branch, remote: base.remote, commit: additions.base };
    const next = additions.base === base.commit ? base : rebased;
    yield { progress: await this.movedTo(next, combination, broughtIn) };
    yield await this.captureResult();
  }

  /** Moves the job's own change onto another base. */
  private async *bringIn(next: Base): AsyncIterable<Update> {
    const { base } = commitsOf(this.state);
    if (isSameBase(next, base)) return;
    const text = `Bringing in ${some([next.branch, ...specsIn(next)], 5)}`;
    this.host.emit?.({ type: 'step', text });
    yield await this.captureResult();
    const change = { from: base.commit, to: commitsOf(this.state).result, onto: next.commit };
    yield { progress: await this.movedTo(next, await combine(this.repository, change), 'base') };
    yield await this.captureResult();
  }

  /** The job's progress once it starts over from a combination. Conflicts stay in it, as markers. */
  private async movedTo(
    base: Base,
    { tree, conflicts }: Combination,
    broughtIn: Progress['broughtIn'][number],
  ): Promise<Partial<Progress>> {
    const { repository } = this;
    const { progress } = this.state;
    const isEmpty = tree === (await treeOf(repository, base.commit));
    const start = isEmpty
      ? base.commit
      : await commitTree(repository, tree, [base.commit], 'The work so far');
    return {
      ...startingOverFrom(start),
      base,
      inferred: undefined,
      fallback: undefined,
      broughtIn: [...progress.broughtIn, broughtIn],
      conflicts: [...new Set([...progress.conflicts, ...conflicts])],
    };
  }

  /** Writes the work copy's files, and returns what has yet to be set up there. */
  private async *makeCopy(): AsyncGenerator<Update, SetupRequest> {
    const { repository } = this;
    const { order, evidence } = this.state;
    const { base, start, result } = commitsOf(this.state);
    this.host.emit?.({ type: 'step', text: 'Preparing a work copy' });
    const hidden = Boolean(evidence.changes?.secrets?.length);
    await branchOf(order, repository).keep({ result, start, base: base.commit, hidden });
    await throwAway(this.copy.root, order.cacheDir);
    await checkOut(repository, this.copy.root, { commit: start, head: base.commit });

    const { onBase, onResult } = await plansFor(order, repository, {
      base: base.commit,
      result: start,
    });
    yield this.announcePlan(onBase);
    return { ...onResult, commit: start };
  }

  private async *setUpAndCheckBase(setup?: SetupRequest): AsyncIterable<Update | Milestone> {
    const { order, progress } = this.state;
    const plan = planOf(order, progress.inferred);
    // The owner may have mended a cause since, but a time limit is too dear to wait for again.
    const mendable = hindrances(plan, progress.before).filter(
      ({ cause }) => cause.kind !== 'timeout',
    );
    const kept = progress.before.filter(
      (ran) => !mendable.some(({ command }) => command === ran.command),
    );
    const isKnown = this.coversAll(plan, kept);
    const stop = new AbortController();
    const check = () => this.checks.onBase(commitsOf(this.state).base.commit, plan, stop.signal);
    const isEarly = !isKnown && setup && needsSetUp(setup) && onlyInstalls(plan.setup);
    const early = isEarly ? check() : undefined;
    const earlyEnded = Promise.allSettled([early]);
    try {
      if (setup) yield* this.setUpCopy(setup);
      if (isKnown) return;
      yield 'writable';
      yield { progress: this.withBase(plan, await (early ?? check())) };
    } finally {
      stop.abort();
      await earlyEnded;
    }
  }

  private async *setUpCopy(setup: SetupRequest): AsyncIterable<Update | Milestone> {
    const { repository, checks, cwd } = this;
    const { order, evidence } = this.state;
    const isUntouched = setup.commit === commitsOf(this.state).base.commit;
    if (isUntouched && needsSetUp(setup) && isFirstStart(this.state)) yield 'readable';
    const failed = await checks.shellIn({ cwd, repository }).setUp(setup);
    // Once the job has changed things, a broken setup is the developer's to mend.
    const brokenOnBase = failed && isUntouched ? [failedSetup(failed)] : [];
    // The owner's words may be about just that, so they still reach the developer.
    if (brokenOnBase.length > 0 && !order.followUp) {
      yield { evidence: { checks: brokenOnBase } };
      throw new JobError(
        'setup-failed',
        'Setup failed. Mend it, or set "setup" in the project\'s settings.',
      );
    }
    const others = evidence.checks.filter(({ source }) => source !== 'setup');
    const byproducts = await findByproducts(this.copy, setup.commit);
    yield {
      progress: { phase: 'prepared', byproducts },
      evidence: { checks: [...brokenOnBase, ...others] },
    };
  }

  private announcePlan(inferred: Progress['inferred']): Update {
    const plan = planOf(this.state.order, inferred);
    this.host.emit?.({ type: 'plan', ...plan });
    return { progress: { inferred }, evidence: { plan } };
  }

  private coversAll(plan: CheckPlan, runs: CommandRun[]): boolean {
    const known = runs.map(({ command }) => command);
    return allChecks(this.state.order, plan).every((command) => known.includes(command));
  }

  /** Runs a plan on the base, unless the job has the runs of all of it. */
  private async checkBase(plan: CheckPlan): Promise<BaseProgress> {
    const { before, byproducts } = this.state.progress;
    if (this.coversAll(plan, before)) return { before, byproducts };
    return this.withBase(plan, await this.checks.onBase(commitsOf(this.state).base.commit, plan));
  }

  /** The job's progress once the base has been checked. The host hears of checks that cannot work. */
  private withBase(plan: CheckPlan, { runs, byproducts }: Baseline): BaseProgress {
    for (const found of hindrances(plan, runs)) this.host.emit?.({ type: 'hindrance', ...found });
    return { before: runs, byproducts: joinByproducts(this.state.progress.byproducts, byproducts) };
  }
}
