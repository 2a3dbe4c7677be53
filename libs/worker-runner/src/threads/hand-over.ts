import { graphemeCut, sections } from '@citadel/plain-text';
import type { Progress } from '../agents/agent';
import type { Steering } from '../run';

const LONGEST_NOTE = 4000;
/** Of the notes, a hand-over holds the latest that fit. */
const LONGEST_NOTES = 40_000;

const TAKING_OVER =
  'Another agent has had your role until now, and you take over from it. Below is what you missed, and ' +
  'after that the request to answer. Any file that it changed is in this same folder. Repeat ' +
  'nothing that is done.';

/** What has happened in a run, for an agent that was not there. */
export class RunNotes {
  readonly #notes: string[] = [];
  readonly #steerings = new Map<string, string>();
  /** The calls whose results the files do not show: the owner's answers, and the host's. */
  readonly #asked = new Set<string>();

  get count(): number {
    return this.#notes.length;
  }

  offered(steerings: Steering[]): Steering[] {
    for (const { id, text } of steerings) this.#steerings.set(id, text);
    return steerings;
  }

  hear(event: Progress): void {
    if (event.type === 'text') this.#note(`Said: ${event.text}`);
    if (event.type === 'steered') this.#note(`The user added: ${this.#steerings.get(event.id)}`);
    if (event.type === 'tool-use') {
      this.#note(`Used ${event.kind === 'host' ? event.hostTool : event.tool}: ${event.summary}`);
      if (event.kind === 'question' || event.kind === 'host') this.#asked.add(event.id);
    }
    if (event.type === 'tool-result' && this.#asked.has(event.id)) {
      this.#note(`Got: ${event.output}`);
    }
  }

  since(count: number): string {
    const all = this.#notes.slice(count).join('\n');
    return all.length > LONGEST_NOTES ? `…${all.slice(-LONGEST_NOTES).toWellFormed()}` : all;
  }

  #note(text: string): void {
    this.#notes.push(text.slice(0, graphemeCut(text, 0, LONGEST_NOTE)));
  }
}

/** What an agent is told ahead of its prompt, when it takes over from another. */
export function handOver(missed: { task?: string; earlier?: string; notes: string }): string {
  const { task, earlier, notes } = missed;
  const told = sections(
    task,
    earlier && `# Earlier in this thread\n${earlier}`,
    notes && `# Done so far for the request\n${notes}`,
  );
  return told && `<hand-over>\n${sections(TAKING_OVER, told)}\n</hand-over>`;
}
