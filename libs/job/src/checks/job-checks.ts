import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { CheckEvidence, CheckPlan } from '@citadel/spec-store';
import { rememberAnswers } from '@citadel/worker-runner';
import { type Byproducts, joinByproducts } from '../git/byproducts';
import { inCleanCopy } from '../git/clean-copy';
import { type Repository, treeOf } from '../git/repository';
import { inTurn } from '../in-turn';
import type { CheckedRun, CheckRequest, ProofReport, ProofRequest } from '../order/check-request';
import { confinementOf, type Folders } from '../order/confinement';
import { askForCommands, type CheckCall, type CheckHost, type WithDefaults } from '../order/host';
import { allChecks, type JobOrder } from '../order/order';
import { checkCommit, type CheckMachine } from './check-commit';
import { type CommandHost, type CommandRun, forKeeping, Shell } from './commands';
import { compareRuns, type Runs } from './compare';
import { confirmed, needsConfirming } from './confirm';
import type { Plans } from './infer/plans';
import { isCleanPass, KnownRuns } from './known-runs';

/** The checks' runs on a base, and what they left there. */
export interface Baseline {
  runs: CommandRun[];
  byproducts: Byproducts;
}

/** What makes a request to check one to prove as well, and what runs that on this machine. */
export interface Prover {
  demands: Omit<ProofRequest, keyof CheckRequest>;
  prove: (
    request: ProofRequest,
    machine: CheckMachine & Pick<CheckCall, 'onStep'> & Pick<RunOptions, 'onChecked'>,
  ) => Promise<ProofReport>;
}

interface RunOptions {
  signal?: AbortSignal;
  prover?: Prover;
  onChecked?: (runs: CheckedRun[]) => Promise<void>;
}

interface ResultOptions extends Omit<RunOptions, 'onChecked'> {
  /** Set if a check has blocked this tree before. One that exits with 0 can, by losing tests. */
  hasBlocked?: boolean;
}

const newName = () => randomUUID().slice(0, 8);

/** Runs one job's commands, confined like its developer. */
export class JobChecks {
  /** Each command runs many times in a job, so "for this run" lasts until the job's result. */
  private readonly onPermission: CommandHost['onPermission'];
  /** The name of the next clean checkout. The base fills its caches for the first round. */
  private round = newName();

  constructor(
    private readonly order: JobOrder,
    private readonly host: WithDefaults<CheckHost>,
    /** Outside git there is none, and only `shellIn` is of use. */
    private readonly openedRepository?: Repository,
  ) {
    const ask = rememberAnswers(askForCommands(host));
    // Two copies may be set up at once, and one answer can serve them both.
    this.onPermission = (request, signal) =>
      inTurn([order.dir, request.kind, request.subject].join(), () => ask(request, signal), signal);
  }

  /** For a folder that is there already. `label` stands before each check in the steps. */
  shellIn(
    folder: Omit<Folders, 'projectDir'>,
    label = 'Checking',
    signal = this.host.signal,
  ): Shell {
    const { projectDir, checkTimeoutMs } = this.order;
    return new Shell({ ...folder, projectDir }, checkTimeoutMs, this.commandHost(label, signal));
  }

  /**
   * Runs the checks on a base, unless they are known for its tree. A spec's check that has failed
   * runs each time, since no second run would confirm that.
   */
  async onBase(commit: string, plan: CheckPlan, stop?: AbortSignal): Promise<Baseline> {
    const signal = AbortSignal.any([this.host.signal, ...(stop ? [stop] : [])]);
    const commands = allChecks(this.order, plan);
    const knownRuns = await this.knownOf(commit, plan);
    const all = await knownRuns.inTurn(async (known) => {
      // An earlier check of the project's may build what a later one needs.
      const knowsAll = plan.checks.every((command) => runOf(command, known));
      const reused = known
        .filter((ran) => knowsAll && (plan.checks.includes(ran.command) || isCleanPass(ran)))
        .map((ran) => ({ ...ran, trust: 'cached' as const }));
      const open = commands.filter((command) => !runOf(command, reused));
      const report = await this.run(requestFor(commit, plan, open), 'Checking the base', {
        signal,
      });
      const fresh = report.outcome === 'ran' ? report.runs.map(forKeeping) : [];
      await knownRuns.add(fresh);
      return commands.flatMap((command) => runOf(command, [...reused, ...fresh]) ?? []);
    }, signal);
    return {
      runs: all.map(({ byproducts, ...rest }) => rest),
      byproducts: joinByproducts(...all.flatMap(({ byproducts }) => byproducts ?? [])),
    };
  }

  /**
   * Judges runs on a result. A failure on `base` may be chance, so before it counts in the result's
   * favour the base runs once more. `before` comes back with what that has shown.
   */
  async compare(
    base: string,
    { onBase: plan, onResult, asOnResult }: Plans,
    runs: Runs,
    signal?: AbortSignal,
  ): Promise<{ checks: CheckEvidence[]; before: CommandRun[] }> {
    const { order } = this;
    const against = (before: CommandRun[]) => ({
      checks: compareRuns(order, onResult, { ...runs, before: asOnResult(before) }),
      before,
    });
    const atFirst = against(runs.before);
    const doubted = runs.before
      .filter((ran) => asOnResult([ran]).some((it) => needsConfirming(it, atFirst.checks)))
      .map(({ command }) => command);
    if (doubted.length === 0) return atFirst;

    // An earlier check may build what a later one needs.
    const last = plan.checks.findLastIndex((command) => doubted.includes(command));
    const request = { commit: base, setup: plan.setup, checks: plan.checks.slice(0, last + 1) };
    const report = await this.run(request, 'Checking the base again', { signal }).finally(() =>
      this.endRound(),
    );
    const again = report.outcome === 'ran' ? report.runs.map(forKeeping) : [];
    const before = runs.before.map((first) => {
      const second = again.find(({ command }) => command === first.command);
      return doubted.includes(first.command) ? confirmed(first, second) : first;
    });
    if (before.some(({ trust }) => trust === 'flaky'))
      await (await this.knownOf(base, plan)).forget();
    return against(before);
  }

  /**
   * Runs all checks on a commit that holds the developer's code, unless its tree is known to pass
   * them all. A failure is never taken on trust: only another run can show that it was chance.
   */
  async onResult(
    commit: string,
    plan: CheckPlan,
    { signal = this.host.signal, prover, hasBlocked }: ResultOptions = {},
  ): Promise<ProofReport> {
    const request = requestFor(commit, plan, allChecks(this.order, plan));
    const knownRuns = await this.knownOf(commit, plan);
    const check = async (known: CheckedRun[]): Promise<ProofReport> => {
      const passed = hasBlocked ? [] : known.filter(isCleanPass);
      const runs = request.checks.flatMap((command) => runOf(command, passed) ?? []);
      const after = runs.length === request.checks.length ? runs : undefined;
      if (after && !prover) return { outcome: 'ran', runs };
      let isStored = false;
      async function store(fresh: CheckedRun[]): Promise<void> {
        if (!isStored) await knownRuns.add(fresh);
        isStored = true;
      }
      const report = await this.run(request, 'Checking', {
        signal,
        prover: prover && { ...prover, demands: { ...prover.demands, after } },
        onChecked: store,
      });
      if (report.outcome === 'ran') await store(report.runs);
      return report;
    };
    return knownRuns.inTurn(check, signal).finally(() => this.endRound());
  }

  /** Lends a checkout that holds `commit` and nothing else, to a worker that can only read. */
  inCleanCheckout<T>(commit: string, use: (cwd: string) => Promise<T>): Promise<T> {
    const request = {
      commit,
      dir: this.roundDir(),
      cacheDir: this.order.cacheDir,
      isOnlyRead: true,
    };
    return inCleanCopy(this.repository, request, ({ cwd }) => use(cwd)).finally(() =>
      this.endRound(),
    );
  }

  private async run(
    request: Omit<CheckRequest, 'timeoutMs'>,
    label: string,
    { signal = this.host.signal, prover, onChecked }: RunOptions = {},
  ): Promise<ProofReport> {
    if (request.checks.length === 0) return { outcome: 'ran', runs: [] };
    const { projectDir, checkTimeoutMs } = this.order;
    const { emit, dispatch = ({ here }: CheckCall) => here() } = this.host;
    const onStep = (text: string) => emit?.({ type: 'step', text });
    const call = { ...this.commandHost(label, signal), projectDir, onStep };
    const machine = { ...call, dir: this.roundDir(), repository: this.repository, onChecked };
    const toCheck = { ...request, timeoutMs: checkTimeoutMs };
    if (!prover) {
      return dispatch({ ...call, request: toCheck, here: () => checkCommit(toCheck, machine) });
    }
    const toProve = { ...toCheck, ...prover.demands };
    return dispatch({ ...call, request: toProve, here: () => prover.prove(toProve, machine) });
  }

  private commandHost(label: string, signal: AbortSignal): CommandHost {
    const { order, host } = this;
    return {
      runner: host.runner,
      confinement: confinementOf(order, order.developer),
      cacheDir: order.cacheDir,
      signal,
      onPermission: this.onPermission,
      onCommand: (command, purpose) =>
        host.emit?.({
          type: 'step',
          text: `${purpose === 'setup' ? 'Setting up' : label}: ${command}`,
        }),
      redact: host.redact,
    };
  }

  private get repository(): Repository {
    if (!this.openedRepository) throw new Error('This job is outside git, so it has no commit.');
    return this.openedRepository;
  }

  private async knownOf(commit: string, plan: CheckPlan): Promise<KnownRuns> {
    return new KnownRuns(this.order, await treeOf(this.repository, commit), plan);
  }

  private roundDir(): string {
    return join(this.order.dir, 'clean', this.round);
  }

  /** What the developer's code has left in the caches must not help a later round to pass. */
  private async endRound(): Promise<void> {
    this.round = newName();
    await rm(join(this.order.dir, 'clean'), { recursive: true, force: true, maxRetries: 3 });
  }
}

const runOf = (command: string, runs: CheckedRun[]) => runs.find((ran) => ran.command === command);

/** Any tree may be a later job's base, which has to know what the project's checks and its own leave. */
function requestFor(commit: string, plan: CheckPlan, checks: string[]) {
  const ownChecks = checks.filter((command) => !plan.checks.includes(command));
  const listByproductsAfter = [...plan.checks.slice(-1), ...ownChecks];
  return { commit, setup: plan.setup, checks, listByproductsAfter };
}
