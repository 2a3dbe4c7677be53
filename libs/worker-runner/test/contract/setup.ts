import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { onCleanUp, startScriptedModel, type AgentName, type Step } from '@citadel/test-kit';
import { createRunner, type RunOptions, type WorkerSettings } from '../../src';
import { machine, SECRET } from '../confinement/setup';
import { collect } from '../setup';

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
    readdirSync('/proc').some((pid) => {
      try {
        return readFileSync(`/proc/${pid}/cmdline`, 'utf8') === `sleep\0${seconds}\0`;
      } catch {
        return false;
      }
    });
  return { command: `sleep ${seconds}`, isRunning };
}
