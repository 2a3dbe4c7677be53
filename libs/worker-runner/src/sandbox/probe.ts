import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { Env } from '../settings';
import { adviceFor, INSTALL, thisHost } from './advice';
import { DROP_RIGHTS, ISOLATE } from './linux/sandbox';
import { CHIPS } from './linux/seccomp';

/** Whether commands can be confined on this machine, and if not, what to do about it. */
export type SandboxStatus = { works: true } | { works: false; reason: string; mend: string };

const LEAVE_SANDBOX = 'Seatbelt does not nest. Start this program outside any other sandbox.';

/** A command that nests two sandboxes, as a real one does. */
function trialFor(platform: NodeJS.Platform): string[] {
  if (platform === 'darwin') return ['sandbox-exec', '-p', '(version 1) (allow default)', 'true'];
  if (platform !== 'linux' || !CHIPS.includes(process.arch)) return [];
  const inner = ['bwrap', '--dev-bind', '/', '/', ...DROP_RIGHTS];
  return [...ISOLATE, ...inner, 'sh', '-c', 'socat -V && nsenter -V && perl -e 1'];
}

/** Finds out by running it, since a container can block a sandbox that is installed. */
export async function probeSandbox(env: Env): Promise<SandboxStatus> {
  const [program, ...args] = trialFor(process.platform);
  if (!program) {
    const reason = `There is no sandbox for ${process.platform} on ${process.arch}.`;
    return { works: false, reason, mend: 'Use Linux, WSL 2 or macOS, on x64 or arm64.' };
  }
  try {
    await promisify(execFile)(program, args, { env, timeout: 30_000 });
    return { works: true };
  } catch (error) {
    const { code, stderr = '' } = error as { code?: unknown; stderr?: string };
    if (code === 'ENOENT')
      return { works: false, reason: `${program} is not installed.`, mend: INSTALL };
    const complaint = stderr.trim().split('\n')[0] ?? '';
    const mend = process.platform === 'darwin' ? LEAVE_SANDBOX : adviceFor(complaint, thisHost());
    return {
      works: false,
      reason: `The sandbox does not start (${complaint || String(code)}).`,
      mend,
    };
  }
}
