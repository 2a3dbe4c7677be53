import { join } from 'node:path';
import type { Options } from '@anthropic-ai/claude-agent-sdk';
import { fingerprint, shellQuote } from '@citadel/paths';
import { mountsOf, trustedSearchPath, type Boundary } from '../../sandbox/boundary';
import { secretVariables } from '../../sandbox/credentials';
import type { ReadRules } from '../../sandbox/file-rules';
import { SANDBOX_NOTE } from '../../sandbox/run-shell';
import { writeScratchFile } from '../../sandbox/scratch';
import { writeShellSetup } from '../../sandbox/shell-setup';
import type { Env, WorkerSettings } from '../../settings';
import type { BuiltInHost } from '../agent';
import { openGate, usesRunnersSandbox, type Gate, type GateHost } from './gate';
import { loginFor } from './login';
import { readDenials } from './read-denials';
import { offeredTools } from './tools';

export interface Confined extends Omit<Gate, 'options'> {
  options: Partial<Options>;
  /** For the system prompt. */
  note: string | undefined;
}

const SWITCHES = {
  // The runner reads the project's instructions, and hands them over as text.
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
  // Neither a command nor a note to the owner's own Claude Code outlives the run.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // The sandbox would litter each folder that a command starts in.
  CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
};

/**
 * Claude Code runs git outside the sandbox. That must not obey a repository that a command has
 * made: a bare one in the worker's folder, or one in a submodule's place.
 */
const CAREFUL_GIT =
  "'safe.bareRepository=explicit' 'diff.ignoreSubmodules=all' 'core.fsmonitor=false'";

/**
 * A process that was killed still takes signals while it closes its files, and then as a zombie.
 * It has given up its memory before either.
 */
const HOST_LIVES = `{ ! [ "$(command -p ps -o vsz= -p ${process.pid})" -eq 0 ] && kill -0 ${process.pid}; }`;

/**
 * Ends the turn before its next request if this process has died, since nobody would then hold it
 * to a budget or a pause. It is a command, because a callback that fails stops nothing.
 */
const STOP_WITHOUT_HOST = {
  type: 'command' as const,
  command: '/bin/sh',
  args: ['-c', `${HOST_LIVES} 2>/dev/null || echo '{"continue":false}'`],
};

/** The options of the Agent SDK that hold a worker to its settings. */
export async function confine(
  settings: WorkerSettings,
  host: GateHost & Pick<BuiltInHost, 'policy'>,
): Promise<Confined> {
  const { env } = host;
  const policy = await host.policy();
  const { boundary, read, sandbox } = policy;
  const { options, ...gate } = openGate(settings, policy, host);
  const { variables, helpers } = loginFor(env);
  // Should the hook fail, as when its host has died, no command runs by Claude Code's own leave.
  const ask = usesRunnersSandbox(policy) ? ['Bash'] : [];
  const own = boundary
    ? await writerOptions(
        boundary,
        env,
        sandbox.works && !usesRunnersSandbox(policy),
        Object.keys(variables),
      )
    : readerOptions(read, { ...env, PATH: trustedSearchPath(settings, env) });
  return {
    ...gate,
    note: usesRunnersSandbox(policy) ? SANDBOX_NOTE : undefined,
    options: {
      ...options,
      tools: offeredTools(settings),
      permissionMode: 'default',
      settingSources: [],
      strictMcpConfig: true,
      settings: {
        ...helpers,
        permissions: { deny: readDenials(read, env), ask },
        hooks: { PostToolBatch: [{ hooks: [STOP_WITHOUT_HOST] }] },
      },
      ...own,
      env: { ...own.env, ...variables, GIT_CONFIG_PARAMETERS: CAREFUL_GIT },
    },
  };
}

function readerOptions({ roots }: ReadRules, env: Env): Partial<Options> {
  return {
    extraArgs: { restricted: null },
    additionalDirectories: roots,
    env: { ...env, ...SWITCHES },
  };
}

/** The shell's set-up, which then drops `names`, also for a command outside the sandbox. */
async function shellSetupWithout(names: string[], boundary: Boundary, env: Env): Promise<string> {
  const setup = await writeShellSetup(boundary, env);
  const script = [
    `. ${shellQuote(setup)}`,
    ...names.map((name) => `unset ${shellQuote(name)}`),
    `[ "\${GIT_CONFIG_PARAMETERS-}" != ${shellQuote(CAREFUL_GIT)} ] || unset GIT_CONFIG_PARAMETERS\n`,
  ].join('\n');
  return writeScratchFile(join(boundary.scratch.dir, `setup-${fingerprint(names)}.sh`), script);
}

async function writerOptions(
  boundary: Boundary,
  env: Env,
  usesOwnSandbox: boolean,
  loginNames: string[],
) {
  const hidden = [...new Set([...secretVariables(env), ...loginNames])];
  const options: Partial<Options> = {
    // `readDirs` are no additional folders here: the sandbox would make them writable.
    env: {
      ...boundary.outerEnv,
      ...SWITCHES,
      // Not its `tmp`: Claude Code keeps files here that commands must not change.
      CLAUDE_CODE_TMPDIR: boundary.scratch.dir,
      CLAUDE_ENV_FILE: await shellSetupWithout(loginNames, boundary, env),
    },
  };
  if (usesOwnSandbox) {
    options.sandbox = {
      enabled: true,
      failIfUnavailable: true,
      autoAllowBashIfSandboxed: true,
      filesystem: mountsOf(boundary),
      network: { allowedDomains: boundary.hosts, allowLocalBinding: true },
      credentials: { envVars: hidden.map((name) => ({ name, mode: 'deny' })) },
    };
  }
  return options;
}
