import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { COMMANDS, route } from '@citadel/router';
import { createRunner } from '@citadel/worker-runner';
import { configCard } from './cards/config-card';
import type { Chat } from './chat/chat';
import { errorReply } from './commands/errors';
import { Focus } from './commands/focus';
import { orderJobForWorker } from './commands/order-job';
import { runAllByClock } from './commands/routines';
import { droppedNotice, stopAll } from './commands/stop';
import type { Database } from './home/database';
import type { Home } from './home/home';
import type { Log } from './home/log';
import type { Secrets } from './home/secrets';
import { dispatch } from './inbox/dispatch';
import { Inbox } from './inbox/inbox';
import { JobQueue } from './job-queue/queue';
import { Outbox } from './outbox/outbox';
import type { Forges } from './projects/forges';
import type { Location } from './projects/locate';
import { Project } from './projects/project';
import { PullRequests } from './pull-requests/pull-requests';
import { Routines } from './routines/routines';
import type { Capacity } from './runners/capacity';
import { Places } from './runners/places';
import type { Runners } from './runners/redis/runners';
import { RunQueue } from './runs/queue';
import { SafetyNet } from './runs/safety-net';
import type { QueuedRun } from './runs/store';
import { followConfig } from './upkeep/config-changes';
import { watchDisk } from './upkeep/full-disk';
import { keepHouse } from './upkeep/housekeeping';
import { Notices } from './upkeep/notices';
import { publishPauses } from './upkeep/publish-pauses';
import { publishRunners } from './upkeep/publish-runners';
import { publishStatus } from './upkeep/publish-status';
import { followSpecs } from './upkeep/spec-changes';
import { StateFolder } from './upkeep/state-folder';
import { tellOfUnserved } from './upkeep/unserved';
import { Accounts } from './workers/accounts/accounts';
import { Asks } from './workers/asks/asks';
import { Attachments } from './workers/input/attachments';
import { LinkedIssues } from './workers/input/linked-issues';
import type { Transcription } from './workers/input/transcribe';
import { Workers } from './workers/workers';

export interface BotOptions {
  chat: Chat;
  db: Database;
  forges: Forges;
  home: Home;
  log: Log;
  secrets: Secrets;
  transcription?: Transcription;
  /** The address at which a tunnel serves the dashboard. */
  tunnel?: string;
  ownerId: number;
  locations: Location[];
  /** The ids of the workers that start before their first message. */
  startedAhead: readonly string[];
  capacity: Capacity;
  /** Absent where all checks run here. */
  runners?: Runners;
  /** The environment of the agents. */
  env: NodeJS.ProcessEnv;
  /** The owner's whole `PATH`, which only workers' commands get. */
  commandPath?: string;
}

/** Puts the parts together, each from those beneath it. */
export async function openBot(options: BotOptions) {
  const { chat, db, forges, home, log, runners, secrets, ownerId } = options;
  const ownerPlace = { chatId: ownerId };
  const closing = new AbortController();
  const runner = createRunner({
    env: options.env,
    commandPath: options.commandPath,
    dir: join(home.private, 'processes'),
    homes: home.agents,
  });
  // First, since a worker that outlived a crash could still be changing the projects.
  await runner.endOrphans();

  const outbox = new Outbox({ chat, db, log, secrets, ownerPlace });
  const projects = await Project.openAll(options.locations, {
    db,
    home,
    tunnel: options.tunnel,
    onHeldConfig: (location, change) => outbox.tell(configCard(location, change)),
  });
  const accounts = new Accounts({ db, outbox });
  const asks = new Asks({ db, outbox });
  const attachments = new Attachments(chat, options.transcription);
  const issues = new LinkedIssues({ db, forges, secrets });
  const workers = new Workers({
    accounts,
    asks,
    attachments,
    chat,
    db,
    home,
    issues,
    log,
    outbox,
    runner,
    secrets,
  });
  const safetyNet = new SafetyNet({ botId: chat.id, db, home, log, outbox });
  const places = new Places(options.capacity);
  const jobs = new JobQueue({
    db,
    forges,
    home,
    log,
    outbox,
    places,
    runner,
    runners,
    safetyNet,
    secrets,
    workers,
  });
  const pulls = new PullRequests({ db, forges, jobs, log, outbox, secrets });
  const runs = new RunQueue({
    accounts,
    botId: chat.id,
    db,
    jobs,
    log,
    outbox,
    places,
    runner,
    safetyNet,
    secrets,
    startedAhead: options.startedAhead,
    workers,
    runSpec: (project, place, order) => orderJobForWorker({ jobs, log }, project, place, order),
  });
  const routines = new Routines({
    db,
    log,
    outbox,
    runs,
    runAll: (project, id) => runAllByClock({ jobs, log, outbox }, project, id),
  });
  const focus = new Focus(db, projects);
  const commandParts = {
    accounts,
    asks,
    attachments,
    db,
    focus,
    jobs,
    log,
    outbox,
    places,
    pulls,
    routines,
    runner,
    runners,
    runs,
    safetyNet,
    secrets,
  };
  const inbox = new Inbox({
    db,
    bot: chat.id,
    ownerId,
    handle: (delivery) => dispatch({ ...commandParts, chat, projects }, delivery),
    onFailure: ({ pieces }, error) => outbox.post(pieces[0].place, errorReply(log, error)),
    isCommand: (text) => !['message', 'invalid'].includes(route(text).kind),
  });
  const notices = new Notices({ chat, log, outbox });
  const stateFolders = projects.map(
    (one) => new StateFolder({ home, jobs, log, notices, outbox }, one),
  );
  const warmUp = () => runs.warmUp(focus.project(ownerPlace));

  /** Takes up what the last shutdown or crash left, and follows the project's files. */
  function takeUp(project: Project): void {
    followConfig({ db, log, notices }, project);
    followSpecs({ log, notices, outbox, secrets }, project, closing.signal);
    project.registry.on('change', warmUp);
    safetyNet.recover(project);
    jobs.recover(project);
    pulls.wake(project);
    runs.recover(project);
    routines.follow(project);
    void publishStatus({ asks, chat, jobs, log, runs, secrets }, project, closing.signal);
  }

  /** Whether a run or a job of the project can go on without the owner. */
  function isAtWork(project: Project): boolean {
    const asking = asks.open(project.dir).map(({ about }) => about);
    const talks = ({ run }: { run: QueuedRun }) =>
      !asking.some(({ worker, job }) => worker === run.worker && job === undefined);
    return runs.running(project).some(talks) || jobs.isAtWork(project, asking);
  }

  return {
    projects,
    runner,
    warmUp,

    /** Takes up unfinished work, then serves until `signal` aborts or the chat's input ends. */
    async serve(signal: AbortSignal): Promise<void> {
      watchDisk(db, outbox, notices);
      asks.recover();
      publishPauses({ accounts, log }, projects);
      publishRunners({ runners, log }, projects);
      projects.forEach(takeUp);
      for (const folder of stateFolders) void folder.watch(closing.signal);
      tellOfUnserved(db, outbox, projects);
      keepHouse(
        { db, home, inbox, log, outbox, projects, runs: runs.store, safetyNet },
        closing.signal,
      );
      outbox.resume();
      inbox.wake();
      void chat.setMenu([...COMMANDS]);
      await chat.listen(inbox.store, signal);
      // Piped input has ended. What it asked for is finished, as far as that needs no answer.
      const isBusy = () =>
        inbox.busy || outbox.busy || safetyNet.busy || pulls.busy || projects.some(isAtWork);
      while (!signal.aborted && isBusy()) await sleep(20);
    },

    /** Says whether there was anything to stop. */
    async stopEverything(): Promise<boolean> {
      const effects = await Promise.all(projects.map((one) => stopAll({ jobs, runs }, one)));
      const dropped = droppedNotice(effects.flat());
      if (dropped) outbox.tell(dropped);
      return effects.flat().some(Boolean);
    },

    async close(): Promise<void> {
      closing.abort();
      await routines.close();
      await Promise.all([inbox.close(), runs.close(), pulls.close(), jobs.close()]);
      runners?.close();
      await safetyNet.close();
      for (const folder of stateFolders) await folder.backUpAll();
      await Promise.all([runner.close(), ...projects.map((project) => project.close())]);
      await outbox.close();
    },
  };
}

export type OpenBot = Awaited<ReturnType<typeof openBot>>;
