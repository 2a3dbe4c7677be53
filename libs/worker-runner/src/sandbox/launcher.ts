import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import type { Env } from '../settings';
import { mountsOf, type Boundary } from './boundary';

/** What a launcher is to run. Without `sandbox`, the owner has allowed it to run unconfined. */
export interface LaunchRequest {
  script: string;
  env: Env;
  sandbox?: ReturnType<typeof sandboxOf>;
  /**
   * An agent gets the launcher's three streams, and its exit is the launcher's. It outlives a host
   * that crashes, so that `endOrphans` can let it save its work.
   */
  isAgent?: boolean;
}

export type LauncherMessage =
  | { type: 'host'; id: number; host: string }
  | { type: 'exited'; exitCode: number }
  | { type: 'failed'; reason: string };

export function sandboxOf(boundary: Boundary) {
  const entry = createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime');
  return { runtime: pathToFileURL(entry).href, hosts: boundary.hosts, ...mountsOf(boundary) };
}

/**
 * The program that runs one command on macOS, or with no sandbox. The sandbox runtime holds one configuration for each process,
 * and tens of megabytes, so each command has a process of its own. It is text so that it survives
 * bundling, and it ends its whole group when its parent is gone.
 */
export const LAUNCHER = `
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';

process.on('disconnect', () => process.kill(0, 'SIGKILL'));
const [{ script, env, sandbox, isAgent }] = await once(process, 'message');
if (isAgent) process.removeAllListeners('disconnect');
const answers = [];
process.on('message', ({ id, allowed }) => answers[id](allowed));
const ask = ({ host }) =>
  new Promise((answer) => process.send({ type: 'host', id: answers.push(answer) - 1, host }));

async function wrap({ runtime, hosts, ...filesystem }) {
  const { SandboxManager: manager } = await import(runtime);
  const network = { allowedDomains: hosts, deniedDomains: [], allowLocalBinding: true };
  // ripgrep would only search this process's folder, which is empty.
  const ripgrep = { command: 'true' };
  await manager.initialize({ network, filesystem, ripgrep }, ask);
  return manager.wrapWithSandbox(script);
}

try {
  const command = sandbox ? await wrap(sandbox) : script;
  const child = spawn('bash', ['-c', command], { env, stdio: isAgent ? 'inherit' : ['ignore', 1, 1] });
  const [code, signal] = await once(child, 'exit');
  const exitCode = code ?? 128 + constants.signals[signal];
  if (isAgent) process.exit(exitCode);
  process.send({ type: 'exited', exitCode });
} catch (error) {
  if (isAgent) throw error;
  process.send({ type: 'failed', reason: error.message });
}
`;
