import { accessSync, constants, mkdirSync, statSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { RunnerError } from '../runner-error';
import { homeOf } from '../sandbox/credentials';
import type { Confinement, Env } from '../settings';
import { acp } from './acp/acp-agent';
import { gemini } from './acp/gemini';
import type { Agent, AgentStatus, BuiltInHost, ExaminingHost } from './agent';
import { claudeAgent } from './claude/claude-agent';

export const DEFAULT_AGENT = 'claude';

type BuiltInAgent = Agent<BuiltInHost>;

/** An agent that the user installs. Its adapter is loaded for its first use. */
interface Optional {
  name: string;
  /** Its program on `PATH`. */
  command: string;
  npmPackage: string;
  /** `program` is the path of `command`. */
  load: (env: Env, program: string) => Promise<BuiltInAgent>;
}

const OPTIONAL: Record<string, Optional> = {
  codex: {
    name: 'Codex',
    command: 'codex',
    npmPackage: '@openai/codex',
    load: async (env, program) => (await import('./codex/codex-agent')).codex(env, program),
  },
  gemini: {
    name: 'Gemini CLI',
    command: 'gemini',
    npmPackage: '@google/gemini-cli',
    load: (env) => Promise.resolve(acp(gemini(env))),
  },
};

/** The first program of that name on `PATH`. A relative folder there could be a worker's. */
function findProgram(command: string, { PATH = '' }: Env): string | undefined {
  const dirs = PATH.split(delimiter).filter((dir) => isAbsolute(dir));
  return dirs.map((dir) => join(dir, command)).find(isProgram);
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function onDemand({ name, command, npmPackage, load }: Optional, env: Env): BuiltInAgent {
  // Looked up at once and kept, since a worker could later put its own earlier on `PATH`.
  let program = findProgram(command, env);
  let loading: Promise<BuiltInAgent> | undefined;
  const loaded = () => (loading ??= load(env, program ?? command));
  const missing = `${name} is not installed: there is no \`${command}\` on PATH. Run \`npm install -g ${npmPackage}\`.`;
  const installed = () => isProgram((program ??= findProgram(command, env)) ?? '');
  return {
    name,
    installed,
    permitsEachCall: true,
    async start(settings, host) {
      if (!installed()) throw new RunnerError('cannot-start', missing);
      return (await loaded()).start(settings, host);
    },
    loggedIn: async () => installed() && (await loaded()).loggedIn(),
    examine: async (host) =>
      installed() ? examine(await loaded(), host) : { program: { ok: false, text: missing } },
    beforeEnd: async () => (await loading)?.beforeEnd?.(),
  };
}

async function examine(agent: BuiltInAgent, host: ExaminingHost): Promise<AgentStatus> {
  if (agent.examine) return agent.examine(host);
  const ok = await agent.loggedIn();
  const login = { ok, text: ok ? 'Has a login or a key.' : 'Not logged in.' };
  return { program: { ok: true, text: 'Installed.' }, login };
}

export interface AgentInfo {
  /** As in a worker's `agent`. */
  id: string;
  name: string;
  installed: boolean;
}

export const nameOf = (agent: Pick<Agent, 'name'>) => agent.name ?? 'The agent';

/** A runner's agents by id, and the home folder of each. */
export class Agents {
  readonly #byId: Map<string, BuiltInAgent>;
  readonly #homes: string;

  constructor(env: Env, added: Record<string, Agent>, homes: string | undefined) {
    this.#byId = new Map([
      [DEFAULT_AGENT, claudeAgent(env)],
      ...Object.entries(OPTIONAL).map(([id, one]) => [id, onDemand(one, env)] as const),
      ...Object.entries(added),
    ]);
    this.#homes = resolve(homes ?? join(homeOf(env), '.local/state/citadel-agents'));
    if (homes) this.#makeHomes();
  }

  get(id = DEFAULT_AGENT): BuiltInAgent {
    const agent = this.#byId.get(id);
    if (agent) return agent;
    const known = [...this.#byId.keys()].join(', ');
    throw new RunnerError('cannot-start', `There is no agent "${id}". The agents are ${known}.`);
  }

  /** Also for one that the runner no longer has. */
  name(id = DEFAULT_AGENT): string {
    return this.#byId.get(id)?.name ?? id;
  }

  list(): AgentInfo[] {
    return [...this.#byId].map(([id, agent]) => ({
      id,
      name: this.name(id),
      installed: agent.installed?.() ?? true,
    }));
  }

  examine(id: string, sandbox: ExaminingHost['sandbox']): Promise<AgentStatus> {
    return examine(this.get(id), { sandbox, home: () => this.home(id) });
  }

  home(id = DEFAULT_AGENT): string {
    this.#makeHomes();
    return join(this.#homes, id);
  }

  /** Closes every agent's login, and every home but that of `own`. */
  hidingLogins<T extends { confinement?: Confinement }>(settings: T, own?: string): T {
    const hidden = [...this.#byId].flatMap(([id, agent]) => [
      ...(agent.loginFiles?.() ?? []),
      ...(id === own ? [] : [join(this.#homes, id)]),
    ]);
    const denyRead = [...(settings.confinement?.denyRead ?? []), ...hidden];
    return { ...settings, confinement: { ...settings.confinement, denyRead } };
  }

  async beforeEnd(): Promise<void> {
    await Promise.all([...this.#byId.values()].map(async (agent) => agent.beforeEnd?.()));
  }

  /** All at once, since a sandbox can hide only what exists when it starts. */
  #makeHomes(): void {
    for (const id of this.#byId.keys()) {
      mkdirSync(join(this.#homes, id), { recursive: true, mode: 0o700 });
    }
  }
}
