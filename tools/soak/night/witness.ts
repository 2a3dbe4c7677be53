import { EventEmitter, once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { shellQuote } from '@citadel/paths';
import {
  citadelTool,
  finishSpec,
  type ModelRequest,
  onCleanUp,
  type Stage,
  tool,
} from '../../test-kit';
import { KEY, type Part } from './plan';
import { blockOf, sourceOf, type TestRun, workOn } from './project';
import type { Sighting } from './score';

/** Only a command that ran prints this, since its own text has the words apart. */
const WRITTEN = 'written:both';

/** Plays the model and hears the project's tests, and so sees each step from outside the bot. */
export class Witness extends EventEmitter<{ sighting: [Sighting] }> {
  readonly sightings: Sighting[] = [];
  #life = 0;
  #down = false;
  #stage: Stage | undefined;

  constructor(private readonly parts: Part[]) {
    super();
  }

  /** Gives the port to which the tests report. */
  async listen(): Promise<number> {
    const server = createServer((request, response) => {
      json(request)
        .then((run) => this.#hear(run as TestRun))
        .catch(() => undefined)
        .finally(() => response.end());
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onCleanUp(() => server.close().closeAllConnections());
    return (server.address() as AddressInfo).port;
  }

  watch(stage: Stage): void {
    this.#stage = stage;
    const { model, telegram } = stage;
    const play = (name: string, step: (request: ModelRequest) => ReturnType<typeof finishSpec>) =>
      model.on(
        ({ tools }) => tools.includes(`mcp__citadel__${name}`),
        ...Array<typeof step>(10).fill(step),
      );
    model.on('plan the night', this.parts.map(blockOf).join('\n\n'));
    play('finish_spec', (request) => this.#develop(request));
    play('submit_review', (request) => this.#review(request));
    // A worker or a test outlives a killed bot until the next one has ended it.
    telegram.before('getMe', () => {
      if (this.#down) this.#life++;
      this.#down = false;
    });
  }

  killed(): void {
    this.#down = true;
  }

  /** Like a real model it goes by its history, and so takes up a thread wherever that was cut. */
  #develop({ messages, toolResults }: ModelRequest) {
    const part = this.#partIn(messages);
    const last = toolResults.at(-1)?.text ?? '';
    if (last.startsWith('Accepted.')) this.#see(part, 'proof', 'over');
    if (this.#down || /end your turn/i.test(last)) return 'Done.';
    if (JSON.stringify(messages).includes(WRITTEN)) {
      this.#see(part, 'developer', 'hands in');
      return finishSpec(`Added ${part.key}.`);
    }
    this.#see(part, 'developer', 'writes');
    const writes = Object.entries(workOn(part)).map(
      ([path, text]) => `printf %s ${shellQuote(text)} > ${path}`,
    );
    return tool('Bash', { command: [...writes, 'printf %s:%s written both'].join(' && ') });
  }

  #review({ messages, toolResults }: ModelRequest) {
    const part = this.#partIn(messages);
    if (toolResults.at(-1)?.text.startsWith('Recorded.')) this.#see(part, 'review', 'over');
    if (toolResults.length > 0) return 'Done.';
    this.#see(part, 'review', 'judges');
    const verdict = { criterion: 1, verdict: 'met', file: `src/${part.key}.js`, line: 1 };
    return citadelTool('submit_review', { verdicts: [verdict] });
  }

  /** A job's folders are named after its spec. What the code there is like tells the step. */
  #hear({ cwd, test, tests, sources }: TestRun): void {
    const title = this.#stage?.specs().find(({ id }) => cwd.includes(id))?.title;
    if (!title) return;
    const part = this.#partIn(title);
    const source = sources[`${part.key}.js`];
    if (source === sourceOf(part)) {
      if (test === 'start') this.#see(part, 'checks', 'runs');
    } else if (test === part.key) this.#see(part, 'proof', source ?? 'on the old code');
    else if (test === 'start' && !tests.includes(`${part.key}.test.js`))
      this.#see(part, 'base', 'runs');
  }

  #see({ key }: Part, step: Sighting['step'], act: string): void {
    const sighting = { key, step, act, life: this.#life };
    this.sightings.push(sighting);
    this.emit('sighting', sighting);
  }

  #partIn(said: unknown): Part {
    const title = new RegExp(`Add (${KEY.source})`).exec(JSON.stringify(said));
    const part = this.parts.find(({ key }) => key === title?.[1]);
    if (!part) throw new Error(`No part is named in: ${JSON.stringify(said)}`);
    return part;
  }
}
