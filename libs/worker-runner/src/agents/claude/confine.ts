import type { Options } from '@anthropic-ai/claude-agent-sdk';
import type { Env, WorkerSettings } from '../../settings';
import { boundaryOf, mountsOf, type Boundary } from '../../sandbox/boundary';
import { homeOf, secretVariables } from '../../sandbox/credentials';
import { readRulesOf, type ReadRules } from '../../sandbox/file-rules';
import { openGate } from './gate';
import type { Ask } from '../../sandbox/permissions';
import type { SandboxStatus } from '../../sandbox/probe';
import { readDenials } from './read-denials';
import { writeShellSetup } from '../../sandbox/shell-setup';
import { offeredTools } from './tools';

export interface Confined {
  options: Partial<Options>;
  /** Clears up after a run's commands. */
  endRun: () => void;
  /**
   * Whether the next run needs a new process. Claude Code remembers the answer about a command's
   * host for as long as it lives.
   */
  isSpent: () => boolean;
}

interface Context {
  env: Env;
  sandbox: SandboxStatus;
  ask: Ask;
  prepareWrite: () => Promise<string | undefined>;
  /** Where to note the placeholders, for clearing up after a crash. */
  recordsDir?: string;
}

const SWITCHES = {
  // With no settings loaded, CLAUDE.md comes only from the additional folders.
  CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD: '1',
  // Neither a command nor a note to the owner's own Claude Code outlives the run.
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  // The sandbox would litter each folder that a command starts in.
  CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
};

/** The options of the Agent SDK that hold a worker to its settings. */
export async function confine(
  settings: WorkerSettings,
  { env, sandbox, ask, prepareWrite, recordsDir }: Context,
): Promise<Confined> {
  const boundary = settings.access === 'write' ? await boundaryOf(settings, env) : undefined;
  const read = boundary?.read ?? readRulesOf(settings, env);
  const { options, ...gate } = openGate(
    { cwd: settings.cwd, read, boundary, sandbox, home: homeOf(env) },
    {
      settings,
      ask,
      prepareWrite,
      recordsDir,
      isProxied: Boolean(env.HTTPS_PROXY ?? env.https_proxy),
    },
  );
  return {
    ...gate,
    options: {
      ...options,
      tools: offeredTools(settings),
      permissionMode: 'default',
      settingSources: [],
      strictMcpConfig: true,
      verbatimPrompts: true,
      settings: { permissions: { deny: readDenials(read, env) } },
      ...(boundary ? await writerOptions(boundary, env, sandbox) : readerOptions(read, env)),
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

async function writerOptions(boundary: Boundary, env: Env, sandbox: SandboxStatus) {
  const options: Partial<Options> = {
    // Not `readDirs`: the sandbox would make them writable.
    additionalDirectories: [boundary.cwd],
    env: {
      ...boundary.outerEnv,
      ...SWITCHES,
      // Not its `tmp`: Claude Code keeps files here that commands must not change.
      CLAUDE_CODE_TMPDIR: boundary.scratch.dir,
      CLAUDE_ENV_FILE: await writeShellSetup(boundary, env),
    },
  };
  if (sandbox.works) {
    options.sandbox = {
      enabled: true,
      failIfUnavailable: true,
      autoAllowBashIfSandboxed: true,
      filesystem: mountsOf(boundary),
      network: { allowedDomains: boundary.hosts, allowLocalBinding: true },
      credentials: { envVars: secretVariables(env).map((name) => ({ name, mode: 'deny' })) },
    };
  }
  return options;
}
