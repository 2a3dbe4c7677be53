import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { MAX_TIMER_MS } from '../../max-timer';
import type { Env } from '../../settings';
import { geminiApi } from './gemini-api';
import type { AcpRecipe, Launch } from './recipe';

const thinking = (family: string, thinkingConfig: object) => ({
  match: { model: family },
  modelConfig: { generateContentConfig: { thinkingConfig } },
});

/** Only two levels work with every model, and the higher is the default. */
const THINKING_LESS = [
  thinking('chat-base-3', { thinkingLevel: 'LOW' }),
  thinking('chat-base-2.5', { thinkingBudget: 1024 }),
];

/** A tool that a policy denies is not offered. `tools.core` would take the served ones away too. */
function policyFor({ searchesWeb }: Launch): string {
  const rule = (decision: string, priority: number, subject: string) =>
    `[[rule]]\n${subject}\ndecision = "${decision}"\npriority = ${priority}\n`;
  return [
    rule('deny', 900, 'toolName = "*"'),
    // It has one server, which it calls by two names.
    rule('allow', 950, 'mcpName = "*"\ntoolName = "*"'),
    searchesWeb ? rule('allow', 950, 'toolName = "google_web_search"') : '',
  ].join('\n');
}

function settingsFor({ tools, settings }: Launch) {
  return {
    security: { auth: { selectedType: 'gemini-api-key' } },
    // Given with a session, a server would have ten minutes for a call, and the owner may take longer.
    mcpServers: { [tools.name]: { httpUrl: tools.url, timeout: MAX_TIMER_MS } },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    general: {
      enableAutoUpdate: false,
      enableAutoUpdateNotification: false,
      sessionRetention: { enabled: false },
      plan: { enabled: false },
    },
    // The runner does the waiting, the compacting and the counting of turns.
    model: { requestTimeoutMs: MAX_TIMER_MS, compressionThreshold: 1, disableLoopDetection: true },
    modelConfigs: { customOverrides: settings.effort === 'low' ? THINKING_LESS : [] },
    // With no markers, it looks for no GEMINI.md in the folders above its own.
    context: { includeDirectoryTree: false, memoryBoundaryMarkers: [] },
    tools: { useRipgrep: false },
    skills: { enabled: false },
    hooksConfig: { enabled: false },
    experimental: { enableAgents: false },
  };
}

/** The recipe for the `gemini` on `PATH`, with the key and the address that `env` names. */
export const gemini = (env: Env): AcpRecipe => ({
  name: 'Gemini CLI',
  api: geminiApi(env),
  keyAdvice:
    'Set GEMINI_API_KEY. Its login with Google is not used, since only a key can be kept from the program.',
  oldest: '0.72.0',
  async version(dir) {
    const own = { PATH: env.PATH, HOME: dir, GEMINI_CLI_NO_RELAUNCH: 'true' };
    const options = { cwd: dir, env: own, timeout: 60_000 };
    return (await promisify(execFile)('gemini', ['--version'], options)).stdout.trim();
  },
  ownArguments: ['wait_for_previous'],
  callsOneAtATime: true,
  launch(launch) {
    const { dir, settings, systemPrompt, modelUrl } = launch;
    const model = settings.model ? [`--model=${settings.model}`] : [];
    return {
      command: 'gemini',
      args: ['--acp', `--policy=${join(dir, 'policy.toml')}`, ...model],
      hasTools: true,
      env: {
        GEMINI_API_KEY: 'kept-by-the-runner',
        GOOGLE_GEMINI_BASE_URL: modelUrl,
        GEMINI_SYSTEM_MD: join(dir, 'system.md'),
        GEMINI_CLI_NO_RELAUNCH: 'true',
        // It connects to no server from a folder that it does not trust. This one is its own.
        GEMINI_CLI_TRUST_WORKSPACE: 'true',
      },
      files: {
        'system.md': systemPrompt,
        'policy.toml': policyFor(launch),
        '.gemini/settings.json': JSON.stringify(settingsFor(launch)),
        // Or it would look for one in each folder above.
        '.gemini/.env': '',
      },
    };
  },
});
