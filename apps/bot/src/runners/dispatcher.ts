import { accessSync, constants } from 'node:fs';
import { hostname } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CheckCall,
  missingTool,
  packCheck,
  type Packed,
  type ProofReport,
} from '@citadel/job';
import type { Home } from '../home/home';
import type { Secrets } from '../home/secrets';
import { lines } from '../text/rich';
import type { Activity } from '../workers/activity';
import type { Places, Tenant } from './places';
import type { Runners, Unfit } from './redis/runners';

const RESEND_MS = 250;

export interface DispatcherParts {
  home: Home;
  places: Places;
  /** Absent without `CITADEL_REDIS_URL`. */
  runners?: Runners;
  secrets: Secrets;
}

/** Decides where each check of one job runs: on a runner where it can, and else in a place here. */
export class Dispatcher {
  /** The hosts that commands wanted on a runner, each with the owner's answer. */
  readonly #asked = new Map<string, Promise<unknown>>();
  readonly #granted = new Set<string>();
  /** Set once the rest of the job's checks are to run here. */
  #staysHere = false;

  constructor(
    private readonly parts: DispatcherParts,
    private readonly tenant: Tenant,
    private readonly activity: Pick<Activity, 'ask' | 'say'>,
  ) {}

  readonly dispatch = async (call: CheckCall): Promise<ProofReport> => {
    const { home, runners, secrets } = this.parts;
    if (!runners || this.#staysHere) return this.#here(call);
    const sender = `${hostname()} ${home.dir}`;
    const packed = await packCheck(call, { sender, redact: secrets.redact });
    if (packed.outcome === 'packed') return this.#away(call, packed, runners);
    call.onStep(`Checking here, since ${packed.reason}`);
    return this.#here(call);
  };

  #here({ signal, onStep, here }: CheckCall): Promise<ProofReport> {
    return this.parts.places.inCheckPlace(this.tenant, { signal, onWait: onStep }, () => {
      signal?.throwIfAborted();
      return here();
    });
  }

  async #away(
    call: CheckCall,
    { parcel, objects }: Extract<Packed, { outcome: 'packed' }>,
    runners: Runners,
  ): Promise<ProofReport> {
    const { signal, onCommand, onStep } = call;
    const unfit = new Map<string, string>();
    await runners.looked;
    let stuck: string | undefined;
    let hasWaited = false;
    for (;;) {
      signal?.throwIfAborted();
      if (this.#staysHere || runners.doesWithout) return this.#here(call);
      const trouble = stuck ?? runners.trouble(unfit);
      if (trouble) {
        await this.#offerHere(trouble, runners, stuck ? undefined : unfit, signal);
        continue;
      }

      const isFree = runners.fitFor(unfit).some(({ busy, places }) => busy < places);
      if (!isFree && !hasWaited) onStep('Waiting for a runner');
      hasWaited = !isFree;
      const granted = [...this.#granted];
      const answer = await runners.send(
        { parcel, granted, unfit: [...unfit.keys()] },
        {
          signal,
          objects,
          onCommand,
          onStep,
          onTaken: (id) => onStep(`${runners.nameOf(id)} has taken the check`),
          isHopeless: () => runners.trouble(unfit) !== undefined,
        },
      );
      if (answer.outcome === 'lost') {
        await sleep(RESEND_MS);
      } else if (answer.outcome === 'stuck') {
        stuck = answer.reason;
      } else if (answer.outcome === 'failed') {
        unfit.set(answer.runner, `${runners.nameOf(answer.runner)} failed: ${answer.reason}`);
      } else {
        const name = runners.nameOf(answer.runner);
        const lack = lackIn(answer.report);
        const wanted = answer.hosts.filter((host) => !granted.includes(host));
        if (lack) unfit.set(answer.runner, `${name} ${lack}`);
        else if (!(await this.#grantsAny(call, name, wanted)))
          return this.#accept(call, name, answer);
      }
    }
  }

  /** Setup may need something of this machine's that no command names, such as a private registry. */
  async #accept(
    call: CheckCall,
    name: string,
    { report, hosts }: { report: ProofReport; hosts: string[] },
  ): Promise<ProofReport> {
    // The runner knows only its own secrets.
    const told = this.parts.secrets.redactJson(report);
    if (told.outcome === 'ran' || hosts.length > 0) return told;
    call.onStep(`Setup failed on ${name}, so it is tried here`);
    const own = await this.#here(call);
    if (own.outcome === 'ran') {
      this.#staysHere = true;
      const { command, run } = told.failed;
      const text = lines(
        `⚠️ ${command} works here and not on ${name}, so this job is checked here.`,
        run.cause?.line ?? run.output.trim().split('\n').at(-1)?.slice(0, 300),
      );
      this.activity.say({ text, silent: true });
    }
    return own;
  }

  /** Asks about each host once in a job, and says whether the check is worth another run. */
  async #grantsAny(call: CheckCall, name: string, hosts: string[]): Promise<boolean> {
    const { onPermission, signal = new AbortController().signal } = call;
    const ask = async (subject: string) => {
      const detail = `A check on the runner ${name}`;
      const request = { kind: 'host', subject, detail, lastsTheRun: true } as const;
      if (typeof (await onPermission?.(request, signal)) === 'string') this.#granted.add(subject);
      if (signal.aborted) this.#asked.delete(subject);
    };
    for (const host of hosts) {
      if (!this.#asked.has(host)) this.#asked.set(host, ask(host));
      await this.#asked.get(host);
      signal.throwIfAborted();
    }
    return hosts.some((host) => this.#granted.has(host));
  }

  /** Resolves once the owner has chosen this machine, or a runner has come that is not `unfit`. */
  async #offerHere(
    trouble: string,
    runners: Runners,
    unfit: Unfit | undefined,
    signal?: AbortSignal,
  ): Promise<void> {
    const settled = new AbortController();
    const hasRunner = () => unfit !== undefined && runners.fitFor(unfit).length > 0;
    const isHere = () => this.#staysHere || runners.doesWithout;
    const look = () => (hasRunner() || isHere()) && settled.abort();
    const hope = unfit && 'The checks wait, and go on as soon as a runner can take them.';
    runners.on('change', look);
    const answer = await this.activity.ask({
      text: lines(`⏸ ${trouble}`, hope),
      choices: [[{ label: 'Check here', value: 'here', style: 'primary' }]],
      // It holds up all work, so no plan gets as far as a summary that would ring.
      silent: false,
      signal: AbortSignal.any([settled.signal, ...(signal ? [signal] : [])]),
      closing({ kind }) {
        if (kind === 'chosen' || isHere()) return '▶️ Checking here.';
        return hasRunner() ? '▶️ A runner is here.' : 'The run ended first.';
      },
    });
    runners.off('change', look);
    if (answer.kind !== 'chosen') return;
    this.#staysHere = runners.usable.length > 0 || !unfit;
    runners.doWithout();
  }
}

/** What the runner lacks, if that is why a command failed. A program that is missing here too is not its fault. */
function lackIn(report: ProofReport): string | undefined {
  const runs = report.outcome === 'ran' ? report.runs : [report.failed];
  const tool = runs.flatMap(({ run }) => missingTool(run.cause) ?? []).find(isOnPath);
  if (tool) return `lacks ${tool}. Install it there, and restart the runner.`;
  const hasNotStarted = ({ run }: (typeof runs)[number]) =>
    run.result === 'could-not-run' && run.exitCode === undefined;
  return runs.some(hasNotStarted) ? 'could not start a command in its sandbox.' : undefined;
}

function isOnPath(program: string): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((dir) => {
    try {
      accessSync(join(dir, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}
