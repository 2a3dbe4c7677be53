import { spawnSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { delimiter } from 'node:path';
import {
  onCleanUp,
  startScriptedModel,
  writeFiles,
  type AgentName,
  type Step,
} from '@citadel/test-kit';
import { createRunner, type RunOptions, type WorkerSettings } from '../../src';
import { machine, SECRET } from '../confinement/setup';
import { collect } from '../setup';

/** The processes whose files in /proc pass `test`. */
const processesWhere = (test: (read: (file: string) => string) => boolean): number[] =>
  readdirSync('/proc').flatMap((pid) => {
    try {
      return test((file) => readFileSync(`/proc/${Number(pid)}/${file}`, 'utf8'))
        ? Number(pid)
        : [];
    } catch {
      return [];
    }
  });

/** A worker of the real agent, in a project beside Citadel's own folder, whose model does as it is told. */
export async function hire(agent: AgentName, access: WorkerSettings['access'], files = {}) {
  const place = machine({
    '@/state/queue.json': 'kept',
    '@/config/workers.json': 'kept',
    'citadel/.env': `TELEGRAM_BOT_TOKEN=${SECRET}`,
    ...files,
  });
  const { at, cwd } = place;
  const model = await startScriptedModel();
  const others = agent === 'claude' ? [] : [agent];
  const env = { ...model.env(at('home'), ...others), GITHUB_TOKEN: SECRET };
  const settings: WorkerSettings = {
    agent,
    access,
    cwd,
    confinement: {
      denyRead: [at('citadel/.env')],
      denyWrite: ['@/state', '@/config/workers.json', 'citadel'].map(at),
    },
  };
  const newRunner = () => {
    const runner = createRunner({ env, dir: at('citadel/runner') });
    onCleanUp(() => runner.close());
    return runner;
  };
  let runner = newRunner();
  const thread = () => runner.thread(at('citadel/thread.json'));

  const say = (prompt, options: RunOptions = {}, onEvent?) =>
    collect(thread().run(prompt, settings, options), onEvent);

  /** One run in which the model makes each call in turn. Gives what it heard back. */
  async function tries(...steps: Step[]) {
    const prompt = randomUUID();
    model.on(prompt, ...steps);
    expect(await say(prompt)).toMatchObject({ outcome: 'answered' });
    const { toolResults } = model.requests.at(-1);
    expect(toolResults).toHaveLength(steps.length);
    return toolResults.map(({ text }) => text);
  }

  return {
    ...place,
    ...{ model, settings, thread, say, tries },
    /** All that has reached the model so far. */
    seen: () => JSON.stringify(model.requests),
    /** All that the model saw in its last request. */
    history: () => JSON.stringify(model.requests.at(-1)),
    /** Makes shell scripts in `folder`, and puts that first on the runner's `PATH`. */
    putOnPath(folder: string, names: string[], script: string) {
      for (const name of names) {
        writeFiles(at(folder), { [name]: `#!/bin/sh\n${script}\n` });
        chmodSync(at(`${folder}/${name}`), 0o755);
      }
      env.PATH = [at(folder), env.PATH].join(delimiter);
    },
    /** Kills this worker's process that has `argument`. */
    crash(argument: string) {
      const isOurs = (read) => read('environ').includes(`HOME=${at('.')}/`);
      const pids = processesWhere(
        (read) => read('cmdline').includes(`\0${argument}\0`) && isOurs(read),
      );
      // A child that it has just forked looks the same, and may be gone.
      spawnSync('kill', ['-KILL', ...pids.map(String)]);
    },
    async restart() {
      await runner.close();
      runner = newRunner();
    },
  };
}

/** A command that runs for ten minutes, and can be told from all others on this machine. */
export function sleeper() {
  const seconds = `600.${Math.random().toString().slice(2)}`;
  const isRunning = () =>
    processesWhere((read) => read('cmdline') === `sleep\0${seconds}\0`).length > 0;
  return { command: `sleep ${seconds}`, isRunning };
}
