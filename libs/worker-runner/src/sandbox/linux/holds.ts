import type { Boundary } from '../boundary';

/*
 * What runs outside a sandbox checks a path and then opens it. A command could put a link there in
 * between, so the sandboxes that can change the path are held still for that long.
 */

export interface Holdable {
  readonly boundary: Boundary;
  /** Resolves once nothing in it moves. Each call needs a `letGo`, even one that rejects. */
  hold(): Promise<void>;
  letGo(): void;
}

const open = new Set<Holdable>();
const holds = new Set<Hold>();

/** Keeps the sandboxes of this process that it `concerns` still, also those that open later. */
export class Hold {
  readonly #held = new Set<Holdable>();

  constructor(private readonly concerns: (sandbox: Holdable) => boolean) {
    holds.add(this);
  }

  /** Looks again after each one, since until it was held it could change which others matter. */
  async take(): Promise<void> {
    const next = [...open].find((sandbox) => !this.#held.has(sandbox) && this.concerns(sandbox));
    if (!next || !holds.has(this)) return;
    this.#held.add(next);
    await next.hold();
    await this.take();
  }

  /** For a sandbox in which nothing runs yet, so that there is nothing to wait for. */
  include(sandbox: Holdable): void {
    if (!this.concerns(sandbox)) return;
    this.#held.add(sandbox);
    sandbox.hold().catch(() => undefined);
  }

  release(): void {
    if (holds.delete(this)) for (const sandbox of this.#held) sandbox.letGo();
  }
}

/** A new sandbox must be announced before its first command. It is held at once where need be. */
export function announceOpened(sandbox: Holdable): void {
  open.add(sandbox);
  for (const hold of holds) hold.include(sandbox);
}

export const announceClosed = (sandbox: Holdable): void => void open.delete(sandbox);
