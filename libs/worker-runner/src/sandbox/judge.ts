import { isAbsolute, resolve, sep } from 'node:path';
import { isInside } from '@citadel/paths';
import type { Env, WorkerSettings } from '../settings';
import { boundaryOf, type Boundary } from './boundary';
import { homeOf } from './credentials';
import { judgeRead, judgeSearch, judgeWrite, readRulesOf, type ReadRules } from './file-rules';
import { judgeUrl } from './host-rules';
import { realPath } from './paths';
import type { SandboxStatus } from './probe';
import { ALLOW, ask, refuse, type Ruling } from './ruling';

/** What a tool call would do, in terms that hold for every agent. */
export type Action = Effect & {
  /** Why, if the call itself says so. Otherwise the owner is shown the words that led up to it. */
  reason?: string;
};

type Effect =
  | {
      kind: 'read' | 'search' | 'edit';
      path: string;
      /** Where a relative path starts. Default: the worker's folder. */
      cwd?: string;
      /** Where the agent keeps this thread's long outputs, which are always readable. */
      outputsDir?: string;
    }
  | { kind: 'command'; command: string; outsideSandbox?: boolean }
  /** Fetching a page. */
  | { kind: 'web'; url: string }
  /** A command in the sandbox wants a host that is not listed. */
  | { kind: 'connect'; host: string; command?: string }
  /** A tool of a server in the worker's `mcpServers`. */
  | { kind: 'mcp'; tool: string }
  | { kind: 'other'; tool: string; input: unknown };

export type FileAction = Extract<Action, { path: string }>;

export interface Policy {
  cwd: string;
  read: ReadRules;
  /** A read-only worker has none. */
  boundary: Boundary | undefined;
  sandbox: SandboxStatus;
  home: string;
}

const NOT_PROBED: SandboxStatus = { works: false, reason: 'The worker is read-only.', mend: '' };

export async function policyOf(
  settings: WorkerSettings,
  env: Env,
  probe: () => Promise<SandboxStatus>,
): Promise<Policy> {
  const writes = settings.access === 'write';
  const sandbox = writes ? await probe() : NOT_PROBED;
  const boundary = writes ? await boundaryOf(settings, env) : undefined;
  const read = boundary?.read ?? readRulesOf(settings, env);
  return { cwd: settings.cwd, read, boundary, sandbox, home: homeOf(env) };
}

export const mayChangeFiles = ({ kind }: Action): boolean =>
  ['edit', 'command', 'mcp', 'other'].includes(kind);

/** The one place that decides about a tool call, for a worker and its subagents alike. */
export function judge(action: Action, policy: Policy): Ruling {
  const { read, boundary } = policy;
  if (action.kind === 'read' || action.kind === 'search') {
    const { outputsDir } = action;
    const rule = action.kind === 'read' ? judgeRead : judgeSearch;
    return judgePath(action, policy, (path) =>
      outputsDir && isInside(outputsDir, path) ? ALLOW : rule(path, read),
    );
  }
  if (action.kind === 'web') return judgeUrl(action.url, boundary?.hosts);
  if (!boundary) return refuse('You are read-only, and cannot use this tool.');

  switch (action.kind) {
    case 'command':
      return judgeCommand(action.command, policy.sandbox, action.outsideSandbox);
    case 'connect':
      return ask({ kind: 'host', subject: action.host, detail: action.command, lastsTheRun: true });
    case 'mcp':
      return ALLOW;
    case 'other':
      return ask({ kind: 'tool', subject: `${action.tool} ${JSON.stringify(action.input)}` });
    case 'edit':
      return judgePath(action, policy, (path) => {
        const reading = judgeRead(path, read);
        return reading.is === 'refused' ? reading : judgeWrite(path, boundary.write);
      });
  }
}

export function judgeCommand(command: string, sandbox: SandboxStatus, optsOut = false): Ruling {
  if (sandbox.works && !optsOut) return ALLOW;
  return ask({
    kind: 'command',
    subject: command,
    detail: sandbox.works ? undefined : sandbox.reason,
  });
}

export function absolutePathOf({ path, cwd }: FileAction, policy: Policy): string {
  const expanded = path.trim().replace(/^~(?=$|\/)/, () => policy.home);
  return isAbsolute(expanded) ? expanded : (cwd ?? policy.cwd) + sep + expanded;
}

/** Agents resolve `..` before links and the system after, so a path where that matters is refused. */
function judgePath(action: FileAction, policy: Policy, rule: (real: string) => Ruling): Ruling {
  const absolute = absolutePathOf(action, policy);
  const real = realPath(resolve(absolute));
  return real === realPath(absolute) ? rule(real) : refuse(`Name ${action.path} without "..".`);
}
