import { randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellQuote } from '@citadel/paths';
import type { Boundary } from './boundary';
import { requestFor } from './launch';
import { LinuxSandbox } from './linux/sandbox';
import type { Env } from '../settings';

/** What a worker must know, since its agent takes its commands to be unconfined. */
export const SANDBOX_NOTE = `Your Bash commands run in a sandbox. They can change your working folder. \
What they write to /tmp or the home folder stays in the sandbox: Read shows it, but your other file \
tools do not, so use $TMPDIR for scratch files. The rest of the disk is read-only, and credentials are hidden. A server that you \
start with & stays reachable from your next commands, and ends when you answer. This machine's own \
sockets and ports are closed, except for the ports in the owner's localPorts setting. The owner is \
asked about any host but the package registries and those already allowed. Only when the sandbox stops a command that you \
need, set dangerouslyDisableSandbox, which asks the owner.`;

/** The names of the variables that Bash lets a script set. */
const SETTABLE = /^(?!(E?UID|PPID|SHELLOPTS|BASHOPTS)$)[A-Za-z_]\w*$/;

/** Runs a worker's commands on Linux, in a sandbox that lasts from the first to the run's end. */
export class RunShell {
  #opening: Promise<LinuxSandbox> | undefined;
  sandbox: LinuxSandbox | undefined;

  constructor(
    private readonly boundary: Boundary,
    private readonly env: Env,
    private readonly allowsHost: (host: string) => Promise<boolean>,
  ) {}

  /** The Bash command to run, outside any sandbox, in place of `command`. */
  async confine(command: string): Promise<string> {
    const sandbox = await (this.#opening ??= this.#open());
    const lines = `eval ${shellQuote(command)}`;
    const { script, env } = await requestFor(lines, this.boundary, this.env);
    const exports = Object.entries(env).flatMap(([name, value]) =>
      value !== undefined && SETTABLE.test(name) ? `export ${name}=${shellQuote(value)}` : [],
    );
    const file = join(sandbox.dir, `${randomUUID()}.sh`);
    const enter = `exec ${sandbox.commandLine(script).map(shellQuote).join(' ')}`;
    await writeFile(file, [...exports, enter].join('\n'), { mode: 0o600 });
    // The shell that runs this may have the project's folders on its PATH, and a login in its variables.
    const path = shellQuote(`PATH=${env.PATH ?? '/usr/bin:/bin'}`);
    return `/usr/bin/env -i ${path} bash ${shellQuote(file)}`;
  }

  /** Ends all that the run's commands have left running. */
  async endRun(): Promise<void> {
    const opening = this.#opening;
    this.#opening = undefined;
    await (await opening?.catch(() => undefined))?.close();
    this.sandbox = undefined;
  }

  async #open(): Promise<LinuxSandbox> {
    const answers = new Map<string, Promise<boolean>>();
    const allowsHost = (host: string) => {
      const answer = answers.get(host) ?? this.allowsHost(host);
      answers.set(host, answer);
      return answer;
    };
    return (this.sandbox = await LinuxSandbox.open(this.boundary, { allowsHost }));
  }
}
