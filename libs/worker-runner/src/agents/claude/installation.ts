import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import type { Env } from '../../settings';
import { RunnerError } from '../../runner-error';

const SDK = '@anthropic-ai/claude-agent-sdk';

/**
 * Loads the SDK on first use. Its main entry would hold 5 MB more, and often the 12 MB that parsing
 * it takes. This one loads zod and the MCP SDK, which are our dependencies for that reason.
 */
export const loadSdk = () => import('@anthropic-ai/claude-agent-sdk/core');

export type Sdk = Awaited<ReturnType<typeof loadSdk>>;

/** The path of the Claude Code binary that came with the SDK. */
export function claudeExecutable(): string {
  const { platform, arch } = process;
  const musl = existsSync(`/lib/ld-musl-${arch === 'x64' ? 'x86_64' : 'aarch64'}.so.1`);
  const name = `${SDK}-${platform}-${arch}`;
  const fromSdk = createRequire(createRequire(import.meta.url).resolve(SDK));
  for (const candidate of musl ? [`${name}-musl`, name] : [name]) {
    try {
      return fromSdk.resolve(`${candidate}/claude`);
    } catch {
      // A system with glibc may have musl beside it.
    }
  }
  const mend = 'Install again without --omit=optional.';
  throw new RunnerError('cannot-start', `Claude Code's package ${name} is missing. ${mend}`);
}

export async function claudeVersion(env: Env): Promise<string> {
  const options = { env, timeout: 30_000 };
  return (await promisify(execFile)(claudeExecutable(), ['--version'], options)).stdout.trim();
}

/** Whether Claude Code finds a login or a key. Only a run can tell whether the API accepts it. */
export function loggedIn(env: Env): Promise<boolean> {
  return new Promise((resolve) => {
    execFile(claudeExecutable(), ['auth', 'status'], { env, timeout: 30_000 }, (error) =>
      resolve(!error),
    );
  });
}
