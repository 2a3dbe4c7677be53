import { MAX_TIMER_MS } from '../../max-timer';
import { HOST_SERVER } from '../claude/tools';
import type { Login } from './login';
import type { Abilities } from './tools';

/** Only what the runner can see and judge stays on. */
const FEATURES_OFF = [
  // These call home.
  ...['apps', 'plugins', 'remote_plugin', 'tool_suggest', 'api_key_model_discovery'],
  // These act past the executor.
  ...['browser_use', 'computer_use', 'image_generation', 'hooks', 'shell_snapshot'],
  ...['skill_mcp_dependency_install', 'workspace_dependencies'],
  // These would leave work behind a run, or start a turn that nobody asked for.
  ...['goals', 'memories', 'multi_agent', 'sleep_tool'],
  // The runner waits out an outage, has a steering wait for the turn's end, and has no terminal.
  ...['unbounded_connection_retries', 'instant_interrupt', 'unified_exec_tty'],
  // The relay puts the instructions into each request.
  'enable_request_compression',
];

function toml(value: unknown): string {
  if (typeof value !== 'object' || Array.isArray(value)) return JSON.stringify(value);
  const pairs = Object.entries(value ?? {}).map(([key, each]) => `${toml(key)}=${toml(each)}`);
  return `{${pairs.join()}}`;
}

/** Configuration for the command line, where every user of the machine can read it. */
export const flagsOf = (config: object): string[] =>
  Object.entries(config).flatMap(([key, value]) => ['-c', `${key}=${toml(value)}`]);

/** What must hold before there is a thread. */
export const processConfig = (login: Login) => ({
  features: Object.fromEntries(FEATURES_OFF.map((name) => [name, false])),
  analytics: { enabled: false },
  feedback: { enabled: false },
  check_for_update_on_startup: false,
  cli_auth_credentials_store: login.kind === 'chatgpt' ? 'file' : 'ephemeral',
  // The runner reads the project's instructions and skills, and hands them over as text.
  project_doc_max_bytes: 0,
  project_root_markers: [],
  skills: { include_instructions: false, bundled: { enabled: false } },
  agents: { enabled: false },
  tools: { experimental_request_user_input: { enabled: false } },
  include_permissions_instructions: false,
  allow_login_shell: false,
});

const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];

export interface Model {
  model: string;
  supportedReasoningEfforts: { reasoningEffort: string }[];
}

/** The API refuses a level that the model lacks. One that Codex does not know gets it as it is. */
export function nearestEffort(wanted: string, model: Model | undefined): string | undefined {
  if (!model) return wanted;
  const levels = model.supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort);
  return EFFORTS.slice(0, EFFORTS.indexOf(wanted) + 1).findLast((level) => levels.includes(level));
}

interface Surroundings {
  login: Login;
  abilities: Abilities;
  urls: { model: string; tools: string };
}

/** A thread's own configuration. Codex stores none of it, so a resume needs it again. */
export function threadConfig({ login, abilities, urls }: Surroundings) {
  const isFull = abilities.shell === 'full';
  return {
    model_provider: 'citadel',
    'model_providers.citadel': {
      name: 'Citadel',
      base_url: urls.model,
      requires_openai_auth: login.kind === 'chatgpt',
      request_max_retries: 0,
      stream_max_retries: 4,
      // The relay holds a request back while the owner is asked. The runner has its own watchdog.
      stream_idle_timeout_ms: MAX_TIMER_MS,
    },
    // This only tells the model its folder, and marks a command as confined. The executor confines it.
    default_permissions: 'worker',
    'permissions.worker': {
      filesystem: {
        ...(isFull && { ':root': 'read' }),
        ':workspace_roots': isFull || abilities.edits ? 'write' : 'read',
      },
      network: { enabled: isFull },
    },
    'features.shell_tool': abilities.shell !== 'none',
    'features.view_image': abilities.shell !== 'none',
    web_search: abilities.searchesWeb ? 'live' : 'disabled',
    mcp_servers: {
      // Unlike Codex's `dynamicTools`, a server's tools may differ when a thread is resumed.
      [HOST_SERVER]: {
        url: urls.tools,
        required: true,
        default_tools_approval_mode: 'approve',
        omit_tools_from: ['deferred'],
        tool_timeout_sec: Math.floor(MAX_TIMER_MS / 1000),
      },
    },
  };
}
