import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { delimiter } from 'node:path';
import { shellQuote } from '@citadel/paths';
import type { Boundary } from '../../sandbox/boundary';
import type { Policy } from '../../sandbox/judge';
import { requestFor } from '../../sandbox/launch';
import type { BuiltInHost } from '../agent';
import { RunCommands } from '../run-commands';
import { toolsDirOf, type Installation } from './installation';
import { readingArgs } from './profile';
import type { Abilities } from './tools';

export interface Command {
  /** As the owner is shown it. */
  text: string;
  /** The Bash that runs it. */
  script: string;
  outsideSandbox: boolean;
  reason?: string;
}

export interface ShellParts {
  host: BuiltInHost;
  policy: Policy;
  abilities: Abilities;
  codex: Installation;
}

/** Starts Codex's commands, each in the sandbox that is due, once the runner has permitted it. */
export class Shell {
  /** A reader has none. */
  readonly commands: RunCommands | undefined;

  constructor(private readonly parts: ShellParts) {
    const { boundary } = parts.policy;
    this.commands = boundary && new RunCommands(boundary, parts.host);
  }

  /** Rejects with the reason for a refusal. Each call needs a `commands.ended`. */
  async start(command: Command, signal: AbortSignal): Promise<ChildProcessWithoutNullStreams> {
    const { host, policy, abilities, codex } = this.parts;
    const { text, outsideSandbox, reason } = command;
    const script = `PATH="$PATH":${shellQuote(toolsDirOf(codex))}\n${command.script}`;
    if (abilities.shell === 'none') throw new Error('You cannot run commands.');
    if (abilities.shell === 'reading' || !policy.boundary) return this.#read(script);
    const ruling = await host.permit(
      { kind: 'command', command: text, outsideSandbox, reason },
      signal,
    );
    if (ruling.is === 'refused') throw new Error(ruling.reason);
    if (outsideSandbox) return this.#unconfined(script, policy.boundary);
    this.commands?.begin(command);
    const linux = this.commands?.linux;
    if (!linux) return host.spawn({ command: 'bash', args: ['-c', script] });
    const line = await linux.confine(script);
    signal.throwIfAborted();
    return host.spawnUnconfined({ command: '/bin/sh', args: ['-c', `exec ${line}`], env: {} });
  }

  #read(script: string): ChildProcessWithoutNullStreams {
    const { host, policy, codex } = this.parts;
    const PATH = [toolsDirOf(codex), '/usr/local/bin', '/usr/bin', '/bin'].join(delimiter);
    const args = readingArgs(policy.read, codex, script);
    const { CODEX_HOME, TMPDIR } = codex.env;
    const env = { PATH, CODEX_HOME, TMPDIR, HOME: codex.emptyDir, LANG: 'C.UTF-8' };
    return host.spawnUnconfined({ command: codex.binary, args, env, cwd: codex.emptyDir });
  }

  async #unconfined(lines: string, boundary: Boundary): Promise<ChildProcessWithoutNullStreams> {
    const { script, env } = await requestFor(lines, boundary, this.parts.host.env);
    return this.parts.host.spawnUnconfined({
      command: 'bash',
      args: ['--norc', '-c', script],
      env,
    });
  }
}
