import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { delimiter } from 'node:path';
import { shellQuote } from '@citadel/paths';
import type { Boundary } from '../../sandbox/boundary';
import type { Policy } from '../../sandbox/judge';
import { requestFor } from '../../sandbox/launch';
import { holdPlaceholders } from '../../sandbox/placeholders';
import { RunShell } from '../../sandbox/run-shell';
import type { BuiltInHost } from '../agent';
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
  readonly #running = new Set<Command>();
  readonly #linux: RunShell | undefined;
  #releases: (() => void)[] = [];

  constructor(private readonly parts: ShellParts) {
    const { boundary } = parts.policy;
    const allowsHost = (name: string) => this.#allowsHost(name);
    if (boundary && process.platform === 'linux') {
      this.#linux = new RunShell(boundary, parts.host.env, allowsHost);
    }
  }

  /** Rejects with the reason for a refusal. Each call needs an `ended`. */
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
    this.#running.add(command);
    if (outsideSandbox) return this.#unconfined(script, policy.boundary);
    if (!this.#linux) return host.spawn({ command: 'bash', args: ['-c', script] });
    this.#releases.push(holdPlaceholders(policy.boundary, host.recordsDir));
    const line = await this.#linux.confine(script);
    signal.throwIfAborted();
    return host.spawnUnconfined({ command: '/bin/sh', args: ['-c', `exec ${line}`], env: {} });
  }

  ended(command: Command): void {
    this.#running.delete(command);
    this.tidyIfIdle();
  }

  /** A server in the background needs the placeholders as much as the command that started it. */
  tidyIfIdle(): void {
    if (this.#running.size > 0 || this.#linux?.sandbox?.isBusy) return;
    for (const release of this.#releases.splice(0)) release();
  }

  /** Where the host finds a file that a command has written to a private folder. */
  privateCopyOf(path: string): string | undefined {
    return this.#linux?.sandbox?.privateCopyOf(path);
  }

  async endRun(): Promise<void> {
    await this.#linux?.endRun();
    this.#running.clear();
    this.tidyIfIdle();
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

  async #allowsHost(host: string): Promise<boolean> {
    const command = [...this.#running].map(({ text }) => text).join('\n');
    return (await this.parts.host.permit({ kind: 'connect', host, command })).is === 'allowed';
  }
}
