export { acp } from './agents/acp/acp-agent';
export { gemini } from './agents/acp/gemini';
export type * from './agents/acp/recipe';
export type {
  Agent,
  AgentHost,
  AgentProcess,
  AgentRunOptions,
  AgentStatus,
  ExaminingHost,
  Outcome,
  Progress,
  RunResult,
  Verdict,
} from './agents/agent';
export type { AgentInfo } from './agents/agents';
export { ASSUMED_PRICE, type Spent } from './agents/spending';
export { claudeExecutable } from './agents/claude/installation';
export { claudeLoginSaved, claudeLoginVariables } from './agents/claude/login';
export { storedLogins } from './agents/stored-logins';
export { canRead, type ExecResult, type SandboxStatus } from './sandbox';
export type { Action } from './sandbox/judge';
export type { Program, SandboxedProgram } from './sandbox/processes/child';
export { rememberAnswers } from './sandbox/permissions';
export type { ExecOptions } from './sandbox/processes/commands';
export { scratchDirsIn } from './sandbox/scratch';
export type * from './run';
export { createRunner, type Runner, type RunnerOptions } from './runner';
export { RunnerError } from './runner-error';
export type * from './settings';
export type { Thread } from './threads/thread';
export type { ThreadInfo } from './threads/thread-file';
