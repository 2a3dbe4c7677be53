import { graphemeCut, sections } from '@citadel/plain-text';
import type { Progress } from '../agents/agent';
import type { Steering } from '../run';

const LONGEST_NOTE = 4000;
/** Of the notes, a hand-over holds the latest that fit. */
const LONGEST_NOTES = 40_000;

const TAKING_OVER =
  'Another agent has been working in your place, in this same folder, and now it is your turn. Below ' +
  'is what you missed, and after that the request to answer. Its last step may have been cut short, ' +
  'so check the files before you take anything as done or do it again.';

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
    if (event.type === 'tool-result' && (event.isError || this.#asked.has(event.id))) {
      this.#note(`${event.isError ? 'Failed' : 'Got'}: ${event.output}`);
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
    earlier && `# Earlier in this thread\n${earlier}`,
    task && `# The task as it stands now, which may have grown since\n${task}`,
    notes && `# Done so far for the request\n${notes}`,
  );
  return told && `<hand-over>\n${sections(TAKING_OVER, told)}\n</hand-over>`;
}
