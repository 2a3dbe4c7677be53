import { sections } from '@citadel/plain-text';
import { parseSpecBlocks } from '@citadel/spec-store';
import type { RunEvent } from '@citadel/worker-runner';
import { SEND_FILE } from '../workers/send-file';
import type { Answer } from './store';

/** Shorter words before a tool call only say what the worker is about to do. */
const WORTH_KEEPING = 280;

const hasBlock = (words: string) => parseSpecBlocks(words).some(({ kind }) => kind !== 'text');

/** What a worker writes between its tool calls, of which the last words are not always the point. */
export class Passages {
  #kept: string[] = [];
  #words = '';

  get hasKept(): boolean {
    return this.#kept.length > 0;
  }

  hear(event: RunEvent): void {
    if (event.type === 'text') this.#words = sections(this.#words, event.text);
    if (event.type === 'retry') this.#words = '';
    if (event.type !== 'tool-use') return;
    const words = this.#words;
    this.#words = '';
    const sendsFile = event.kind === 'host' && event.hostTool === SEND_FILE.name;
    const isForTheOwner = sendsFile || event.kind === 'question';
    const matters = isForTheOwner || words.length >= WORTH_KEEPING;
    if (words && (matters || hasBlock(words))) this.#kept.push(words);
  }

  /** Hands out what leads up to a question. A spec block stays, to be filed with the answer. */
  takeLead(): string {
    const lead = this.#kept.filter((words) => !hasBlock(words));
    this.#kept = this.#kept.filter(hasBlock);
    return sections(...lead);
  }

  /** All that was worth keeping of a run whose last words were `text`, each passage once. */
  endingIn(text: string): Pick<Answer, 'earlier' | 'text'> {
    const earlier = [...this.#kept];
    // With nothing said after the last tool call, `text` is what was said before it.
    const isKept = !this.#words && earlier.at(-1)?.endsWith(text);
    return { text: (isKept && earlier.pop()) || text, earlier };
  }
}
