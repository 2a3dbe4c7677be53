import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { COMMANDS, route } from '@citadel/router';
import { createRunner } from '@citadel/worker-runner';
import { Asks } from './workers/asks/asks';
import { errorReply } from './commands/each';
import type { Bot } from './commands/request';
import { droppedNotice, stopAll } from './commands/stop';
import { keepHouse, watchDisk } from './upkeep/housekeeping';
import { dispatch } from './inbox/dispatch';
import { Inbox } from './inbox/inbox';
import { JobQueue } from './job-queue/queue';
import { Outbox } from './outbox/outbox';
import { Focus } from './commands/focus';
import type { Location } from './projects/locate';
import { Project } from './projects/project';
import { tellOfUnserved } from './upkeep/unserved';
import { watchProject } from './upkeep/watch';
import { RunQueue } from './runs/queue';
import type { QueuedRun } from './runs/store';
import { warmUp } from './runs/warm-up';
import type { Services } from './services';

export interface BotOptions extends Pick<
  Services,
  'home' | 'db' | 'log' | 'secrets' | 'chat' | 'transcription'
> {
  ownerId: number;
  locations: Location[];
  /** The environment of Claude Code. */
  env: NodeJS.ProcessEnv;
}

/** Puts the parts together, in the order in which a message travels. */
export async function openBot({ ownerId, locations, env, ...given }: BotOptions) {
  const { home, db, chat } = given;
  const ownerPlace = { chatId: ownerId };
  const runner = createRunner({ env, dir: join(home.private, 'processes') });
  // First, since a worker that outlived a crash could still be changing the projects.
  await runner.endOrphans();

  const outbox = new Outbox({ ...given, ownerPlace });
  const projects = await Promise.all(locations.map((one) => Project.open(one, { db, outbox })));
  const closing = new AbortController();
  const asks = new Asks({ db, outbox });
  const services: Services = { ...given, runner, outbox, projects, asks };
  const jobs = new JobQueue(services);
  const runs = new RunQueue(services, jobs);
  const bot: Bot = { ...services, focus: new Focus(services), jobs, runs };
  const inbox = new Inbox({
    db,
    bot: chat.id,
    ownerId,
    handle: (delivery) => dispatch(bot, delivery),
    onFailure: ({ parts }, error) => outbox.post(parts[0].place, errorReply(bot, error)),
    isCommand: (text) => !['message', 'invalid'].includes(route(text).kind),
  });
  /** Whether a run or a job of the project can go on without the owner. */
  function isAtWork(project: Project): boolean {
    const asking = bot.asks.open(project.dir).map(({ about }) => about);
    const talks = ({ run }: { run: QueuedRun }) =>
      !asking.some(({ worker, job }) => worker === run.worker && job === undefined);
    return runs.running(project).some(talks) || (jobs.busy && !bot.asks.ofAJob);
  }
  const warmActive = () => warmUp(bot, bot.focus.project(ownerPlace));

  return {
    projects,
    runner,

    /** Takes up unfinished work, then serves until `signal` aborts or the chat's input ends. */
    async serve(signal: AbortSignal): Promise<void> {
      watchDisk(bot);
      bot.asks.recover();
      for (const project of projects) {
        watchProject(bot, project, closing.signal);
        project.registry.on('change', warmActive);
        jobs.recover(project);
        runs.recover(project);
      }
      tellOfUnserved(bot);
      keepHouse(bot, inbox, closing.signal);
      outbox.resume();
      inbox.wake();
      void chat.setMenu([...COMMANDS]);
      await chat.listen(inbox.store, signal);
      // Piped input has ended. What it asked for is finished, as far as that needs no answer.
      const isBusy = () => inbox.busy || outbox.busy || projects.some(isAtWork);
      while (!signal.aborted && isBusy()) await sleep(20);
    },

    warmUp: warmActive,

    /** Says whether there was anything to stop. */
    async stopEverything(): Promise<boolean> {
      const effects = await Promise.all(projects.map((project) => stopAll(bot, project)));
      const dropped = droppedNotice(effects.flat());
      if (dropped) outbox.tell(dropped);
      return effects.flat().some(Boolean);
    },

    async close(): Promise<void> {
      closing.abort();
      await Promise.all([inbox.close(), runs.close(), jobs.close()]);
      await Promise.all([runner.close(), ...projects.map((project) => project.close())]);
      await outbox.close();
    },
  };
}

export type OpenBot = Awaited<ReturnType<typeof openBot>>;
