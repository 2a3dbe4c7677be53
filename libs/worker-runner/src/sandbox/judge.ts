import { isAbsolute, join, resolve, sep } from 'node:path';
import type { Boundary } from './boundary';
import { judgeRead, judgeSearch, judgeWrite, type ReadRules } from './file-rules';
import { judgeUrl } from './host-rules';
import { isWithin, realPath } from './paths';
import type { SandboxStatus } from './probe';
import { HARMLESS_TOOLS } from '../agents/claude/tools';
import { ALLOW, ask, refuse, type Verdict } from './verdict';

export interface Policy {
  read: ReadRules;
  /** A read-only worker has none. */
  boundary: Boundary | undefined;
  sandbox: SandboxStatus;
  trustedPrefixes: string[];
  home: string;
}

export interface ToolCall {
  tool: string;
  input: Record<string, unknown>;
  /** Where relative paths start: the shell may have moved. */
  cwd: string;
  /** Where Claude Code keeps the outputs of this thread that were too long to show. */
  outputsDir?: string;
}

/** How Claude Code asks for a host that a command in the sandbox wants. */
export const NETWORK_REQUEST = 'SandboxNetworkAccess';

/** The one place that decides about a tool call, for a worker and its subagents alike. */
export function judge(call: ToolCall, policy: Policy): Verdict {
  const { tool, input, outputsDir } = call;
  const { read, boundary } = policy;
  const text = (key: string) => (typeof input[key] === 'string' ? input[key] : '');
  const atPath = (path: string, rule: (real: string) => Verdict) =>
    judgePath(path, call.cwd, policy.home, rule);
  const reading = (rule: typeof judgeRead) => (path: string) =>
    outputsDir && isWithin(path, outputsDir) ? ALLOW : rule(path, read);

  if (tool === 'Read') return atPath(text('file_path'), reading(judgeRead));
  if (tool === 'Grep') return atPath(text('path'), reading(judgeSearch));
  if (tool === 'Glob') return atPath(globRoot(text('pattern'), text('path')), reading(judgeSearch));
  if (tool === 'WebFetch') return judgeUrl(text('url'), boundary?.hosts);
  if (tool === 'Agent' && (input.isolation ?? input.mode)) {
    return refuse('A subagent works in your folder, as you do. Leave out isolation and mode.');
  }
  if (HARMLESS_TOOLS.includes(tool)) return ALLOW;
  if (policy.trustedPrefixes.some((prefix) => tool.startsWith(prefix))) return ALLOW;
  if (!boundary) return refuse(`You are read-only, and cannot use ${tool}.`);

  const writing = (path: string) =>
    judgeRead(path, read).is === 'refused'
      ? judgeRead(path, read)
      : judgeWrite(path, boundary.write);
  if (tool === 'Write' || tool === 'Edit') return atPath(text('file_path'), writing);
  if (tool === 'NotebookEdit') return atPath(text('notebook_path'), writing);
  if (tool === NETWORK_REQUEST)
    return ask({ kind: 'host', subject: text('host'), lastsTheRun: true });
  if (tool === 'Bash')
    return judgeCommand(text('command'), policy.sandbox, input.dangerouslyDisableSandbox);
  return ask({ kind: 'tool', subject: `${tool} ${JSON.stringify(input)}` });
}

export function judgeCommand(command: string, sandbox: SandboxStatus, optsOut?: unknown): Verdict {
  if (sandbox.works && !optsOut) return ALLOW;
  return ask({
    kind: 'command',
    subject: command,
    detail: sandbox.works ? undefined : sandbox.reason,
  });
}

/** Reads a path as Claude Code does, and refuses one that the system would read differently. */
function judgePath(path: string, cwd: string, home: string, rule: (real: string) => Verdict) {
  const expanded = path.trim().replace(/^~(?=$|\/)/, () => home);
  const absolute = isAbsolute(expanded) ? expanded : cwd + sep + expanded;
  const real = realPath(resolve(absolute));
  return real === realPath(absolute) ? rule(real) : refuse(`Name ${path} without "..".`);
}

/** The folder that a glob searches: an absolute pattern brings its own. */
function globRoot(pattern: string, path: string): string {
  const fixed = pattern.replace(/[^/]*[*?[{].*$/s, '');
  return isAbsolute(pattern) ? fixed : join(path, fixed);
}
