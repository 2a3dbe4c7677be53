import type { Boundary } from '../sandbox/boundary';
import { holdPlaceholders } from '../sandbox/placeholders';
import { RunShell } from '../sandbox/run-shell';
import type { BuiltInHost } from './agent';

/** As the owner is shown it. */
interface Command {
  text: string;
  reason?: string;
}

/** What a writer's sandboxed commands share during a run, where the runner starts them itself. */
export class RunCommands {
  /** On macOS, each command has a sandbox of its own. */
  readonly linux: RunShell | undefined;
  readonly #running = new Set<Command>();
  readonly #releases: (() => void)[] = [];

  constructor(
    private readonly boundary: Boundary,
    private readonly host: Pick<BuiltInHost, 'env' | 'permit' | 'recordsDir'>,
  ) {
    const isLinux = process.platform === 'linux';
    this.linux = isLinux ? new RunShell(boundary, host.env, this.allowsHost) : undefined;
  }

  readonly allowsHost = async (host: string): Promise<boolean> => {
    const running = [...this.#running];
    const command = running.map(({ text }) => text).join('\n');
    const reason = running.flatMap((one) => one.reason ?? []).join('; ') || undefined;
    return (await this.host.permit({ kind: 'connect', host, command, reason })).is === 'allowed';
  };

  begin(command: Command): void {
    this.#running.add(command);
    this.#releases.push(holdPlaceholders(this.boundary, this.host.recordsDir));
  }

  ended(command: Command): void {
    this.#running.delete(command);
    this.tidyIfIdle();
  }

  /** A server in the background needs the placeholders as much as the command that started it. */
  tidyIfIdle(): void {
    if (this.#running.size > 0 || this.linux?.sandbox?.isBusy) return;
    for (const release of this.#releases.splice(0)) release();
  }

  /** Where the host finds a file that a command has written to a private folder. */
  privateCopyOf(path: string): string | undefined {
    return this.linux?.sandbox?.privateCopyOf(path);
  }

  /** Ends all that the run's commands have left running. */
  async endRun(): Promise<void> {
    await this.linux?.endRun();
    this.#running.clear();
    this.tidyIfIdle();
  }
}
