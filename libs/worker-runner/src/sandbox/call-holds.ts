import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isInside } from '@citadel/paths';
import { mountsOf } from './boundary';
import { absolutePathOf, judge, type FileAction, type Policy } from './judge';
import { Hold, type Holdable } from './linux/holds';
import { placesOnTheWay, realPath } from './paths';
import { ALLOW, refuse, type FinalRuling, type Ruling } from './ruling';

/** The scratch folder has the changes to the private folders. */
const writableDirsOf = ({ boundary }: Holdable) => [
  ...mountsOf(boundary).allowWrite,
  boundary.scratch.dir,
];

/** Holds commands still during the tool calls that use their files from outside the sandbox. */
export class CallHolds {
  readonly #byCall = new Map<string, Hold>();

  constructor(private readonly policy: Policy) {}

  readonly #isOwn = ({ boundary }: Holdable) => boundary === this.policy.boundary;

  /** Commands go on while the owner is asked, so the answer counts only for the file on the card. */
  async permitFile(
    id: string,
    action: FileAction,
    permit: (action: FileAction) => Promise<FinalRuling>,
  ): Promise<FinalRuling> {
    const first = judge(action, this.policy);
    const path = first.is === 'asked' ? first.request.subject : action.path;
    const ruling = await permit({ ...action, path });
    return ruling.is === 'refused' ? ruling : this.holdForFile(id, action, first);
  }

  /** Judges the call again, now that its path cannot change. It was permitted as `permitted`. */
  async holdForFile(id: string, action: FileAction, permitted: Ruling): Promise<FinalRuling> {
    const path = resolve(absolutePathOf(action, this.policy));
    const canChange = (dir: string) =>
      isInside(realPath(path), dir) || placesOnTheWay(path).some((place) => isInside(dir, place));
    await this.#take(
      id,
      (sandbox) => this.#isOwn(sandbox) || writableDirsOf(sandbox).some(canChange),
    );
    const ruling = judge(action, this.policy);
    if (ruling.is !== 'asked') return ruling;
    return isDeepStrictEqual(ruling, permitted)
      ? ALLOW
      : refuse(`${action.path} leads elsewhere than it did a moment ago.`);
  }

  holdOwn(id: string): Promise<void> {
    return this.#take(id, this.#isOwn);
  }

  release(id: string): void {
    this.#byCall.get(id)?.release();
    this.#byCall.delete(id);
  }

  releaseAll(): void {
    for (const id of this.#byCall.keys()) this.release(id);
  }

  #take(id: string, concerns: (sandbox: Holdable) => boolean): Promise<void> {
    const hold = this.#byCall.get(id) ?? new Hold(concerns);
    this.#byCall.set(id, hold);
    return hold.take();
  }
}
